package tlsfiles

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/internal/config/textfile"
)

const maxFile = 4 << 20

// followed is the last good value that some files held.
type followed[T any] struct {
	paths []string
	parse func(texts [][]byte) (T, error)
	log   logrus.FieldLogger

	mutex    sync.Mutex
	value    T
	contents [][]byte // what was last parsed, well or not
	fault    string   // what was last logged, until a reload succeeds
}

func follow[T any](log logrus.FieldLogger, parse func([][]byte) (T, error), paths ...string) (*followed[T], error) {
	if slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, "-----BEGIN") }) {
		// The usual error would print the "path", which may be a private key.
		return nil, errors.New("a TLS setting holds PEM text where it needs the path of a file")
	}
	f := &followed[T]{paths: paths, parse: parse, log: log.WithField("file", paths[0])}
	_, err := f.load()
	return f, err
}

// get reads the files again, which costs little beside a handshake and misses no rename or symlink swap.
func (f *followed[T]) get() T {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if slices.ContainsFunc(f.paths, isPipe) {
		return f.value
	}
	changed, err := f.load()
	switch {
	case err != nil && err.Error() != f.fault:
		f.fault = err.Error()
		f.log.WithError(err).Error("A TLS file was refused; the last good one stays in use")
	case err == nil && changed:
		f.fault = ""
		f.log.Info("Reloaded a TLS file")
	}
	return f.value
}

func (f *followed[T]) load() (changed bool, err error) {
	contents := make([][]byte, len(f.paths))
	for i, path := range f.paths {
		if contents[i], err = readFile(path); err != nil {
			f.contents = nil
			return false, err
		}
	}
	if slices.EqualFunc(contents, f.contents, bytes.Equal) {
		return false, nil
	}
	f.contents = contents
	texts := make([][]byte, len(contents))
	for i, content := range contents {
		text, err := io.ReadAll(textfile.NewReader(bytes.NewReader(content)))
		if err != nil {
			return false, fmt.Errorf("%s is not PEM text; convert a DER or PKCS #12 file with openssl, or else: %w", f.paths[i], err)
		}
		texts[i] = text
	}
	value, err := f.parse(texts)
	if err != nil {
		return false, err
	}
	f.value = value
	return true, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(content) > maxFile {
		return nil, fmt.Errorf("%s is larger than %d bytes", path, maxFile)
	}
	return content, err
}

// isPipe reports a file that reads only once, and that may block whoever opens it again.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}
