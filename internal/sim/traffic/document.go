package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/lineup-mm/lineup/internal/textfile"
)

// largestDocument is small because the parser's memory grows with the square of a document's depth.
const largestDocument = 32 << 10

// document is a YAML file being read, and the faults found in it so far.
type document struct {
	name   string
	faults []error
}

// value is a place in a document, such as regions[0].share.
type value struct {
	*document
	node ast.Node
	path string
	line int
}

func readDocument(name string, source io.Reader) (value, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(source), largestDocument+1))
	if err != nil {
		return value{}, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > largestDocument {
		return value{}, fmt.Errorf("%s: the file is too large; the limit is %d KiB", name, largestDocument>>10)
	}
	file, err := parser.ParseBytes(text, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		cause := syntax.GetMessage()
		if strings.Contains(syntax.GetToken().Origin, "\u00a0") {
			cause += "; YAML does not take a no-break space (U+00A0) for a space"
		}
		return value{}, fmt.Errorf("%s:%d: not valid YAML: %s", name, syntax.GetToken().Position.Line, cause)
	} else if err != nil {
		return value{}, fmt.Errorf("%s: not valid YAML: %w", name, err)
	}
	bodies := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(bodies) {
	case 0:
		return value{}, fmt.Errorf("%s:1: the file is empty", name)
	case 1:
		return value{&document{name: name}, bodies[0].Body, "", bodies[0].Body.GetToken().Position.Line}, nil
	}
	return value{}, fmt.Errorf("%s:%d: a second YAML document starts here; the file must be one", name, bodies[1].Body.GetToken().Position.Line)
}

func (v value) faultf(format string, args ...any) {
	v.faults = append(v.faults, fmt.Errorf("%s:%d: %s: %s", v.name, v.line, cmp.Or(v.path, "the file"), fmt.Sprintf(format, args...)))
}

// refuse reports that v is not what is allowed.
func (v value) refuse(allowed string) {
	found := fmt.Sprintf("%.80q", v.node.GetToken().Value)
	switch node := v.node.(type) {
	case *ast.NullNode:
		found = "empty"
	case *ast.SequenceNode:
		if found = "a list"; len(node.Values) == 0 {
			found = "an empty list"
		}
	case *ast.MappingNode:
		found = "a block of keys"
	case *ast.AnchorNode, *ast.AliasNode, *ast.TagNode:
		found = "an anchor, alias or tag, which this file does not take"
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
	block, ok := v.node.(*ast.MappingNode)
	if !ok {
		v.refuse(allowed)
		return
	}
	for _, pair := range block.Values {
		key := pair.Key.GetToken()
		visit(key.Value, value{v.document, pair.Value, strings.TrimPrefix(v.path+"."+key.Value, "."), key.Position.Line})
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
			child.faultf("unknown key; the keys here are %s", known)
		}
	})
}

// list reads a list that is not empty.
func list[T any](target *[]T, read func(value) T) func(value) {
	return func(v value) {
		items, ok := v.node.(*ast.SequenceNode)
		if !ok || len(items.Values) == 0 {
			v.refuse("a list of at least one item")
			return
		}
		*target = nil
		for i, item := range items.Values {
			*target = append(*target, read(value{v.document, item, fmt.Sprintf("%s[%d]", v.path, i), item.GetToken().Position.Line}))
		}
	}
}

// scalar returns a plain value as it is spelled, or "".
func (v value) scalar() string {
	switch v.node.(type) {
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		return v.node.GetToken().Value
	}
	return ""
}

func (v value) word() string {
	if v.scalar() == "" {
		v.refuse("a name")
	}
	return v.scalar()
}

func (v value) number(least, most float64) float64 {
	n, err := strconv.ParseFloat(v.scalar(), 64)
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
		if *target, err = time.ParseDuration(v.scalar()); err != nil || *target < least || *target > day {
			v.refuse(fmt.Sprintf("a duration such as 90s, 5m or 1h30m, from %s to 24h", Spell(least)))
		}
	}
}

func boolean(target *bool) func(value) {
	return func(v value) {
		var err error
		if *target, err = strconv.ParseBool(v.scalar()); err != nil {
			v.refuse("true or false")
		}
	}
}

// Spell writes a duration as one would type it: 1h, not 1h0m0s.
func Spell(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	return strings.Replace(text, "h0m", "h", 1)
}
