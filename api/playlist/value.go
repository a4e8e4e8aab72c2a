package playlist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxFaultsShown keeps the error readable when the file is not a config at all.
const maxFaultsShown = 100

// reading is the state of one Parse or Decode.
type reading struct {
	file      string
	functions []string
	// inProfile says that the text is what Encode wrote, perhaps in a newer Lineup. It names no files.
	inProfile bool
	// needs says what an empty file lacks.
	needs string

	faults []fault
	// unsound holds the path of every fault, and of everything that contains one.
	unsound map[string]bool
}

type fault struct {
	line          int
	path, message string
	// file is empty for the one that is being read.
	file string
}

func (r *reading) err() error {
	slices.SortStableFunc(r.faults, func(a, b fault) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) })
	var lines []error
	for i, f := range r.faults {
		if i == maxFaultsShown {
			lines = append(lines, fmt.Errorf("%s: and %d more faults", r.file, len(r.faults)-i))
			break
		}
		if f.path != "" {
			f.message = f.path + ": " + f.message
		}
		lines = append(lines, fmt.Errorf("%s:%d: %s", cmp.Or(f.file, r.file), f.line, f.message))
	}
	return errors.Join(lines...)
}

// value is a place in the file, such as playlists[0].skill.limit.
// One that the file leaves out has a null node, and the line of the nearest block that is there.
type value struct {
	reading *reading
	node    *node
	path    string
	line    int
}

// given reports whether the file has this value, and not just its key.
func (v value) given() bool {
	return v.node.kind != nullNode
}

// sound reports whether v and all below it are free of faults so far.
// Checks across keys ask first, so that one mistake is reported once.
func (v value) sound() bool {
	return !v.reading.unsound[v.path]
}

func (v value) has(key string) bool {
	return slices.ContainsFunc(v.node.entries, func(e entry) bool { return e.key == key })
}

func (v value) get(key string) value {
	for _, e := range v.node.entries {
		if e.key == key {
			return v.child(e)
		}
	}
	return v.child(entry{key, v.line, &node{}})
}

func (v value) child(e entry) value {
	path := e.key
	if !idPattern.MatchString(path) {
		path = quote(path)
	}
	if v.path != "" {
		path = v.path + "." + path
	}
	return value{v.reading, e.node, path, e.line}
}

func (v value) items() []value {
	items := make([]value, len(v.node.items))
	for i, item := range v.node.items {
		items[i] = value{v.reading, item, v.path + "[" + strconv.Itoa(i) + "]", item.line}
	}
	return items
}

func (v value) faultf(format string, args ...any) {
	v.reading.faults = append(v.reading.faults, fault{line: v.line, path: v.path, message: fmt.Sprintf(format, args...)})
	v.markUnsound()
}

func (v value) markUnsound() {
	if v.reading.unsound == nil {
		v.reading.unsound = map[string]bool{}
	}
	for end := len(v.path); end > 0; end = strings.LastIndexAny(v.path[:end], ".[") {
		v.reading.unsound[v.path[:end]] = true
	}
}

// refuse reports that v is not what is allowed.
func (v value) refuse(allowed string) {
	found := quote(v.node.text)
	switch v.node.kind {
	case nullNode:
		found = "empty"
	case listNode:
		found = "a list"
	case blockNode:
		found = "a block of keys"
	case scalarNode:
	}
	v.faultf("is %s; it must be %s", found, allowed)
}

// quote makes the user's text safe and short enough for a message.
func quote(text string) string {
	const longest = 80
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strconv.Quote(text)
}

// oneOf lists choices as "a, b or c".
func oneOf(choices []string) string {
	const longest = 30
	switch last := len(choices) - 1; {
	case last < 1:
		return strings.Join(choices, "")
	case last >= longest:
		return fmt.Sprintf("%s or %d others", strings.Join(choices[:longest-1], ", "), len(choices)-longest+1)
	default:
		return strings.Join(choices[:last], ", ") + " or " + choices[last]
	}
}

// nearest returns the choice that word is most likely a slip for, or "".
func nearest(word string, choices []string) string {
	if len(word) > maxNameLength {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice)); distance < least && distance < len(word) {
			best, least = choice, distance
		}
	}
	return best
}

func didYouMean(guess string) string {
	if guess == "" {
		return ""
	}
	return " (did you mean " + guess + "?)"
}
