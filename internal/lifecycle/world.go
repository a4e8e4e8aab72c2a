// Package lifecycle holds the rules by which tickets, matches, players and parties change.
//
// A step is a method of World. It reads records, changes them in memory and returns; it reads no clock, socket
// or global random source. Package runner loads the records and commits what changed.
//
// A step has no list of what it needs. A record that is not loaded reads as a blank one and is noted, and the step
// is run again when it has been loaded. So a step must do nothing but change its World, and must tolerate blanks.
//
// Effects are not messages but part of the records: a searching ticket with no copy needs one. Each record is
// indexed under the time of its next piece of work, and any director may take that on. See reconcile.go.
package lifecycle

import (
	"encoding/base32"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Inputs is all that a step depends on.
type Inputs struct {
	Now time.Time
	// Retention is how long tickets, matches and parties can still be read after they end.
	Retention time.Duration
	// Seed is the step's only source of chance. A step that is run again gets the same one.
	Seed [32]byte
	// Config has the schedules, the rule sets, which judge a match's joiners until they are sent, and the weights of parties in its quality.
	// It may be nil.
	Config *playlist.Config
	// Read returns a stored record, or false if it has not been loaded.
	Read func(key string) (store.Record, bool)
}

// World is the records as one step sees them, with the changes that it has made so far.
type World struct {
	inputs Inputs
	now    int64
	chance *rand.ChaCha8

	slots    map[string]*slot
	order    []*slot
	missing  []string
	corrupt  error
	appends  []store.Append
	measures []Measure
	// woken has the topics of the players whose status the step has changed.
	woken []string
}

// slot is one record that the step has looked at.
type slot struct {
	key    string
	stored store.Record
	// These three are of the record as it was stored: its index entries, whether it had work ahead, and its newest event.
	listed []store.IndexChange
	wasDue bool
	told   uint32
	value  proto.Message
	access access
}

// access is how a step uses a record. Each level includes those before it.
type access uint8

const (
	// peek reads a record whose change would not void the step.
	peek access = iota
	// read fails the step if somebody else changes the record first.
	read
	// write commits the step's changes to it.
	write
)

// NewWorld returns a world for one run of one step.
func NewWorld(inputs Inputs) *World {
	return &World{inputs: inputs, now: inputs.Now.UnixMicro(), slots: map[string]*slot{}}
}

// Missing returns the keys that the step wanted and that were not loaded. If there are any, its outcome is void.
func (w *World) Missing() []string { return w.missing }

// Ticket returns a ticket, which is blank if there is none. Changes to it are committed with the step.
func (w *World) Ticket(id string) *record.Ticket { return load[record.Ticket](w, TicketKey(id), write) }

// ReadTicket is Ticket for a step that only looks, which is cheaper.
func (w *World) ReadTicket(id string) *record.Ticket {
	return load[record.Ticket](w, TicketKey(id), read)
}

// Match returns a match, which is blank if there is none. Changes to it are committed with the step.
func (w *World) Match(id string) *record.Match { return load[record.Match](w, MatchKey(id), write) }

// Party returns a party, which is blank if there is none. Changes to it are committed with the step.
func (w *World) Party(id string) *record.Party { return load[record.Party](w, PartyKey(id), write) }

// Player returns what is known of a player, which may be nothing. Changes to it are committed with the step.
func (w *World) Player(id string) *record.Player {
	return load[record.Player](w, PlayerKey(id), write)
}

// message is a pointer to the record type R.
type message[R any] interface {
	*R
	proto.Message
}

func load[R any, M message[R]](w *World, key string, use access) M {
	s := w.slots[key]
	if s == nil {
		stored, loaded := w.inputs.Read(key)
		if !loaded {
			w.missing = append(w.missing, key)
		}
		s = &slot{key: key, stored: stored, value: M(new(R))}
		if err := proto.Unmarshal(stored.Value, s.value); err != nil {
			w.corrupt = fmt.Errorf("record %q cannot be read: %w", key, err)
		}
		w.slots[key], w.order = s, append(w.order, s)
	}
	if use == write && s.access != write {
		s.remember()
	}
	s.access = max(s.access, use)
	return s.value.(M)
}

// prefetch has a record loaded with the step's first, in case the step turns out to need it.
func (w *World) prefetch(key string) {
	if _, loaded := w.inputs.Read(key); !loaded {
		w.missing = append(w.missing, key)
	}
}

// playlistOf returns a match's playlist as it is now, or nil if the config no longer has it.
func (w *World) playlistOf(m *record.Match) *playlist.Playlist { return w.playlist(m.Playlist) }

func (w *World) playlist(id string) *playlist.Playlist {
	if w.inputs.Config == nil {
		return nil
	}
	return w.inputs.Config.Playlist(id)
}

func (w *World) after(d time.Duration) int64 { return w.now + d.Microseconds() }

func (w *World) random() *rand.ChaCha8 {
	if w.chance == nil {
		w.chance = rand.NewChaCha8(w.inputs.Seed)
	}
	return w.chance
}

func (w *World) newID() string {
	var entropy [16]byte
	_, _ = w.random().Read(entropy[:]) // It never fails.
	return ID(entropy)
}

var idEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// ID spells an id in a way that is safe in a URL, a key and a Kubernetes label.
func ID(entropy [16]byte) string { return idEncoding.EncodeToString(entropy[:]) }

// IsID reports whether some text could be an id that Lineup made.
func IsID(text string) bool {
	entropy, err := idEncoding.DecodeString(text)
	return err == nil && len(entropy) == 16
}

// earliest returns the first of the instants that are set, or zero.
func earliest(instants ...int64) int64 {
	var first int64
	for _, instant := range instants {
		if instant != 0 && (first == 0 || instant < first) {
			first = instant
		}
	}
	return first
}

// reached reports whether an instant is set and has come.
func (w *World) reached(instant int64) bool { return instant != 0 && instant <= w.now }

// doubling is the wait after so many failures: first, then twice that, and so on up to longest.
func doubling(first, longest time.Duration, failures uint32) time.Duration {
	return min(first<<min(failures, 16), longest)
}
