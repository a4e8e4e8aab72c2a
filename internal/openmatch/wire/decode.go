package wire

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// entry is a ticket of a pool, with what a proposal must say of its source.
type entry struct {
	mmf.Ticket
	openMatchID string
	createdAt   time.Time
	epoch       uint64
	deployment  string
	// foreign is the encoded ticket if another frontend made it, and empty for a copy.
	foreign string
	// dropped marks a ticket that is out of the pass, or already in a proposal.
	dropped bool
}

// decoder reads tickets straight from the wire, as one playlist sees them.
//
// The generated code would cost several times the pass itself, mostly to build maps that a pass never reads.
// The field numbers here are those of openmatch.Ticket and lineup.v1.TicketExtension, and tests hold the two together.
type decoder struct {
	playlist *playlist.Playlist
	// deployment, when set, refuses every ticket that is not one of its copies.
	deployment string

	players slab[mmf.Player]
	pings   slab[mmf.Ping]
	broken  bool
}

// slab builds many short slices in few allocations.
type slab[T any] struct {
	// open is the slice being built, and its spare capacity is the rest of the slab.
	open []T
}

func (s *slab[T]) add() *T {
	if len(s.open) == cap(s.open) {
		s.open = append(make([]T, 0, 2*len(s.open)+256), s.open...)
	}
	s.open = s.open[:len(s.open)+1]
	return &s.open[len(s.open)-1]
}

// cut returns what was added since the last cut.
func (s *slab[T]) cut() []T {
	if len(s.open) == 0 {
		return nil
	}
	built := slices.Clip(s.open)
	s.open = s.open[len(s.open):]
	return built
}

// ticket reads an encoded openmatch.Ticket. It sets the Open Match id even if it fails.
func (d *decoder) ticket(encoded string, into *entry) error {
	d.broken = false
	var packed message
	for m := (message{rest: encoded, broken: &d.broken}); m.next(); {
		switch m.field {
		case 1:
			into.openMatchID = m.text()
		case 5:
			if key, value := m.pair(); key == TicketKey {
				packed = message{kind: protowire.BytesType, bytes: value, broken: &d.broken}
			}
		case 7:
			into.createdAt = m.timestamp()
		}
	}
	var err error
	if isCopy := packed.broken != nil; isCopy {
		err = d.extension(&packed, into)
	} else {
		err = d.foreign(encoded, into)
	}
	if err != nil {
		return err
	}
	return checkTicket(&into.Ticket)
}

func (d *decoder) foreign(encoded string, into *entry) error {
	if d.deployment != "" {
		return errors.New("it has no " + TicketKey + " extension")
	}
	var ticket openmatch.Ticket
	err := proto.Unmarshal([]byte(encoded), &ticket)
	if err != nil {
		return err
	}
	into.foreign = encoded
	into.Ticket, err = decodeForeign(&ticket, d.playlist)
	return err
}

func (d *decoder) extension(packed *message, into *entry) error {
	typeURL, value := packed.pair()
	if !strings.HasSuffix(typeURL, "/lineup.v1.TicketExtension") {
		return fmt.Errorf("its %s extension is a %q", TicketKey, typeURL)
	}
	inPlaylist := true
	for m := (message{rest: value, broken: &d.broken}); m.next(); {
		switch m.field {
		case 1:
			into.ID = m.text()
		case 2:
			into.epoch = m.integer()
		case 3:
			into.deployment = m.text()
		case 4:
			into.QueuedAt = m.timestamp()
		case 5:
			inPlaylist = d.player(m.nested(), d.players.add()) && inPlaylist
		}
	}
	into.Players = d.players.cut()
	switch {
	case d.broken:
		return errors.New("its " + TicketKey + " extension cannot be decoded")
	case d.deployment != "" && into.deployment != d.deployment:
		return fmt.Errorf("it belongs to deployment %q", into.deployment)
	case !inPlaylist:
		return fmt.Errorf("it is not in playlist %q", d.playlist.ID)
	}
	return nil
}

// player reports whether the player has a standing in the playlist.
func (d *decoder) player(m message, into *mmf.Player) (inPlaylist bool) {
	for m.next() {
		switch m.field {
		case 1:
			into.ID = m.text()
		case 2:
			ping := d.pings.add()
			ping.Region, ping.Millis = m.namedNumber()
		case 3:
			inPlaylist = d.standing(m.nested(), into) || inPlaylist
		case 4:
			if into.Attributes == nil {
				into.Attributes = map[string]mmf.Attribute{}
			}
			name, attribute := decodeAttribute(m.nested())
			into.Attributes[name] = attribute
		case 5:
			into.Roles = append(into.Roles, m.text())
		case 6:
			into.Avoid = append(into.Avoid, m.text())
		}
	}
	into.Latency = d.pings.cut()
	if !slices.IsSortedFunc(into.Latency, byRegion) {
		slices.SortFunc(into.Latency, byRegion)
	}
	return inPlaylist
}

// standing gives the player this standing if it is the playlist's, and reports whether it was.
func (d *decoder) standing(m message, into *mmf.Player) bool {
	var (
		playlistID        string
		rating, deviation float64
		opponents         []mmf.Opponent
	)
	for m.next() {
		switch m.field {
		case 1:
			playlistID = m.bytes
		case 2:
			rating = m.double()
		case 3:
			deviation = m.double()
		case 4:
			opponents = append(opponents, decodeOpponent(m.nested()))
		}
	}
	if playlistID != d.playlist.ID {
		return false
	}
	into.Rating, into.Deviation, into.Opponents = rating, deviation, opponents
	return true
}

func decodeOpponent(m message) (opponent mmf.Opponent) {
	for m.next() {
		switch m.field {
		case 1:
			opponent.ID = m.text()
		case 2:
			opponent.MetAt = m.timestamp()
		}
	}
	return opponent
}

func decodeAttribute(m message) (name string, attribute mmf.Attribute) {
	for m.next() {
		switch m.field {
		case 1:
			name = m.text()
		case 2:
			attribute = mmf.Attribute{Kind: mmf.NumberAttribute, Number: m.double()}
		case 3:
			attribute = mmf.Attribute{Kind: mmf.StringAttribute, String: m.text()}
		case 4:
			attribute = mmf.Attribute{Kind: mmf.StringListAttribute}
			for list := m.nested(); list.next(); {
				if list.field == 1 {
					attribute.Strings = append(attribute.Strings, list.text())
				}
			}
		case 5:
			attribute = mmf.Attribute{Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{}}
			for entries := m.nested(); entries.next(); {
				if entries.field == 1 {
					key, number := entries.namedNumber()
					attribute.Numbers[key] = number
				}
			}
		}
	}
	return name, attribute
}
