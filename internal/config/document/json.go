package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/jsonc"
)

var jsonOpening = regexp.MustCompile(`^\s*\{\s*["}]`)

// isJSON reports whether the name ends in .json, or the text opens with a brace and a quoted key. The name is not
// enough: standard input has none, the chart calls every config lineup.yaml, and YAML differs on comments and escapes.
func isJSON(name string, text []byte) bool {
	return strings.EqualFold(filepath.Ext(name), ".json") || jsonOpening.Match(jsonc.ToJSON(text))
}

func parseJSON(text []byte) (*Node, *Fault) {
	plain := jsonc.ToJSON(text) // comments and trailing commas become spaces
	if len(bytes.TrimSpace(plain)) == 0 {
		return &Node{}, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(plain, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(plain[:max(syntax.Offset-1, 0)], []byte{'\n'})
		return nil, &Fault{Line: line, Message: "not valid JSON: " + syntax.Error() + `; a file is read as JSON if it is named .json or opens with {"`}
	}
	decoder := json.NewDecoder(bytes.NewReader(plain))
	decoder.UseNumber()
	return (&jsonParser{decoder: decoder, text: plain, line: 1}).parse(0)
}

// jsonParser walks a document that is known to be valid.
type jsonParser struct {
	decoder      *json.Decoder
	text         []byte
	offset, line int
	values       int
}

func (p *jsonParser) parse(depth int) (*Node, *Fault) {
	token, err := p.decoder.Token()
	if err != nil {
		return nil, &Fault{Line: p.line, Message: "not valid JSON: " + err.Error()}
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
		return p.parseChildren(&Node{Kind: List, Line: p.line}, depth)
	case token == json.Delim('{'):
		return p.parseChildren(&Node{Kind: Block, Line: p.line}, depth)
	case token == nil:
		return &Node{Line: p.line}, nil
	}
	return &Node{Kind: Scalar, Line: p.line, Text: fmt.Sprint(token)}, nil
}

func (p *jsonParser) parseChildren(parent *Node, depth int) (*Node, *Fault) {
	var key *Node
	for p.decoder.More() {
		child, failed := p.parse(depth + 1)
		switch {
		case failed != nil:
			return nil, failed
		case parent.Kind == List:
			parent.Items = append(parent.Items, child)
		case key == nil:
			key = child
		default:
			parent.Entries = append(parent.Entries, Entry{key.Text, key.Line, child})
			key = nil
		}
	}
	_, failed := p.parse(depth) // the closing bracket
	return parent, failed
}
