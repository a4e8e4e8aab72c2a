package playlist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lineup-mm/lineup/internal/config/document"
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
	// warn is nil unless warnings are wanted.
	warn func(string)

	faults, warnings []fault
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
	node    *document.Node
	path    string
	line    int
}

// given reports whether the file has this value, and not just its key.
func (v value) given() bool {
	return v.node.Kind != document.Null
}

// sound reports whether v and all below it are free of faults so far.
// Checks across keys ask first, so that one mistake is reported once.
func (v value) sound() bool {
	return !v.reading.unsound[v.path]
}

func (v value) has(key string) bool {
	return slices.ContainsFunc(v.node.Entries, func(e document.Entry) bool { return e.Key == key })
}

func (v value) get(key string) value {
	for _, e := range v.node.Entries {
		if e.Key == key {
			return v.child(e)
		}
	}
	return v.child(document.Entry{Key: key, Line: v.line, Node: &document.Node{}})
}

func (v value) child(e document.Entry) value {
	path := e.Key
	if !idPattern.MatchString(path) {
		path = quote(path)
	}
	if v.path != "" {
		path = v.path + "." + path
	}
	return value{v.reading, e.Node, path, e.Line}
}

func (v value) items() []value {
	items := make([]value, len(v.node.Items))
	for i, item := range v.node.Items {
		items[i] = value{v.reading, item, v.path + "[" + strconv.Itoa(i) + "]", item.Line}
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
	v.faultf("is %s; it must be %s", v.node.Describe(), allowed)
}

func quote(text string) string { return document.Quote(text) }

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

func didYouMean(guess string) string {
	if guess == "" {
		return ""
	}
	return " (did you mean " + guess + "?)"
}
