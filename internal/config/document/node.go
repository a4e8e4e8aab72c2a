package document

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// Node is a piece of a document, with its aliases resolved. A scalar stays text: its key decides what it means.
type Node struct {
	Kind    Kind
	Line    int
	Text    string
	Items   []*Node
	Entries []Entry
}

// Kind says which of a Node's fields is set.
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Scalar
	List
	Block
)

// Entry is one key of a block. A key that the file repeats has several entries.
type Entry struct {
	Key  string
	Line int
	Node *Node
}

// Describe names what the node holds, safely and briefly enough for a message.
func (n *Node) Describe() string {
	return [...]string{Null: "empty", Scalar: Quote(n.Text), List: "a list", Block: "a block of keys"}[n.Kind]
}

// Quote makes the user's text safe and short enough for a message.
func Quote(text string) string {
	const longest = 80
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strconv.Quote(text)
}

// AppendJSON writes the node with every scalar as a string, which reads back the same.
func (n *Node) AppendJSON(out []byte) []byte {
	switch n.Kind {
	case Scalar:
		quoted, _ := json.Marshal(n.Text) // a string cannot fail
		return append(out, quoted...)
	case List:
		out = append(out, '[')
		for _, item := range n.Items {
			out = append(item.AppendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte{','}), ']')
	case Block:
		out = append(out, '{')
		for _, e := range n.Entries {
			out = append((&Node{Kind: Scalar, Text: e.Key}).AppendJSON(out), ':')
			out = append(e.Node.AppendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte{','}), '}')
	default:
		return append(out, "null"...)
	}
}
