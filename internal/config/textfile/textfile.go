// Package textfile turns a file as people save it into clean UTF-8.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sniffLength is how much of a file's start decides its encoding.
const sniffLength = 1024

// EncodingError reports bytes that are neither UTF-8 nor UTF-16. They could belong to any legacy code page,
// and a wrong guess would silently change somebody's id.
type EncodingError struct {
	Line int
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d is not UTF-8 text; save the file as UTF-8", e.Line)
}

// NewReader streams source as UTF-8 with LF line ends and no byte order mark. The source may be UTF-8 or UTF-16
// of either byte order, with or without a mark, and its lines may end in LF, CRLF or CR.
// In any other encoding, reading stops at the first foreign byte with an *EncodingError.
func NewReader(source io.Reader) io.Reader {
	return &reader{source: source}
}

type reader struct {
	source    io.Reader
	text      io.Reader // nil until the first Read, so that NewReader never blocks
	linesRead int
}

func (r *reader) Read(p []byte) (int, error) {
	if r.text == nil {
		text, err := decode(r.source)
		if err != nil {
			return 0, err
		}
		r.text = transform.NewReader(text, lineFeeds{})
	}
	n, err := r.text.Read(p)
	r.linesRead += bytes.Count(p[:n], []byte{'\n'})
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = &EncodingError{Line: r.linesRead + 1}
	}
	return n, err
}

func decode(source io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(source, 64<<10)
	start, err := buffered.Peek(sniffLength)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var rest io.Reader = buffered
	if err != nil {
		// A terminal would wait for a second end of input.
		rest = io.LimitReader(buffered, int64(len(start)))
	}
	if order, ok := utf16Order(start); ok {
		return transform.NewReader(rest, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), nil
	}
	if mark := []byte("\uFEFF"); bytes.HasPrefix(start, mark) {
		if _, err := io.ReadFull(rest, mark); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(rest, encoding.UTF8Validator), nil
}

// utf16Order recognises UTF-16 by its mark, or else by the zero byte of each ASCII character.
func utf16Order(start []byte) (order unicode.Endianness, ok bool) {
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	// A stray zero or a run of them is damage to a UTF-8 file, not UTF-16.
	margin := len(start) / 16
	switch {
	case bytes.HasPrefix(start, []byte{0xFF, 0xFE}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(start, []byte{0xFE, 0xFF}), zeros[0] > zeros[1]+margin:
		return unicode.BigEndian, true
	default:
		return unicode.LittleEndian, zeros[1] > zeros[0]+margin
	}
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
