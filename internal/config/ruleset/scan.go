package ruleset

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits on one expression, statement or target.
const (
	MaxExpressionLength = 1024
	MaxExpressionDepth  = 16
)

// UnknownError is a name that stands for nothing. Its reader may suggest one of Known.
type UnknownError struct {
	What, Name string
	Known      []string
}

func (e *UnknownError) Error() string { return "unknown " + e.What + " " + strconv.Quote(e.Name) }

// scanner reads the words and signs that expressions, statements and targets share. After an error it reads nothing.
type scanner struct {
	text string
	at   int
	err  error
}

func newScanner(text string) *scanner {
	s := &scanner{text: text}
	if len(text) > MaxExpressionLength {
		s.fail(fmt.Errorf("it is %d bytes long; the limit is %d", len(text), MaxExpressionLength))
	}
	return s
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) rest() string {
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.text[s.at:], unicode.IsSpace))
	return s.text[s.at:]
}

func (s *scanner) expected(what string) {
	found := "the end"
	if rest := s.rest(); rest != "" {
		found = fmt.Sprintf("%.20q", rest)
	}
	s.fail(fmt.Errorf("expected %s at character %d, and found %s", what, utf8.RuneCountInString(s.text[:s.at])+1, found))
}

// take moves past the sign if it is next.
func (s *scanner) take(sign string) bool {
	if s.err != nil || !strings.HasPrefix(s.rest(), sign) {
		return false
	}
	s.at += len(sign)
	return true
}

func (s *scanner) need(sign string) {
	if !s.take(sign) {
		s.expected(strconv.Quote(sign))
	}
}

// until reads up to any of the signs, so that a name may hold spaces, hyphens and any script.
func (s *scanner) until(signs, what string) string {
	rest := s.rest()
	if end := strings.IndexAny(rest, signs); end >= 0 {
		rest = rest[:end]
	}
	if rest == "" {
		s.expected(what)
	}
	if s.err != nil {
		return ""
	}
	s.at += len(rest)
	return strings.TrimRightFunc(rest, unicode.IsSpace)
}

// word reads one of the keywords, in any case, and returns it as it is spelt here.
func (s *scanner) word(what string, keywords ...string) string {
	word := s.until("()[].,*", "a "+what)
	for _, keyword := range keywords {
		if strings.EqualFold(word, keyword) {
			return keyword
		}
	}
	s.fail(&UnknownError{what, word, keywords})
	return ""
}

// names reads the inside of square brackets and the closing one. It returns nil for "*".
func (s *scanner) names(what string) []string {
	var names []string
	for more := !s.take("*"); more; more = s.take(",") {
		names = append(names, s.until("[],", what))
	}
	s.need("]")
	return names
}

func (s *scanner) within(depth int) bool {
	if depth > MaxExpressionDepth {
		s.fail(fmt.Errorf("it is nested too deeply; the limit is %d levels", MaxExpressionDepth))
	}
	return s.err == nil
}

func (s *scanner) end() error {
	if s.rest() != "" {
		s.expected("the end")
	}
	return s.err
}
