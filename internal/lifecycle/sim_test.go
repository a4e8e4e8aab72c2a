package lifecycle_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const retention = 10 * time.Minute

// sim is a store, an Open Match and a director in memory, on a virtual clock. The scripts and the model test drive it.
type sim struct {
	t      *testing.T
	random *rand.Rand
	now    time.Time
	config *playlist.Config

	records map[string]store.Record
	indexes map[string]map[string]float64
	feed    []*lineupv1.FeedEvent
	// logged counts the entries of the other logs that measure a queue.
	logged int
	// committed, unless nil, is called after each step that changed something.
	committed func(store.Txn)

	// handed is the work that a director's own steps have leased to it.
	handed []lifecycle.Effects

	serial  int
	copies  map[string]*poolCopy
	objects map[string]lifecycle.BackfillEffect
}

type poolCopy struct {
	ticket  *record.Ticket
	pending bool
}

func newSim(t *testing.T, seed uint64) *sim {
	t.Helper()
	return &sim{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC),
		records: map[string]store.Record{}, indexes: map[string]map[string]float64{},
		copies: map[string]*poolCopy{}, objects: map[string]lifecycle.BackfillEffect{},
	}
}

func (s *sim) configure(yaml string) {
	config, err := playlist.Parse("config", []byte(yaml))
	if err != nil {
		s.t.Fatal(err)
	}
	s.config = config
}

func (s *sim) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%05d", prefix, s.serial)
}

func (s *sim) newSeed() (seed [32]byte) {
	copy(seed[:], s.newID("seed"))
	return seed
}

func (s *sim) do(step func(*lifecycle.World) error) error { return s.doSeeded(s.newSeed(), step) }

func (s *sim) apply(step func(*lifecycle.World)) {
	_ = s.do(func(w *lifecycle.World) error {
		step(w)
		return nil
	})
}

// doSeeded starts with nothing loaded, as the runner does, so every step is also tried on blank records.
func (s *sim) doSeeded(seed [32]byte, step func(*lifecycle.World) error) error {
	loaded := map[string]bool{}
	for {
		w := lifecycle.NewWorld(lifecycle.Inputs{Now: s.now, Retention: retention, Seed: seed, Config: s.config, Read: func(key string) (store.Record, bool) {
			if !loaded[key] {
				return store.Record{}, false
			}
			return s.records[key], true
		}})
		refused := step(w)
		for _, key := range w.Missing() {
			loaded[key] = true
		}
		if len(w.Missing()) > 0 {
			continue
		}
		txn, err := w.Changes()
		if err := cmp.Or(err, w.Err()); err != nil {
			s.t.Fatal(err)
		}
		if refused == nil {
			s.commit(txn)
		}
		return refused
	}
}

func (s *sim) commit(txn store.Txn) {
	for _, put := range txn.Put {
		s.records[put.Key] = store.Record{Value: put.Value, Version: 1}
	}
	for _, key := range txn.Delete {
		delete(s.records, key)
	}
	for _, change := range txn.Unindex {
		delete(s.indexes[change.Index], change.Member)
	}
	for _, change := range txn.Index {
		if s.indexes[change.Index] == nil {
			s.indexes[change.Index] = map[string]float64{}
		}
		s.indexes[change.Index][change.Member] = change.Score
	}
	for _, entry := range txn.Append {
		if strings.HasPrefix(entry.Log, lifecycle.WaitsLog("")) || strings.HasPrefix(entry.Log, lifecycle.SightingsLog("")) {
			s.logged++
		}
		if entry.Log == lifecycle.FeedLog {
			s.feed = append(s.feed, decode[lineupv1.FeedEvent](s, entry.Value))
		}
	}
	if s.committed != nil && len(txn.Put)+len(txn.Delete) > 0 {
		s.committed(txn)
	}
}

func decode[R any, M interface {
	*R
	proto.Message
}](s *sim, encoded []byte) M {
	value := M(new(R))
	if err := proto.Unmarshal(encoded, value); err != nil {
		s.t.Fatal(err)
	}
	return value
}

func (s *sim) ticket(id string) *record.Ticket {
	return decode[record.Ticket](s, s.records[lifecycle.TicketKey(id)].Value)
}

func (s *sim) match(id string) *record.Match {
	return decode[record.Match](s, s.records[lifecycle.MatchKey(id)].Value)
}

func (s *sim) player(id string) *record.Player {
	return decode[record.Player](s, s.records["p/"+id].Value)
}

func (s *sim) beat(starting bool) { s.apply(func(w *lifecycle.World) { w.Heartbeat(starting) }) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// lease takes the keys that are due, as the store does.
func (s *sim) lease() []string {
	due := s.indexes[lifecycle.DueIndex]
	keys := slices.DeleteFunc(sortedKeys(due), func(key string) bool { return due[key] > float64(s.now.UnixMicro()) })
	for _, key := range keys {
		due[key] = float64(s.now.Add(lifecycle.LeaseTime).UnixMicro())
	}
	return keys
}

// effect is one call to the outside. It returns the step that records it as done.
type effect func() func(*lifecycle.World)

// takeOn returns the work that is due, and the work that has been handed over.
func (s *sim) takeOn() []lifecycle.Effects {
	all := s.handed
	s.handed = nil
	for _, key := range s.lease() {
		var effects lifecycle.Effects
		s.apply(func(w *lifecycle.World) { effects = w.Reconcile(key) })
		all = append(all, effects)
	}
	return all
}

// effectsOf returns what to carry out, apart from the attempt at an allocation.
func (s *sim) effectsOf(due lifecycle.Effects) ([]effect, *lifecycle.Attempt) {
	var effects []effect
	if t := due.Ticket; due.MakeCopy {
		effects = append(effects, func() func(*lifecycle.World) {
			id := s.newID("copy")
			s.copies[id] = &poolCopy{ticket: t}
			return func(w *lifecycle.World) { w.CopyMade(t.Id, t.Epoch, id) }
		})
	}
	if ids := due.DeleteCopies; len(ids) > 0 {
		effects = append(effects, func() func(*lifecycle.World) {
			s.removeCopies(ids)
			return func(w *lifecycle.World) { w.CopiesDeleted(due.Ticket.Id, ids) }
		})
	}
	if ids := due.AssignCopies; len(ids) > 0 {
		effects = append(effects, func() func(*lifecycle.World) {
			s.removeCopies(ids)
			return func(*lifecycle.World) {}
		})
	}
	for _, given := range due.Releases {
		effects = append(effects, func() func(*lifecycle.World) {
			s.apply(func(w *lifecycle.World) { w.Unbook(given.Key) })
			return func(w *lifecycle.World) { w.Released(due.Match.Id, given, false) }
		})
	}
	if due.BackfillObject != nil {
		effects = append(effects, s.publishBackfill(*due.BackfillObject))
	}
	return effects, due.Attempt
}

func (s *sim) removeCopies(ids []string) {
	for _, id := range ids {
		delete(s.copies, id)
	}
}

func (s *sim) publishBackfill(effect lifecycle.BackfillEffect) effect {
	return func() func(*lifecycle.World) {
		id := effect.ID
		if _, exists := s.objects[id]; effect.Open == nil {
			delete(s.objects, id)
			id = ""
		} else {
			if !exists {
				id = s.newID("backfill")
			}
			s.objects[id] = effect
		}
		return func(w *lifecycle.World) { w.BackfillPublished(effect, id) }
	}
}

// allocate books one of the config's static servers that is in the match's region, or in none.
func (s *sim) allocate(attempt lifecycle.Attempt) effect {
	return func() func(*lifecycle.World) {
		m := attempt.Match
		spec := s.config.AllocatorOf(m.Playlist)
		if spec.Type != playlist.StaticAllocator {
			return s.allocated(attempt, "")
		}
		request := lifecycle.BookingRequest{Key: attempt.Key, MatchID: m.Id, Lapse: s.now.Add(24 * time.Hour)}
		request.Servers = slices.DeleteFunc(slices.Clone(spec.Servers), func(server playlist.StaticServer) bool {
			return server.Region != "" && server.Region != attempt.Region
		})
		if len(request.Servers) == 0 {
			return func(w *lifecycle.World) { w.NotAllocated(attempt, lifecycle.Final) }
		}
		var address string
		s.apply(func(w *lifecycle.World) { address = w.Book(request).Address })
		if address == "" {
			return func(w *lifecycle.World) { w.NotAllocated(attempt, lifecycle.NoneFree) }
		}
		return s.allocated(attempt, address)
	}
}

func (s *sim) allocated(attempt lifecycle.Attempt, address string) func(*lifecycle.World) {
	return func(w *lifecycle.World) {
		if next := w.Allocated(attempt, &record.Server{Id: address, Connection: address}); len(w.Missing()) == 0 {
			s.handed = append(s.handed, next)
		}
	}
}

// fetch runs widening over the pool. Its proposals' copies become pending.
func (s *sim) fetch(p *playlist.Playlist) []lifecycle.Proposal {
	pass := mmf.Pass{Playlist: p, Now: s.now}
	copies, openings := map[string]lifecycle.Copy{}, map[string]*lifecycle.Opening{}
	for _, id := range slices.Backward(sortedKeys(s.copies)) {
		c := s.copies[id]
		if queue := lifecycle.QueueOf(c.ticket, p.ID); queue != nil && lifecycle.InPool(c.ticket, queue) && !c.pending && copies[c.ticket.Id].ID == "" {
			copies[c.ticket.Id] = lifecycle.Copy{ID: id, TicketID: c.ticket.Id, Epoch: c.ticket.Epoch}
			pass.Tickets = append(pass.Tickets, lifecycle.View(c.ticket, queue))
		}
	}
	for _, id := range slices.Backward(sortedKeys(s.objects)) {
		if object := s.objects[id]; object.Playlist == p.ID && openings[object.MatchID] == nil {
			openings[object.MatchID] = &lifecycle.Opening{MatchID: object.MatchID, BackfillObjectID: id, Revision: object.Revision}
			pass.Open = append(pass.Open, object.Open)
		}
	}
	found, err := widening.New().Match(context.Background(), pass)
	if err != nil {
		s.t.Fatal(err)
	}
	proposals := make([]lifecycle.Proposal, len(found))
	for i, match := range found {
		proposal := lifecycle.Proposal{Playlist: p, Allocator: s.config.AllocatorOf(p.ID), Region: match.Region}
		if match.Joins != nil {
			proposal.Joins = openings[match.Joins.ID]
		}
		for _, side := range match.Sides {
			proposed := lifecycle.ProposedSide{Name: side.Name, Bots: side.Bots}
			for _, t := range side.Tickets {
				proposed.TicketIDs, proposal.Copies = append(proposed.TicketIDs, t.ID), append(proposal.Copies, copies[t.ID])
				s.copies[copies[t.ID].ID].pending = true
			}
			proposal.Sides = append(proposal.Sides, proposed)
		}
		proposals[i] = proposal
	}
	return proposals
}

func (s *sim) claim(proposal lifecycle.Proposal) (verdict lifecycle.Verdict) {
	s.apply(func(w *lifecycle.World) { verdict = w.Claim(proposal) })
	s.removeCopies(verdict.Delete)
	for _, id := range verdict.Release {
		if c := s.copies[id]; c != nil {
			c.pending = false
		}
	}
	delete(s.objects, verdict.SpareBackfillObject)
	s.handed = append(s.handed, verdict.Next)
	return verdict
}

// work does all that is due, with no faults. Attempts at an allocation go to the given function.
func (s *sim) work(attempted func(lifecycle.Attempt)) {
	for round := 0; ; round++ {
		due := s.takeOn()
		if len(due) == 0 && !s.sweep(attempted) {
			return
		}
		if round > 20 {
			s.t.Fatalf("%v is still due: the work is going round in circles", due)
		}
		for _, one := range due {
			effects, attempt := s.effectsOf(one)
			for _, effect := range effects {
				s.apply(effect())
			}
			if attempt != nil {
				attempted(*attempt)
			}
		}
	}
}

func (s *sim) lines() (lines []lifecycle.Line) {
	for _, line := range decode[record.Lines](s, s.records[lifecycle.LinesTopic].Value).Lines {
		index := s.indexes[lifecycle.Line{Line: line}.ID().Index()]
		var entries []store.Entry
		for _, member := range sortedKeys(index) {
			entries = append(entries, store.Entry{Member: member, Score: index[member]})
		}
		slices.SortStableFunc(entries, func(a, b store.Entry) int { return cmp.Compare(a.Score, b.Score) })
		read, err := lifecycle.ReadLine(line, entries)
		if err != nil {
			s.t.Fatal(err)
		}
		lines = append(lines, read)
	}
	return lines
}

// sweep gives the matches in line their turns, and closes the lines that are empty. It reports whether any match left one.
func (s *sim) sweep(attempted func(lifecycle.Attempt)) (moved bool) {
	lines, refused := s.lines(), map[lifecycle.Ask]bool{}
	for _, turn := range lifecycle.Turns(lines, s.now) {
		for _, ask := range turn.Asks {
			var attempt *lifecycle.Attempt
			if !refused[ask] {
				s.apply(func(w *lifecycle.World) { attempt = w.Probe(turn.MatchID, ask.Region) })
			}
			if attempt != nil {
				attempted(*attempt)
				refused[ask] = s.match(turn.MatchID).Place != nil
			}
		}
		moved = moved || s.match(turn.MatchID).Place == nil
	}
	for _, line := range lines {
		if len(line.Places) == 0 {
			s.apply(func(w *lifecycle.World) { w.EaseLine(line) })
		}
	}
	return moved
}

func (s *sim) allocateAtOnce(attempt lifecycle.Attempt) { s.apply(s.allocate(attempt)()) }

func (s *sim) search(ticketID string, players []*lineupv1.Player, playlists []string) lifecycle.Search {
	search := lifecycle.Search{TicketID: ticketID, Players: players, Unwatched: true}
	for _, id := range playlists {
		ratings := slices.Repeat([]lifecycle.Rating{{Value: 1500, Deviation: 100}}, len(players))
		search.Entries = append(search.Entries, lifecycle.Entry{Playlist: s.config.Playlist(id), Ratings: ratings})
	}
	return search
}

// refusable adapts a step that also returns its record.
func refusable[R any](step func(*lifecycle.World) (R, error)) func(*lifecycle.World) error {
	return func(w *lifecycle.World) error {
		_, err := step(w)
		return err
	}
}

func tokenOf(w *lifecycle.World, matchID, playerID string) string {
	return lifecycle.SeatOf(w.Match(matchID), playerID).GetJoinToken()
}
