package playlist

import (
	"io"
	"os"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/document"
)

// MaxFileSize is the size in bytes of the largest config that is read.
const MaxFileSize = document.MaxSize

const needsPlaylist = "a playlist with an id and teams"

// Option adds a check to Load and Parse.
type Option func(*reading)

// WithFunctions names the built-in match functions, so that any other name is refused.
// Without it every name is accepted. A host:port always is.
func WithFunctions(names ...string) Option {
	return func(r *reading) { r.functions = slices.Sorted(slices.Values(names)) }
}

// Load reads the config file at path, as Parse does.
func Load(path string, options ...Option) (*Config, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, options...)
}

// readFile stops one byte past the limit.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileSize+1))
}

// Parse reads a config in YAML or JSON, checks it and fills in its defaults.
// A relative path in it is taken from the folder of name.
// The error lists every fault, one a line, as "name:line: key: what is wrong and what is allowed".
func Parse(name string, data []byte, options ...Option) (*Config, error) {
	r := &reading{file: name, needs: needsPlaylist}
	for _, option := range options {
		option(r)
	}
	config := &Config{Allocator: Allocator{Type: NoAllocator, Timeout: defaultAllocationTimeout}}
	if err := r.read(data, config.codec()); err != nil {
		return nil, err
	}
	return config, nil
}

// Encode returns the playlist as JSON in the config file's own keys, to travel in an Open Match profile.
// It leaves out the allocator, which is no business of a match function.
func (p *Playlist) Encode() []byte {
	return p.codec().write()
}

// Decode reads one playlist, checks it and fills in its defaults. It ignores an allocator and any key
// that it does not know, so a function built on an older Lineup keeps working with a newer director.
func Decode(data []byte) (*Playlist, error) {
	r := &reading{file: "playlist", inProfile: true, needs: needsPlaylist}
	p := New("")
	if err := r.read(data, p.codec()); err != nil {
		return nil, err
	}
	return p, nil
}

// read passes the document in data to root, and returns all the faults that were found.
func (r *reading) read(data []byte, root codec) error {
	tree, unreadable := document.Parse(r.file, data)
	switch {
	case unreadable != nil && unreadable.Line == 0:
		return unreadable.In(r.file)
	case unreadable != nil:
		r.faults = append(r.faults, fault{line: unreadable.Line, message: unreadable.Message})
	case tree.Kind == document.Null:
		r.faults = append(r.faults, fault{line: 1, message: "the file is empty; it needs " + r.needs})
	default:
		root.read(value{reading: r, node: tree, line: tree.Line})
	}
	return r.err()
}
