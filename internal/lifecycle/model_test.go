package lifecycle_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

var modelSeeds = flag.Int("model-seeds", 16, "how many seeded runs TestModel makes")

const modelConfig = `
playlists:
  - {id: duel, teams: {count: 2, size: 1}, no_rematch: 1m, timeout: 5m}
  - {id: quick, teams: {count: 2, size: 2}, accept: {timeout: 0s}, server: {reservation: 20s, reconnect: 10s}}
  - id: refilled
    teams: {count: 2, size: 3, min_size: 1}
    short_handed: {mode: partial, after: 0s}
    backfill: auto
    server: {reconnect: 10s, silent_after: 1m}
  - id: hosted
    teams: {count: 3, size: 2, min_size: 1, min_count: 2}
    short_handed: {mode: bots, after: 0s, max_imbalance: 1}
    backfill: auto
    allocator: {type: listen}
allocator:
  type: static
  servers: [{address: "eu:1", region: eu, capacity: 2}, {address: "us:1", region: us}]
`

// ruledConfig is for every fourth run. Its joiners can break a rule by leaving one another.
// In level only the rule set notices that, since one side cannot be out of balance.
const ruledConfig = `
playlists:
  - id: level
    backfill: auto
    ruleset:
      version: v1.0
      playerAttributes: [{name: level, type: number}]
      teams: [{name: all, minPlayers: 1, maxPlayers: 9}]
      rules: [{name: Mean, type: distanceRule, measurements: ["avg(teams[all].players.playerAttributes[level])"], referenceValue: 0, maxDistance: 1}]
  - id: even
    backfill: auto
    roles: {tank: 1, damage: 2}
    ruleset:
      version: v1.0
      teams: [{name: red, minPlayers: 1, maxPlayers: 3}, {name: blue, minPlayers: 1, maxPlayers: 3}]
      rules: [{name: Even, type: comparisonRule, measurements: ["count(teams[*].players)"], operation: "="}]
`

// TestModel drives the life cycle at random, as players, servers and directors that die at any line,
// and has an observer check the design's promises after every commit.
func TestModel(t *testing.T) {
	if testing.Short() {
		t.Skip("needs all its seeds to reach every step")
	}
	seen := map[string]bool{}
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{sim: newSim(t, uint64(seed))}
			config := modelConfig
			if seed%4 == 3 {
				config = ruledConfig
			}
			m.configure(config)
			m.observer = newObserver(m.sim, seen)
			m.beat(true)
			for range 700 {
				m.act()
			}
			m.recover()
			m.repeatResults()
			m.drain()
		})
	}
	// A model that never gets this far would check nothing.
	for _, reached := range []string{
		"REQUEUED PLAYER_SILENT", "REQUEUED NO_SERVER", "ALLOCATING NO_SERVER", "ALLOCATING PLAYER_ACCEPTED", "REQUEUED SEAT_GONE", "MATCH_FOUND DEADLINE_EXTENDED", "CANCELLED PARTY_CHANGED",
		"CANCELLED UNWATCHED", "SEARCHING START_ABORTED", "PLAYERS_ADDED BACKFILLED", "PLAYERS_LEFT NO_SHOW", "HOST_READY SERVER_READY",
		"BACKFILL SERVER_SILENT", "ENDED RESULT_REPORTED", "joiners in even", "joiners in level", "a ticket with no open region",
		"a private ticket that is ASSIGNED", "a private ticket that is CANCELLED", "MATCH_FOUND PRIVATE_MATCH", "a repeat from the archive",
	} {
		if !seen[reached] {
			t.Errorf("no run reached %s", reached)
		}
	}
}

type model struct {
	*sim
	observer *observer
	// A director's work in flight: proposals to claim, effects to carry out, and steps that record those as done.
	fetched []lifecycle.Proposal
	effects []effect
	notes   []func(*lifecycle.World)
}

func pick[T any](m *model, items []T) (item T) {
	if len(items) == 0 {
		return item
	}
	return items[m.random.IntN(len(items))]
}

func take[T any](m *model, items *[]T, use func(T)) {
	if len(*items) > 0 {
		at := m.random.IntN(len(*items))
		item := (*items)[at]
		*items = slices.Delete(*items, at, at+1)
		use(item)
	}
}

func (m *model) oneIn(n int) bool { return m.random.IntN(n) == 0 }

func (m *model) anyPlayer() string { return string(rune('A' + m.random.IntN(14))) }

func (m *model) details(id string) *lineupv1.Player {
	latency := pick(m, []map[string]float64{{"eu": 20}, {"eu": 30, "us": 90}, {"eu": 70, "us": 10}})
	roles := [][]string{nil, {"tank"}, {"damage"}, {"tank", "damage"}}[id[0]%4]
	attributes := map[string]*structpb.Value{"level": structpb.NewNumberValue(levelOf(id))}
	return &lineupv1.Player{Id: id, Latency: latency, Roles: roles, Attributes: attributes, CanHost: m.oneIn(2)}
}

// levelOf is so far from the mean that players keep it only in pairs.
func levelOf(id string) float64 { return float64(id[0]%2)*200 - 100 }

// ratingOf differs enough between players that every change of seats shows in a match's quality.
func ratingOf(id string) float64 { return 1500 + 3*float64(id[0]-'A') }

// call runs a caller's step, whose culprits alone may be penalised. Now and then its reply is lost and it runs again.
func (m *model) call(step func(*lifecycle.World) error, culprits ...string) {
	m.observer.culprits = culprits
	seed := m.newSeed()
	_ = m.doSeeded(seed, step)
	m.observer.culprits = nil
	if m.oneIn(10) {
		_ = m.doSeeded(seed, step)
	}
}

func (m *model) act() {
	switch n := m.random.IntN(100); {
	case n < 2:
		pick(m, []func(){m.startPrivately, m.startPrivately, m.useJoinCode, m.repeatResults})()
	case n < 14:
		m.queue()
	case n < 36:
		m.answer()
	case n < 44:
		m.changeParty()
	case n < 56:
		m.serve()
	case n < 88:
		m.direct()
	case n < 97:
		m.passTime(time.Duration(1+m.random.IntN(16))*lifecycle.HeartbeatInterval, true)
	default:
		m.fail()
	}
}

func (m *model) queue() {
	leader := m.anyPlayer()
	players := []*lineupv1.Player{m.details(leader)}
	if mate := m.anyPlayer(); mate != leader && m.oneIn(4) {
		players = append(players, m.details(mate))
	}
	party := m.observer.parties[m.player(leader).PartyId]
	if party != nil {
		players = party.Members
	}
	var playlists []string
	for _, p := range m.config.Playlists {
		if len(players) <= p.Party.MaxSize && m.oneIn(3) {
			playlists = append(playlists, p.ID)
		}
	}
	if len(playlists) > 0 {
		search := m.search(m.newID("ticket"), players, playlists)
		for _, entry := range search.Entries {
			for i, player := range players {
				entry.Ratings[i].Value = ratingOf(player.Id)
			}
		}
		search.PartyID, search.Unwatched = party.GetId(), m.oneIn(2)
		m.call(refusable(func(w *lifecycle.World) (*record.Ticket, error) { return w.Queue(search) }))
	}
}

// answer has the players of one match that is not under way answer, mostly by accepting.
func (m *model) answer() {
	who := m.anyPlayer()
	t := m.ticket(m.player(who).TicketId)
	switch {
	case m.oneIn(12):
		m.call(refusable(func(w *lifecycle.World) (*record.Ticket, error) { return w.Cancel(t.Id, who) }), who)
	case m.oneIn(20):
		m.call(refusable(func(w *lifecycle.World) (*record.Match, error) { return w.Decline(t.MatchId, who) }), who)
	default:
		for _, seat := range m.match(t.MatchId).Seats {
			if !m.oneIn(5) {
				m.call(refusable(func(w *lifecycle.World) (*record.Match, error) { return w.Accept(t.MatchId, seat.PlayerId) }))
			}
		}
		if host := m.match(t.MatchId).Hosting.GetPlayerId(); host != "" {
			m.call(refusable(func(w *lifecycle.World) (*record.Match, error) { return w.ReportHost(t.MatchId, host, host) }))
		}
	}
}

func (m *model) changeParty() {
	who, other := m.details(m.anyPlayer()), m.details(m.anyPlayer())
	party, match := m.player(who.Id).PartyId, m.player(who.Id).MatchId
	invite := func(w *lifecycle.World) (*record.Party, error) {
		if _, err := w.Invite(party, who.Id, other.Id); err != nil {
			return nil, err
		}
		return w.JoinParty(party, other)
	}
	leave := func(w *lifecycle.World) (*record.Party, error) { return w.LeaveParty(party, who.Id) }
	m.call(refusable(pick(m, []func(*lifecycle.World) (*record.Party, error){
		invite, invite, leave, leave,
		func(w *lifecycle.World) (*record.Party, error) { return w.CreateParty(who) },
		func(w *lifecycle.World) (*record.Party, error) { return w.Invite(party, who.Id, other.Id) },
		func(w *lifecycle.World) (*record.Party, error) { return w.Kick(party, who.Id, other.Id) },
		func(w *lifecycle.World) (*record.Party, error) { return w.HandOver(party, who.Id, other.Id) },
		func(w *lifecycle.World) (*record.Party, error) { return w.StayAsParty(match, who) },
	})), who.Id)
	if m.oneIn(3) {
		m.apply(func(w *lifecycle.World) { w.LiftCooldown(other.Id) })
	}
}

func (m *model) serve() {
	who := m.anyPlayer()
	match := m.match(m.player(who).MatchId)
	if match.Id == "" {
		return
	}
	id, side, host, final := match.Id, pick(m, match.Sides).Name, match.Hosting.GetPlayerId(), m.oneIn(2)
	join := func(w *lifecycle.World) (*record.Match, error) { return w.Join(id, who, tokenOf(w, id, who)) }
	leave := func(w *lifecycle.World) (*record.Match, error) { return w.Leave(id, who, final) }
	report := func(w *lifecycle.World) (*record.Match, error) { return w.ReportHost(id, host, host) }
	if m.oneIn(12) {
		m.call(refusable(func(w *lifecycle.World) (*record.Match, error) { return w.Abort(id, []string{who}) }), who)
		return
	}
	m.call(refusable(pick(m, []func(*lifecycle.World) (*record.Match, error){
		join, join, leave, leave, report, report,
		func(w *lifecycle.World) (*record.Match, error) { return w.Quit(id, who) },
		func(w *lifecycle.World) (*record.Match, error) { return w.CancelBackfill(id) },
		func(w *lifecycle.World) (*record.Match, error) { return w.End(id, lineupv1.Reason_END_REPORTED) },
		func(w *lifecycle.World) (*record.Match, error) {
			return w.StartBackfill(id, "", lineupv1.Backfill_MAX_POSSIBLE, nil)
		},
		func(w *lifecycle.World) (*record.Match, error) {
			return w.StartBackfill(id, "", lineupv1.Backfill_CUSTOM, map[string]uint32{side: 1})
		},
	})))
	if m.oneIn(12) {
		m.fileResult(m.match(id), who)
	}
}

// fileResult names everybody who was sent, and marks one as a leaver. Only they may pay for it.
func (m *model) fileResult(match *record.Match, leaver string) {
	result := &lineupv1.RateResultRequest{Playlist: match.Playlist, MatchId: match.Id}
	for _, side := range match.Sides {
		own := &lineupv1.ResultSide{Place: 1 + m.random.Int32N(2)}
		for _, seat := range match.Seats {
			if seat.Side == side.Name && (lifecycle.Occupied(seat) || lifecycle.Vacated(seat)) {
				own.Players = append(own.Players, &lineupv1.ResultPlayer{Id: seat.PlayerId, Leaver: seat.PlayerId == leaver})
			}
		}
		if len(own.Players) > 0 {
			result.Sides = append(result.Sides, own)
		}
	}
	if _, err := lifecycle.CheckResult(match, result); lifecycle.WrongPlayers.Matches(err) {
		m.t.Fatalf("the match's own sides were refused: %v", err)
	}
	m.call(func(w *lifecycle.World) error {
		filing, err := w.File(w.Match(match.Id), result)
		if err == nil {
			w.Rated(filing, &lineupv1.RateResultResponse{Playlist: match.Playlist, MatchId: match.Id, Rated: true})
		}
		return err
	}, leaver)
}

// direct moves some of the directors' work one stage on, in any order.
func (m *model) direct() {
	for _, due := range m.takeOn() {
		effects, attempt := m.effectsOf(due)
		if attempt != nil && m.oneIn(8) {
			failure := pick(m, []lifecycle.Failure{lifecycle.TryAgain, lifecycle.Final})
			m.notes = append(m.notes, func(w *lifecycle.World) { w.NotAllocated(*attempt, failure) })
		} else if attempt != nil {
			effects = append(effects, m.allocate(*attempt))
		}
		m.effects = append(m.effects, effects...)
	}
	if m.oneIn(2) {
		m.sweep(func(attempt lifecycle.Attempt) { m.effects = append(m.effects, m.allocate(attempt)) })
	}
	if m.oneIn(2) {
		m.fetched = append(m.fetched, m.garble(m.fetch(pick(m, m.config.Playlists)))...)
	}
	for range m.random.IntN(10) {
		take(m, &m.fetched, func(proposal lifecycle.Proposal) { m.claim(proposal) })
		take(m, &m.effects, func(e effect) { m.notes = append(m.notes, e()) })
		take(m, &m.notes, func(note func(*lifecycle.World)) {
			m.call(func(w *lifecycle.World) error { note(w); return nil })
		})
	}
	if m.oneIn(10) {
		m.reconcile()
	}
}

// garble adds what a broken function or evaluator might send: a proposal twice, a ticket short, or no sides.
func (m *model) garble(proposals []lifecycle.Proposal) []lifecycle.Proposal {
	if len(proposals) == 0 || !m.oneIn(4) {
		return proposals
	}
	extra := pick(m, proposals)
	if m.oneIn(2) {
		extra.Sides, extra.Copies = nil, extra.Copies[m.random.IntN(2):]
	}
	return append(proposals, extra)
}

func (m *model) fail() {
	switch m.random.IntN(5) {
	case 4: // An operator steps in, and soon thinks better of it.
		victim, reason := m.player(m.anyPlayer()).TicketId, pick(m, []string{"", "", "maintenance"})
		region := pick(m, []string{"eu", "us"})
		m.apply(func(w *lifecycle.World) {
			w.Dismiss(victim, "maintenance")
			_, _ = w.Drain(region, reason)
		})
	case 0: // A director dies.
		m.handed, m.fetched, m.effects, m.notes = nil, nil, nil, nil
	case 1: // Open Match restarts, empty.
		clear(m.copies)
		clear(m.objects)
	case 2: // Its pending timeout passes.
		for _, c := range m.copies {
			c.pending = false
		}
	default: // The frontends are down, or the clock jumps.
		m.passTime(time.Duration(1+m.random.IntN(120))*lifecycle.HeartbeatInterval, false)
	}
}

func (m *model) passTime(d time.Duration, frontendUp bool) {
	if !frontendUp {
		m.observer.outages = append(m.observer.outages, [2]int64{m.now.UnixMicro(), m.now.Add(d).UnixMicro()})
	}
	for end := m.now.Add(d); m.now.Before(end); {
		m.now = m.now.Add(lifecycle.HeartbeatInterval)
		if frontendUp {
			m.beat(false)
		} else if m.oneIn(10) {
			m.direct()
		}
	}
	m.beat(!frontendUp)
}

// reconcile is hasty on purpose: mending what was only in flight must be safe too.
func (m *model) reconcile() {
	own := map[string]bool{}
	for _, entry := range sortedKeys(m.indexes[lifecycle.CopyIndex]) {
		ticket, id := lifecycle.ParseEntry(entry)
		if own[id] = true; m.copies[id] == nil || m.copies[id].pending {
			m.apply(func(w *lifecycle.World) { w.CopyLost(ticket, id) })
		}
	}
	for _, entry := range sortedKeys(m.indexes[lifecycle.BackfillObjectIndex]) {
		match, id := lifecycle.ParseEntry(entry)
		if own[id] = true; m.objects[id].MatchID == "" {
			m.apply(func(w *lifecycle.World) { w.BackfillLost(match, id) })
		}
	}
	for _, id := range slices.Concat(sortedKeys(m.copies), sortedKeys(m.objects)) {
		if !own[id] {
			delete(m.copies, id)
			delete(m.objects, id)
		}
	}
}

// calm lets time pass with one healthy director that fetches nothing.
func (m *model) calm(d, stride time.Duration) {
	for end := m.now.Add(d); m.now.Before(end); m.now = m.now.Add(stride) {
		m.beat(false)
		m.reconcile()
		m.work(m.allocateAtOnce)
	}
}

// recover checks the sixth promise: after a last crash, a new director finishes whatever was left half done.
func (m *model) recover() {
	m.handed, m.fetched, m.effects, m.notes = nil, nil, nil, nil
	// Reopening must bring back the tickets that a drain took out of the pool.
	for _, region := range []string{"eu", "us"} {
		m.apply(func(w *lifecycle.World) { _, _ = w.Drain(region, "") })
	}
	for _, id := range sortedKeys(m.observer.tickets) {
		m.apply(func(w *lifecycle.World) { w.ApplyControls(w.Ticket(id)) })
	}
	m.calm(4*time.Minute, time.Second)
	for _, t := range m.observer.tickets {
		inLine := t.State == lineupv1.Ticket_ALLOCATING && m.match(t.MatchId).Place != nil
		if lifecycle.Live(t) && !inLine && (t.State != lineupv1.Ticket_SEARCHING || m.copies[t.CopyId] == nil || m.copies[t.CopyId].pending) {
			m.t.Errorf("a ticket is neither done, nor in the pool, nor in line: %v", t)
		}
	}
	for _, match := range m.observer.matches {
		if _, shown := m.objects[match.BackfillObject.GetId()]; shown != (lifecycle.OpenMatch(match) != nil) {
			m.t.Errorf("a match's backfill object does not match its seats: %v", match)
		}
	}
}

// drain checks that nothing leaks: once everybody has gone, only the heartbeat, the controls and the static servers are left.
func (m *model) drain() {
	for _, id := range sortedKeys(m.observer.tickets) {
		m.call(refusable(func(w *lifecycle.World) (*record.Ticket, error) { return w.Cancel(id, "") }))
	}
	m.calm(5*time.Hour, retention)
	for key, stored := range m.records {
		if strings.HasPrefix(key, lifecycle.HostKey("")) {
			if host := decode[record.Host](m.sim, stored.Value); host.Booked != 0 {
				m.t.Errorf("server %q is lost: it has %d bookings", key, host.Booked)
			}
		} else if key != "pulse" && key != "controls" {
			m.t.Errorf("record %q is left", key)
		}
	}
	for index, entries := range m.indexes {
		if len(entries) > 0 {
			m.t.Errorf("index %q still has %v", index, entries)
		}
	}
}
