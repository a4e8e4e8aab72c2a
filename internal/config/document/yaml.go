package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

func parseYAML(text string) (*Node, *Fault) {
	tokens, failed := tokenize(text)
	if failed != nil {
		return nil, failed
	}
	if failed := checkCost(tokens); failed != nil {
		return nil, failed
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		return nil, &Fault{Line: line, Message: "not valid YAML: " + syntax.GetMessage() + invisibleCause(text, line)}
	} else if err != nil {
		return nil, &Fault{Line: 1, Message: "not valid YAML: " + err.Error()}
	}
	var body ast.Node
	if len(file.Docs) > 0 {
		body = file.Docs[0].Body
	}
	return (&yamlResolver{anchors: map[string]anchor{}}).resolve(body)
}

// invisibleCause names what text pasted from a web page often has, and an editor does not show.
func invisibleCause(text string, line int) string {
	if lines := strings.Split(text, "\n"); line >= 1 && line <= len(lines) && strings.Contains(lines[line-1], "\u00a0") {
		return "; this line has a no-break space (U+00A0), which YAML does not take for a space"
	}
	return ""
}

// yamlResolver turns the parser's tree into nodes, applying aliases and merge keys.
type yamlResolver struct {
	anchors map[string]anchor
	// values counts the nodes so far as if every alias were written out.
	values int
}

type anchor struct {
	node   *Node
	values int
}

func (r *yamlResolver) resolve(source ast.Node) (*Node, *Fault) {
	if source == nil {
		return &Node{}, nil
	}
	line := source.GetToken().Position.Line
	if r.values++; r.values > maxValues {
		return nil, tooManyValues(line)
	}
	switch source := source.(type) {
	case *ast.NullNode:
		return &Node{Line: line}, nil
	case *ast.LiteralNode:
		return r.scalar(source.Value.Value, line), nil
	case *ast.MappingKeyNode:
		return r.resolve(source.Value)
	case *ast.TagNode:
		if _, standard := token.ReservedTagKeywordMap[token.ReservedTagKeyword(source.Start.Value)]; !standard {
			return nil, &Fault{Line: line, Message: fmt.Sprintf("the tag %s means nothing here; put text that starts with ! in quotes", Quote(source.Start.Value))}
		}
		return r.resolve(source.Value)
	case *ast.AnchorNode:
		before := r.values
		resolved, failed := r.resolve(source.Value)
		r.anchors[source.Name.GetToken().Value] = anchor{resolved, r.values - before}
		return resolved, failed
	case *ast.AliasNode:
		return r.alias(source.Value.GetToken().Value, line)
	case *ast.SequenceNode:
		return r.list(source.Values, line)
	case *ast.MappingNode:
		return r.block(source.Values, line)
	case *ast.MappingValueNode:
		return r.block([]*ast.MappingValueNode{source}, line)
	}
	return r.scalar(source.GetToken().Value, line), nil
}

func (r *yamlResolver) scalar(text string, line int) *Node {
	// Long text counts as several values, because each alias to it is checked anew.
	r.values += len(text) / 256
	return &Node{Kind: Scalar, Line: line, Text: text}
}

func (r *yamlResolver) alias(name string, line int) (*Node, *Fault) {
	target, ok := r.anchors[name]
	if !ok {
		return nil, &Fault{Line: line, Message: fmt.Sprintf("no anchor %s is defined above this alias", Quote("&"+name))}
	}
	if r.values += target.values; r.values > maxValues {
		return nil, tooManyValues(line)
	}
	here := *target.node
	here.Line = line
	return &here, nil
}

func (r *yamlResolver) list(items []ast.Node, line int) (*Node, *Fault) {
	list := &Node{Kind: List, Line: line}
	for _, item := range items {
		resolved, failed := r.resolve(item)
		if failed != nil {
			return nil, failed
		}
		list.Items = append(list.Items, resolved)
	}
	return list, nil
}

func (r *yamlResolver) block(pairs []*ast.MappingValueNode, line int) (*Node, *Fault) {
	block := &Node{Kind: Block, Line: line}
	var merged []*Node
	for _, pair := range pairs {
		key, failed := r.resolve(pair.Key)
		if failed != nil {
			return nil, failed
		}
		resolved, failed := r.resolve(pair.Value)
		switch {
		case failed != nil:
			return nil, failed
		case pair.Key.IsMergeKey() && resolved.Kind == List:
			merged = append(merged, resolved.Items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, resolved)
		case key.Kind != Scalar:
			return nil, &Fault{Line: key.Line, Message: "a key must be a plain word"}
		default:
			block.Entries = append(block.Entries, Entry{key.Text, key.Line, resolved})
		}
	}
	return block, merge(block, merged)
}

// merge adds the keys that block lacks, each from the first source that has it.
func merge(block *Node, sources []*Node) *Fault {
	giver := map[string]*Node{}
	for _, own := range block.Entries {
		giver[own.Key] = block
	}
	for _, source := range sources {
		if source.Kind != Block {
			return &Fault{Line: source.Line, Message: "<< takes a block of keys or a list of them, as in <<: *defaults"}
		}
		for _, e := range source.Entries {
			// A key that one source repeats is kept twice, to be reported.
			if first, taken := giver[e.Key]; !taken || first == source {
				giver[e.Key] = source
				block.Entries = append(block.Entries, e)
			}
		}
	}
	return nil
}
