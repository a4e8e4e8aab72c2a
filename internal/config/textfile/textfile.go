// Package textfile turns a file as people save it into clean UTF-8.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the most bytes in a line. Readers hold a line in memory, so a huge file with no line ends would exhaust it.
const MaxLine = 16 << 20

// EncodingError reports bytes that are not lines of text. They could belong to any encoding,
// and a wrong guess would silently change somebody's id.
type EncodingError struct {
	Line int
	// Problem continues a sentence about the line, and says how to mend the file.
	Problem string
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d %s", e.Line, e.Problem)
}

// NewReader streams source as UTF-8 with LF line ends and no byte order mark. The source is UTF-8 unless its mark
// says UTF-16, and its lines may end in LF, CRLF or CR. Reading stops with an *EncodingError at a byte that is not text,
// or once a line is longer than MaxLine.
func NewReader(source io.Reader) io.Reader {
	decoded := transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	valid := transform.NewReader(decoded, encoding.UTF8Validator)
	return &reader{text: transform.NewReader(valid, lineFeeds{})}
}

// reader counts lines, so that an error can name one.
type reader struct {
	text      io.Reader
	linesRead int
	// lineLength is that of the line being read, so far.
	lineLength int
	// refusal is kept, because a bufio.Reader forgets an error that Peek has returned.
	refusal error
}

func (r *reader) Read(p []byte) (int, error) {
	if r.refusal != nil {
		return 0, r.refusal
	}
	// No read goes more than a byte past the limit, so a line that ends within it is short enough.
	n, err := r.text.Read(p[:min(len(p), MaxLine+1-r.lineLength)])
	// A zero is valid UTF-8, but no format here allows one, and a parser's complaint would hide the cause.
	read, _, hasZero := bytes.Cut(p[:n], []byte{0})
	r.linesRead += bytes.Count(read, []byte{'\n'})
	if r.lineLength += len(read); bytes.IndexByte(read, '\n') >= 0 {
		r.lineLength = len(read) - 1 - bytes.LastIndexByte(read, '\n')
	}
	switch {
	case r.lineLength > MaxLine:
		err = r.refuse(fmt.Sprintf("is longer than %d MiB; each record needs a line of its own", MaxLine>>20))
	case hasZero:
		err = r.refuse("has a zero byte, as UTF-16 without a byte order mark does; save the file as UTF-8")
	case errors.Is(err, encoding.ErrInvalidUTF8):
		err = r.refuse("is not UTF-8 text; save the file as UTF-8")
	}
	return len(read), err
}

func (r *reader) refuse(problem string) error {
	r.refusal = &EncodingError{Line: r.linesRead + 1, Problem: problem}
	return r.refusal
}

// lineFeeds turns CRLF and CR into LF.
type lineFeeds struct{ transform.NopResetter }

func (lineFeeds) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		plain, _, found := bytes.Cut(src[read:], []byte{'\r'})
		n := copy(dst[written:], plain)
		written, read = written+n, read+n
		switch {
		case n < len(plain), found && written == len(dst):
			return written, read, transform.ErrShortDst
		case !found:
			return written, read, nil
		case read+1 == len(src) && !atEOF:
			return written, read, transform.ErrShortSrc
		case read+1 == len(src), src[read+1] != '\n':
			dst[written] = '\n'
			written++
		}
		read++
	}
	return written, read, nil
}
