// Package liveconfig keeps a running service's config in step with its file, and with the rule sets that it names.
package liveconfig

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// lookInterval is the time between two reads of the file. An edit takes effect on the second read that finds it.
// Reading by name, unlike watching an inode, follows renames and symlink swaps on every file system.
const lookInterval = 90 * time.Millisecond

// retryLooks is how many looks pass before a refused config is tried again though nothing seems to have changed.
// The fault may be in a rule set that no good config has named yet.
const retryLooks = 10

// Source holds the latest good config.
type Source struct {
	current atomic.Pointer[playlist.Config]

	path    string // empty when there is nothing to follow
	options []playlist.Option
	log     logrus.FieldLogger

	// Only Run touches these once Open has returned.
	previous snapshot // what the last look found
	judged   snapshot // what was last taken or refused
	ruleSets []string // the files that the last good reading named
	refusal  error
	looks    int
}

// Open loads the file at path. Run then follows it, unless it is a pipe, which can be read only once.
func Open(path string, log logrus.FieldLogger, options ...playlist.Option) (*Source, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	config, err := playlist.Parse(path, data, options...)
	if err != nil {
		return nil, err
	}
	s := Fixed(config)
	if checkRegular(path) == nil {
		s.path, s.options, s.log = path, options, log.WithField("file", path)
		// What the rule sets held is not known, so a config that has any is read once more.
		s.previous, s.judged, s.ruleSets = snapshot{data: data}, snapshot{data: data}, ruleSetFiles(config)
	}
	return s, nil
}

// Fixed returns a source whose config never changes.
func Fixed(config *playlist.Config) *Source {
	s := &Source{}
	s.current.Store(config)
	return s
}

// Current returns the config. It is cheap and safe to call from anywhere, and the pointer changes only when a setting does.
func (s *Source) Current() *playlist.Config {
	return s.current.Load()
}

// Run follows the file until ctx ends, and then returns nil. A broken, missing or empty file leaves the config as it was.
// Call it once for a source.
func (s *Source) Run(ctx context.Context) error {
	if s.path == "" {
		<-ctx.Done()
		return nil
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		// A ticker could fire twice in a row after a stall, and so see a half-written file twice.
		case <-time.After(lookInterval):
			s.look()
		}
	}
}

func (s *Source) look() {
	now := takeSnapshot(s.path, s.ruleSets...)
	// The first part of a file that is still being written may be a valid config with fewer playlists.
	settled, changed := now.equal(s.previous), !now.equal(s.judged)
	s.previous = now
	s.looks++
	if retry := s.refusal != nil && s.looks%retryLooks == 0; !settled || !changed && !retry {
		return
	}
	config, err := now.parse(s.path, s.options)
	if err == nil {
		// Parsing has read the rule sets afresh, and they too must have settled.
		s.ruleSets = ruleSetFiles(config)
		if s.previous = takeSnapshot(s.path, s.ruleSets...); !s.previous.equal(now) {
			return
		}
	}
	switch {
	case err != nil:
		if changed || err.Error() != s.refusal.Error() {
			s.log.WithError(err).Error("The config file was refused; the last good config stays in use")
		}
	case !reflect.DeepEqual(config, s.Current()):
		s.current.Store(config)
		s.log.WithField("playlists", len(config.Playlists)).Info("Reloaded the config file")
	case s.refusal != nil:
		s.log.Info("The config file is good again, with no setting changed")
	}
	s.judged, s.refusal = now, err
}

func ruleSetFiles(config *playlist.Config) (paths []string) {
	for _, p := range config.Playlists {
		if set := ruleset.In(p.RuleSet); set != nil && set.File != "" && !slices.Contains(paths, set.File) {
			paths = append(paths, set.File)
		}
	}
	return paths
}

// snapshot is what one look found: the file's content, or why there is none, and the same of each rule set.
type snapshot struct {
	data     []byte
	err      error
	ruleSets []snapshot
}

func takeSnapshot(path string, ruleSets ...string) (s snapshot) {
	if s.err = checkRegular(path); s.err == nil {
		s.data, s.err = readFile(path)
	}
	for _, path := range ruleSets {
		s.ruleSets = append(s.ruleSets, takeSnapshot(path))
	}
	return s
}

func (s snapshot) equal(other snapshot) bool {
	return bytes.Equal(s.data, other.data) && fmt.Sprint(s.err) == fmt.Sprint(other.err) && slices.EqualFunc(s.ruleSets, other.ruleSets, snapshot.equal)
}

func (s snapshot) parse(name string, options []playlist.Option) (*playlist.Config, error) {
	if s.err != nil {
		return nil, s.err
	}
	return playlist.Parse(name, s.data, options...)
}

// checkRegular keeps Run away from pipes, where opening may block for ever.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	return err
}

// readFile reads just enough for playlist.Parse to refuse a file that is too large.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, playlist.MaxFileSize+1))
}
