// Package document reads a YAML or JSON file into a tree that remembers its lines. It takes a file as people really
// save it, and bounds the time and memory that any file can cost. What the keys mean is its caller's business.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/lineup-mm/lineup/internal/config/textfile"
)

// MaxSize is the size in bytes of the largest document.
const MaxSize = 1 << 20

const (
	maxDepth  = 32
	maxValues = 200_000 // with every alias written out
)

// Fault is why a file is no document. Its Line is 0 if no one line is at fault.
type Fault struct {
	Line    int
	Message string
}

// Parse returns the tree of a file, which is Null if the file is empty. One parser reads it, which isJSON picks.
func Parse(name string, data []byte) (*Node, *Fault) {
	if len(data) > MaxSize {
		return nil, &Fault{Message: fmt.Sprintf("the file is too large; the limit is %d MiB", MaxSize>>20)}
	}
	text, err := io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	if foreign, ok := errors.AsType[*textfile.EncodingError](err); ok {
		return nil, &Fault{Line: foreign.Line, Message: "this line " + foreign.Problem}
	} else if err != nil {
		return nil, &Fault{Message: err.Error()}
	}
	if isJSON(name, text) {
		return parseJSON(text)
	}
	return parseYAML(string(text))
}

// In returns the fault as an error of the named file.
func (f *Fault) In(name string) error {
	if f.Line == 0 {
		return fmt.Errorf("%s: %s", name, f.Message)
	}
	return fmt.Errorf("%s:%d: %s", name, f.Line, f.Message)
}

func tooDeep(line int) *Fault {
	return &Fault{Line: line, Message: fmt.Sprintf("nested too deeply; the limit is %d levels", maxDepth)}
}

func tooManyValues(line int) *Fault {
	return &Fault{Line: line, Message: fmt.Sprintf("too many values; the limit is %d, with every alias written out", maxValues)}
}
