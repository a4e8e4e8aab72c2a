package document

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

const (
	maxTokens       = 150_000
	maxKeyLength    = 256
	maxKeysPerBlock = 1000
)

// onlyDocument returns the tokens of the file's one document, without comments, markers and directives.
// The parser cannot be left to split them: it drops whatever follows two markers in a row.
func onlyDocument(tokens token.Tokens) (token.Tokens, *Fault) {
	var body token.Tokens
	ended, directiveLine := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.CommentType, t.Position.Line == directiveLine:
		case t.Type == token.DocumentHeaderType, t.Type == token.DocumentEndType:
			ended = len(body) > 0
		case ended:
			return nil, &Fault{Line: t.Position.Line, Message: "a second YAML document starts here; a config must be one document"}
		case t.Type == token.DirectiveType && len(body) == 0:
			directiveLine = t.Position.Line
		default:
			body = append(body, t)
		}
	}
	return body, nil
}

// tokenize refuses the one input on which the lexer's time grows with the square of its length.
func tokenize(text string) (token.Tokens, *Fault) {
	if before, _, found := strings.Cut(text, strings.Repeat("<", maxKeyLength)); found {
		return nil, &Fault{Line: 1 + strings.Count(before, "\n"), Message: fmt.Sprintf("too many < in a row; the limit is %d", maxKeyLength-1)}
	}
	return onlyDocument(lexer.Tokenize(text))
}

// checkCost refuses the shapes on which the parser's time or memory grows with the square of the input:
// deep nesting, long keys and huge blocks.
func checkCost(tokens token.Tokens) *Fault {
	var open nesting
	previous := &token.Token{Position: &token.Position{}}
	for i, t := range tokens {
		line := t.Position.Line
		open.follow(previous, t)
		switch {
		case i >= maxTokens:
			return &Fault{Line: line, Message: fmt.Sprintf("the YAML is too long; the limit is %d keys, values and punctuation marks", maxTokens)}
		case t.Type == token.MappingValueType && len(previous.Value) > maxKeyLength:
			return &Fault{Line: line, Message: fmt.Sprintf("a key is too long; the limit is %d bytes", maxKeyLength)}
		case open.maxKeys > maxKeysPerBlock:
			return &Fault{Line: line, Message: fmt.Sprintf("too many keys in one block; the limit is %d", maxKeysPerBlock)}
		case len(open.brackets)+len(open.indents)+open.tags > maxDepth:
			return tooDeep(line)
		}
		previous = t
	}
	return nil
}

// nesting tracks what is open at a point of the token stream.
type nesting struct {
	brackets, indents []level
	tags              int // in a row
	maxKeys           int // in any one level so far
}

type level struct{ column, keys int }

func (n *nesting) follow(previous, t *token.Token) {
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		n.brackets = append(n.brackets, level{})
	case token.SequenceEndType, token.MappingEndType:
		n.brackets = n.brackets[:max(len(n.brackets)-1, 0)]
	case token.SequenceEntryType:
		n.indentTo(t.Position.Column)
	case token.MappingKeyType:
		n.addKey(t.Position.Column)
	case token.MappingValueType:
		n.addKey(previous.Position.Column)
	case token.TagType:
		n.tags++
		return
	}
	n.tags = 0
}

func (n *nesting) addKey(column int) {
	var block *level
	if len(n.brackets) > 0 {
		block = &n.brackets[len(n.brackets)-1]
	} else {
		block = n.indentTo(column)
	}
	block.keys++
	n.maxKeys = max(n.maxKeys, block.keys)
}

func (n *nesting) indentTo(column int) *level {
	for len(n.indents) > 0 && n.indents[len(n.indents)-1].column > column {
		n.indents = n.indents[:len(n.indents)-1]
	}
	if len(n.indents) == 0 || n.indents[len(n.indents)-1].column < column {
		n.indents = append(n.indents, level{column: column})
	}
	return &n.indents[len(n.indents)-1]
}
