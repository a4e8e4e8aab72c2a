package traffic

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/config/document"
	"github.com/lineup-mm/lineup/internal/config/spelling"
	"github.com/lineup-mm/lineup/internal/sim/timetext"
)

// reading is a file being read, and the faults found in it so far.
type reading struct {
	name   string
	faults []error
}

// value is a place in a file, such as regions[0].share.
type value struct {
	*reading
	node *document.Node
	path string
	line int
}

func readDocument(name string, source io.Reader) (value, error) {
	data, err := io.ReadAll(io.LimitReader(source, document.MaxSize+1))
	if err != nil {
		return value{}, fmt.Errorf("%s: %w", name, err)
	}
	switch root, fault := document.Parse(name, data); {
	case fault != nil:
		return value{}, fault.In(name)
	case root.Kind == document.Null:
		return value{}, fmt.Errorf("%s:1: the file is empty", name)
	default:
		return value{&reading{name: name}, root, "", root.Line}, nil
	}
}

func (v value) faultf(format string, args ...any) {
	v.faults = append(v.faults, fmt.Errorf("%s:%d: %s: %s", v.name, v.line, cmp.Or(v.path, "the file"), fmt.Sprintf(format, args...)))
}

// refuse reports that v is not what is allowed.
func (v value) refuse(allowed string) {
	found := v.node.Describe()
	if v.node.Kind == document.List && len(v.node.Items) == 0 {
		found = "an empty list"
	}
	v.faultf("is %s; it must be %s", found, allowed)
}

// checked runs read, and then check if read found no fault, so that one mistake is reported once.
func (v value) checked(read, check func()) {
	before := len(v.faults)
	if read(); len(v.faults) == before {
		check()
	}
}

// each visits a block whose keys are the user's own.
func (v value) each(allowed string, visit func(key string, child value)) {
	if v.node.Kind != document.Block {
		v.refuse(allowed)
		return
	}
	firstLine := map[string]int{}
	for _, e := range v.node.Entries {
		child := value{v.reading, e.Node, strings.TrimPrefix(v.path+"."+e.Key, "."), e.Line}
		if line, repeated := firstLine[e.Key]; repeated {
			child.faultf("is given twice, first on line %d; a key may appear once", line)
			continue
		}
		firstLine[e.Key] = e.Line
		visit(e.Key, child)
	}
}

// key is one key of a block, with its reader.
type key struct {
	name string
	read func(value)
}

func (v value) block(keys ...key) {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	known := strings.Join(names, ", ")
	v.each("a block with some of the keys "+known, func(name string, child value) {
		if i := slices.Index(names, name); i >= 0 {
			keys[i].read(child)
		} else {
			guess := spelling.Nearest(name, names)
			if guess != "" {
				guess = " (did you mean " + guess + "?)"
			}
			child.faultf("unknown key%s; the keys here are %s", guess, known)
		}
	})
}

// list reads a list that is not empty.
func list[T any](target *[]T, read func(value) T) func(value) {
	return func(v value) {
		if len(v.node.Items) == 0 {
			v.refuse("a list of at least one item")
			return
		}
		*target = nil
		for i, item := range v.node.Items {
			*target = append(*target, read(value{v.reading, item, fmt.Sprintf("%s[%d]", v.path, i), item.Line}))
		}
	}
}

func (v value) word() string {
	if v.node.Text == "" {
		v.refuse("a name")
	}
	return v.node.Text
}

func (v value) number(least, most float64) float64 {
	n, err := strconv.ParseFloat(v.node.Text, 64)
	if err != nil || !(least <= n && n <= most) {
		v.refuse(fmt.Sprintf("a number from %.0f to %.0f", least, most))
	}
	return n
}

func number(target *float64, least, most float64) func(value) {
	return func(v value) { *target = v.number(least, most) }
}

func duration(target *time.Duration, least time.Duration) func(value) {
	return func(v value) {
		var err error
		if *target, err = time.ParseDuration(v.node.Text); err != nil || *target < least || *target > day {
			v.refuse(fmt.Sprintf("a duration such as 90s, 5m or 1h30m, from %s to 24h", timetext.Short(least)))
		}
	}
}

func boolean(target *bool) func(value) {
	return func(v value) {
		var err error
		if *target, err = strconv.ParseBool(v.node.Text); err != nil {
			v.refuse("true or false")
		}
	}
}
