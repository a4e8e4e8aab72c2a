package playlist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/jsonc"
)

// Limits that keep the time and memory of reading small, whatever the file holds.
const (
	maxDepth  = 32
	maxValues = 200_000 // with every alias written out
)

// node is a piece of a YAML or JSON document, with its aliases resolved. A scalar stays text: its key decides what it means.
type node struct {
	kind    nodeKind
	line    int
	text    string
	items   []*node
	entries []entry
}

type nodeKind int

const (
	nullNode nodeKind = iota
	scalarNode
	listNode
	blockNode
)

// entry is one key of a block. A key that the file repeats has several entries.
type entry struct {
	key  string
	line int
	node *node
}

// appendJSON writes the node with every scalar as a string, which reads back the same.
func (n *node) appendJSON(out []byte) []byte {
	switch n.kind {
	case scalarNode:
		quoted, _ := json.Marshal(n.text) // a string cannot fail
		return append(out, quoted...)
	case listNode:
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte{','}), ']')
	case blockNode:
		out = append(out, '{')
		for _, e := range n.entries {
			out = append((&node{kind: scalarNode, text: e.key}).appendJSON(out), ':')
			out = append(e.node.appendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte{','}), '}')
	default:
		return append(out, "null"...)
	}
}

func tooDeep(line int) *fault {
	return &fault{line: line, message: fmt.Sprintf("nested too deeply; the limit is %d levels", maxDepth)}
}

func tooManyValues(line int) *fault {
	return &fault{line: line, message: fmt.Sprintf("too many values; the limit is %d, with every alias written out", maxValues)}
}

// parseDocument gives JSON to a JSON parser, because YAML parsers differ from it on tabs and escapes.
func parseDocument(name string, text []byte) (*node, *fault) {
	plain := jsonc.ToJSON(text) // comments and trailing commas become spaces
	notJSON := json.Unmarshal(plain, new(json.RawMessage))
	if notJSON == nil {
		decoder := json.NewDecoder(bytes.NewReader(plain))
		decoder.UseNumber()
		return (&jsonParser{decoder: decoder, text: plain, line: 1}).parse(0)
	}
	tree, notYAML := parseYAML(string(text))
	// YAML would take a comment for part of a key, and so blame the wrong line.
	meantAsJSON := strings.HasSuffix(strings.ToLower(name), ".json") && (notYAML != nil || !bytes.Equal(plain, text))
	if syntax, ok := errors.AsType[*json.SyntaxError](notJSON); ok && meantAsJSON {
		line := 1 + bytes.Count(plain[:max(syntax.Offset-1, 0)], []byte{'\n'})
		return nil, &fault{line: line, message: "not valid JSON: " + syntax.Error()}
	}
	return tree, notYAML
}

// jsonParser walks a document that is known to be valid.
type jsonParser struct {
	decoder      *json.Decoder
	text         []byte
	offset, line int
	values       int
}

func (p *jsonParser) parse(depth int) (*node, *fault) {
	token, err := p.decoder.Token()
	if err != nil {
		return nil, &fault{line: p.line, message: "not valid JSON: " + err.Error()}
	}
	end := int(p.decoder.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte{'\n'})
	p.offset = end
	p.values++
	switch {
	case depth > maxDepth:
		return nil, tooDeep(p.line)
	case p.values > maxValues:
		return nil, tooManyValues(p.line)
	case token == json.Delim('['):
		return p.parseChildren(&node{kind: listNode, line: p.line}, depth)
	case token == json.Delim('{'):
		return p.parseChildren(&node{kind: blockNode, line: p.line}, depth)
	case token == nil:
		return &node{line: p.line}, nil
	}
	return &node{kind: scalarNode, line: p.line, text: fmt.Sprint(token)}, nil
}

func (p *jsonParser) parseChildren(parent *node, depth int) (*node, *fault) {
	var key *node
	for p.decoder.More() {
		child, failed := p.parse(depth + 1)
		switch {
		case failed != nil:
			return nil, failed
		case parent.kind == listNode:
			parent.items = append(parent.items, child)
		case key == nil:
			key = child
		default:
			parent.entries = append(parent.entries, entry{key.text, key.line, child})
			key = nil
		}
	}
	_, failed := p.parse(depth) // the closing bracket
	return parent, failed
}
