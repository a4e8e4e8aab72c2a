package playlist

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/lineup-mm/lineup/internal/config/document"
)

const (
	maxNameLength = 64
	day           = 24 * time.Hour
	maxDuration   = 3650 * day
)

var (
	// An id needs no escaping in a URL path, and cannot be "." or "..".
	idPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,63}$`)
	// A decimal is narrower than what strconv takes: no NaN, infinity or hexadecimal.
	decimalPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// scalar is a single value. allowed completes "it must be", and parse reports whether a text is that.
func scalar[T any](target *T, allowed string, parse func(string) (T, bool), format func(T) json.RawMessage) codec {
	return codec{
		read: func(v value) {
			if parsed, ok := parse(v.node.Text); ok && v.node.Kind == document.Scalar {
				*target = parsed
			} else {
				v.refuse(allowed)
			}
		},
		write:      func() json.RawMessage { return format(*target) },
		needsValue: true,
		form:       form{types: anyScalar, allowed: allowed},
	}
}

// textWhere is text that keeps its spelling, even when it looks like a number or a boolean.
func textWhere[T ~string](target *T, allowed string, valid func(string) bool) codec {
	return scalar(target, allowed, func(s string) (T, bool) { return T(s), valid(s) }, formatText)
}

func formatText[T ~string](text T) json.RawMessage {
	if text == "" {
		return nil
	}
	quoted, _ := json.Marshal(text) // a string cannot fail
	return quoted
}

func prose(target *string, longest int) codec {
	return mayBeBlank(textWhere(target, fmt.Sprintf("text of up to %d characters", longest), func(s string) bool {
		return utf8.RuneCountInString(s) <= longest
	}))
}

const idAllowed = "1 to 64 letters (a-z, A-Z), digits, '_', '-' or '.', and not start with '-' or '.'"

func id(target *string) codec {
	return textWhere(target, idAllowed, idPattern.MatchString)
}

// reference is an id, or empty for none.
func reference(target *string) codec {
	return mayBeBlank(textWhere(target, idAllowed, func(s string) bool { return s == "" || idPattern.MatchString(s) }))
}

// label is a name in any script, on one line.
func label(longest int) func(*string) codec {
	allowed := fmt.Sprintf("a name of 1 to %d characters on one line, with no space at either end", longest)
	return func(target *string) codec {
		return textWhere(target, allowed, func(s string) bool {
			return s != "" && s == strings.TrimSpace(s) && utf8.RuneCountInString(s) <= longest && !strings.ContainsFunc(s, unicode.IsControl)
		})
	}
}

func choice[T ~string](target *T, choices ...T) codec {
	c := textWhere(target, oneOf(words(choices)), func(s string) bool { return slices.Contains(choices, T(s)) })
	c.form.words = words(choices)
	return c
}

func words[T ~string](choices []T) []string {
	plain := make([]string, len(choices))
	for i, c := range choices {
		plain[i] = string(c)
	}
	return plain
}

func boolean(target *bool) codec {
	return scalar(target, "true or false", func(s string) (bool, bool) {
		switch strings.ToLower(s) {
		case "true", "yes", "on":
			return true, true
		case "false", "no", "off":
			return false, true
		}
		return false, false
	}, func(b bool) json.RawMessage { return strconv.AppendBool(nil, b) })
}

func integer(target *int, least, most int) codec {
	return scalar(target, fmt.Sprintf("a whole number from %d to %d", least, most), func(s string) (int, bool) {
		n, ok := parseNumber(s, float64(least), float64(most))
		return int(n), ok && n == math.Trunc(n)
	}, func(n int) json.RawMessage { return json.RawMessage(strconv.Itoa(n)) }).numeric(float64(least), float64(most))
}

func number(target *float64, least, most float64) codec {
	return scalar(target, numberAllowed(least, most), func(s string) (float64, bool) {
		return parseNumber(s, least, most)
	}, formatNumber).numeric(least, most)
}

// numberOrNone reads "none" as +Inf.
func numberOrNone(target *float64) codec {
	return scalar(target, "none or "+numberAllowed(0, maxNumber), func(s string) (float64, bool) {
		if s == "none" {
			return math.Inf(1), true
		}
		return parseNumber(s, 0, maxNumber)
	}, formatNumber).numeric(0, maxNumber)
}

func numberAllowed(least, most float64) string {
	return fmt.Sprintf("a number from %s to %s", formatNumber(least), formatNumber(most))
}

func parseNumber(text string, least, most float64) (float64, bool) {
	if len(text) > maxNameLength || !decimalPattern.MatchString(text) {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && least <= n && n <= most
}

func formatNumber(n float64) json.RawMessage {
	if math.IsInf(n, 1) {
		return formatText("none")
	}
	written, err := json.Marshal(n)
	if err != nil {
		// Only a playlist built in code can hold NaN. As text it reaches Decode, which names it.
		return formatText(fmt.Sprint(n))
	}
	return written
}

func duration(target *time.Duration) codec {
	return durationFrom(target, 0, maxDuration, "30s, 5m, 1h30m or 14d, from 0s to 3650d")
}

func positiveDuration(target *time.Duration) codec {
	return durationFrom(target, 1, maxDuration, "30s, 5m, 1h30m or 14d, above 0s and at most 3650d")
}

func durationFrom(target *time.Duration, least, most time.Duration, allowed string) codec {
	c := scalar(target, "a duration such as "+allowed, func(s string) (time.Duration, bool) {
		d, ok := parseDuration(s)
		return d, ok && least <= d && d <= most
	}, func(d time.Duration) json.RawMessage { return formatText(d.String()) })
	read := c.read
	c.read = func(v value) {
		if n, bare := parseNumber(v.node.Text, 0, math.MaxFloat64); bare && n > 0 {
			v.faultf("%[1]s needs a unit: ms, s, m, h or d, as in %[2]ss", v.node.Text, formatNumber(n))
			return
		}
		read(v)
	}
	return c
}

func parseDuration(text string) (time.Duration, bool) {
	if len(text) > maxNameLength {
		return 0, false
	}
	if _, zero := parseNumber(text, 0, 0); zero {
		return 0, true
	}
	return document.Duration(text)
}
