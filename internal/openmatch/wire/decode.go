package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire/slim"
	"github.com/lineup-mm/lineup/mmf"
)

var errUndecodable = errors.New("its " + TicketKey + " extension cannot be decoded")

// entry is a ticket of a pool, with what a proposal must say of its source. Passes share it, so it never changes.
type entry struct {
	mmf.Ticket
	openMatchID string
	createdAt   time.Time
	epoch       uint64
	deployment  string
	// foreign is the encoded ticket if another frontend made it, and nil for a copy.
	foreign []byte
}

// decoder reads tickets as one playlist sees them.
type decoder struct {
	playlist *playlist.Playlist
	// deployment, when set, refuses every ticket that is not one of its copies.
	deployment string

	// Every ticket is decoded into these same messages, so an entry must not keep their slices.
	outer slim.Ticket
	inner slim.Copy
}

// id returns the id of an encoded openmatch.Ticket, in the same memory. Whatever else is wrong with it, ticket reports.
func (d *decoder) id(encoded []byte) string {
	d.outer.ResetVT()
	_ = d.outer.UnmarshalVTUnsafe(encoded)
	return d.outer.Id
}

// ticket reads an encoded openmatch.Ticket. It sets the Open Match id even if it fails.
// The entry shares no memory with another, so that one long wait does not keep a whole page alive.
func (d *decoder) ticket(encoded []byte, into *entry) error {
	d.outer.ResetVT()
	err := d.outer.UnmarshalVTUnsafe(encoded)
	into.openMatchID, into.createdAt = strings.Clone(d.outer.Id), timeOf(d.outer.CreateTime)
	if err != nil {
		return err
	}
	ours := slices.IndexFunc(d.outer.Extensions, func(e *slim.Extension) bool { return e.Key == TicketKey })
	if ours >= 0 {
		err = d.extension(d.outer.Extensions[ours].Value, into)
	} else {
		err = d.foreign(encoded, into)
	}
	if err != nil {
		return err
	}
	return checkTicket(&into.Ticket)
}

func (d *decoder) foreign(encoded []byte, into *entry) error {
	if d.deployment != "" {
		return errors.New("it has no " + TicketKey + " extension")
	}
	var ticket openmatch.Ticket
	err := proto.Unmarshal(encoded, &ticket)
	if err != nil {
		return err
	}
	into.foreign = bytes.Clone(encoded)
	into.Ticket, err = decodeForeign(&ticket, d.playlist)
	return err
}

func (d *decoder) extension(packed *slim.Any, into *entry) error {
	if !strings.HasSuffix(packed.GetTypeUrl(), "/lineup.v1.TicketExtension") {
		return fmt.Errorf("its %s extension is a %q", TicketKey, packed.GetTypeUrl())
	}
	sent := &d.inner
	sent.ResetVT()
	if sent.UnmarshalVTUnsafe(bytes.Clone(packed.Value)) != nil || !isUTF8(into.openMatchID, sent.Id, sent.Deployment) {
		return errUndecodable
	}
	if d.deployment != "" && sent.Deployment != d.deployment {
		return fmt.Errorf("it belongs to deployment %q", sent.Deployment)
	}
	into.epoch, into.deployment = sent.Epoch, sent.Deployment
	into.Ticket = mmf.Ticket{ID: sent.Id, QueuedAt: timeOf(sent.QueuedAt), Players: make([]mmf.Player, len(sent.Players))}
	for i, player := range sent.Players {
		if err := d.player(player, &into.Players[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) player(sent *slim.Player, into *mmf.Player) error {
	ours := slices.IndexFunc(sent.Standings, func(s *slim.Standing) bool { return s.Playlist == d.playlist.ID })
	if ours < 0 {
		return fmt.Errorf("it is not in playlist %q", d.playlist.ID)
	}
	standing := sent.Standings[ours]
	*into = mmf.Player{ID: sent.Id, Rating: standing.Rating, Deviation: standing.Deviation, Attributes: decodeAttributes(sent.Attributes)}
	into.Games, into.Streak, into.Placed, into.Tier = standing.Games, standing.Streak, standing.Placed, standing.Tier
	into.Roles = append(into.Roles, sent.Roles...)
	into.Avoid = append(into.Avoid, sent.Avoid...)
	readable := isUTF8(sent.Id) && isUTF8(sent.Roles...) && isUTF8(sent.Avoid...)
	into.Latency = slices.Grow(into.Latency, len(sent.Latency))
	for _, ping := range sent.Latency {
		into.Latency = append(into.Latency, mmf.Ping{Region: ping.Region, Millis: ping.Millis})
		readable = readable && isUTF8(ping.Region)
	}
	slices.SortFunc(into.Latency, byRegion)
	for _, met := range standing.Opponents {
		into.Opponents = append(into.Opponents, mmf.Opponent{ID: met.Id, MetAt: timeOf(met.MetAt)})
		readable = readable && isUTF8(met.Id)
	}
	if !readable {
		return errUndecodable
	}
	return nil
}

// isUTF8 makes the check that vtprotobuf leaves out. Other text would spoil the proposal that carried it.
func isUTF8(texts ...string) bool {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return false
		}
	}
	return true
}

// timeOf returns the zero time for a field that was not sent.
func timeOf(stamp *slim.Timestamp) time.Time {
	if stamp == nil {
		return time.Time{}
	}
	return time.Unix(stamp.Seconds, int64(stamp.Nanos)).UTC()
}
