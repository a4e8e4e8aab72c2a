package playlist

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

func parseYAML(text string) (*node, *fault) {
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
		return nil, &fault{line: line, message: "not valid YAML: " + syntax.GetMessage() + invisibleCause(text, line)}
	} else if err != nil {
		return nil, &fault{line: 1, message: "not valid YAML: " + err.Error()}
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
	node   *node
	values int
}

func (r *yamlResolver) resolve(source ast.Node) (*node, *fault) {
	if source == nil {
		return &node{}, nil
	}
	line := source.GetToken().Position.Line
	if r.values++; r.values > maxValues {
		return nil, tooManyValues(line)
	}
	switch source := source.(type) {
	case *ast.NullNode:
		return &node{line: line}, nil
	case *ast.LiteralNode:
		return r.scalar(source.Value.Value, line), nil
	case *ast.MappingKeyNode:
		return r.resolve(source.Value)
	case *ast.TagNode:
		if _, standard := token.ReservedTagKeywordMap[token.ReservedTagKeyword(source.Start.Value)]; !standard {
			return nil, &fault{line: line, message: fmt.Sprintf("the tag %s means nothing here; put text that starts with ! in quotes", quote(source.Start.Value))}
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

func (r *yamlResolver) scalar(text string, line int) *node {
	// Long text counts as several values, because each alias to it is checked anew.
	r.values += len(text) / 256
	return &node{kind: scalarNode, line: line, text: text}
}

func (r *yamlResolver) alias(name string, line int) (*node, *fault) {
	target, ok := r.anchors[name]
	if !ok {
		return nil, &fault{line: line, message: fmt.Sprintf("no anchor %s is defined above this alias", quote("&"+name))}
	}
	if r.values += target.values; r.values > maxValues {
		return nil, tooManyValues(line)
	}
	here := *target.node
	here.line = line
	return &here, nil
}

func (r *yamlResolver) list(items []ast.Node, line int) (*node, *fault) {
	list := &node{kind: listNode, line: line}
	for _, item := range items {
		resolved, failed := r.resolve(item)
		if failed != nil {
			return nil, failed
		}
		list.items = append(list.items, resolved)
	}
	return list, nil
}

func (r *yamlResolver) block(pairs []*ast.MappingValueNode, line int) (*node, *fault) {
	block := &node{kind: blockNode, line: line}
	var merged []*node
	for _, pair := range pairs {
		key, failed := r.resolve(pair.Key)
		if failed != nil {
			return nil, failed
		}
		resolved, failed := r.resolve(pair.Value)
		switch {
		case failed != nil:
			return nil, failed
		case pair.Key.IsMergeKey() && resolved.kind == listNode:
			merged = append(merged, resolved.items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, resolved)
		case key.kind != scalarNode:
			return nil, &fault{line: key.line, message: "a key must be a plain word"}
		default:
			block.entries = append(block.entries, entry{key.text, key.line, resolved})
		}
	}
	return block, merge(block, merged)
}

// merge adds the keys that block lacks, each from the first source that has it.
func merge(block *node, sources []*node) *fault {
	giver := map[string]*node{}
	for _, own := range block.entries {
		giver[own.key] = block
	}
	for _, source := range sources {
		if source.kind != blockNode {
			return &fault{line: source.line, message: "<< takes a block of keys or a list of them, as in <<: *defaults"}
		}
		for _, e := range source.entries {
			// A key that one source repeats is kept twice, to be reported.
			if first, taken := giver[e.key]; !taken || first == source {
				giver[e.key] = source
				block.entries = append(block.entries, e)
			}
		}
	}
	return nil
}
