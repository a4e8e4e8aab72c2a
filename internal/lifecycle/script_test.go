package lifecycle_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/store"
)

// TestScripts plays the files in testdata. Each has commands, and after "----" every event that they caused.
// Capital letters are players, A+B is a party or its ticket, and m1 is the first match.
// `go test -run TestScripts -rewrite` writes the outcomes anew, to be read before they are committed.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var s *script
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "config" {
				s = newScript(t, d.Input)
				return ""
			}
			s.t = t
			if d.Cmd == "reload" {
				s.configure(d.Input)
				return ""
			}
			for line := range strings.Lines(d.Input) {
				s.play(strings.Fields(line))
			}
			return s.flush()
		})
	})
}

type script struct {
	*sim
	began time.Time
	// tickets has each player's newest ticket, and names what the output calls a ticket or a match.
	tickets, names map[string]string
	matches        []string
	// slow keeps attempts at an allocation in attempts, and fetched has proposals that are not yet claimed.
	slow     bool
	attempts []lifecycle.Attempt
	fetched  []lifecycle.Proposal
	report   report
}

func newScript(t *testing.T, config string) *script {
	t.Helper()
	s := &script{sim: newSim(t, 1), tickets: map[string]string{}, names: map[string]string{}}
	s.began, s.committed = s.now, func(txn store.Txn) { s.notice(txn) }
	s.configure(config)
	s.beat(true)
	return s
}

// command is a line's words, and its key=value options.
type command struct {
	words   []string
	options map[string]string
}

func (s *script) play(fields []string) {
	c := command{options: map[string]string{}}
	for _, field := range fields[1:] {
		if key, value, isOption := strings.Cut(field, "="); isOption {
			c.options[key] = value
		} else {
			c.words = append(c.words, field)
		}
	}
	if forEach := s.playerCommands(c)[fields[0]]; forEach != nil {
		for _, word := range c.words {
			s.try(forEach(word))
		}
	} else if run := s.otherCommands(c)[fields[0]]; run != nil {
		run()
	} else if run := s.privateCommands(c)[fields[0]]; run != nil {
		run()
	} else {
		s.t.Fatalf("no command %q", fields[0])
	}
	s.work(s.attempted)
}

type step = func(*lifecycle.World) error

func (s *script) try(step step) {
	if refused := apierror.From(s.do(step)); refused != nil {
		s.say("refused: %s", refused.Reason)
	}
}

func (s *script) attempted(attempt lifecycle.Attempt) {
	if s.slow {
		s.attempts = append(s.attempts, attempt)
	} else {
		s.allocateAtOnce(attempt)
	}
}

// matchID is the match that the option match= names, or else the newest.
func (s *script) matchID(c command) string {
	n, _ := strconv.Atoi(strings.TrimPrefix(c.options["match"], "m"))
	return s.matches[cmp.Or(n, len(s.matches))-1]
}

func (s *script) playerCommands(c command) map[string]func(who string) step {
	inMatch := func(act func(w *lifecycle.World, matchID, who string) (*record.Match, error)) func(string) step {
		return func(who string) step {
			return refusable(func(w *lifecycle.World) (*record.Match, error) { return act(w, s.matchID(c), who) })
		}
	}
	// by= names the member who acts, and so the party.
	inParty := func(act func(w *lifecycle.World, partyID, by, who string) (*record.Party, error)) func(string) step {
		return func(who string) step {
			by := cmp.Or(c.options["by"], who)
			return refusable(func(w *lifecycle.World) (*record.Party, error) { return act(w, s.player(by).PartyId, by, who) })
		}
	}
	return map[string]func(string) step{
		"queue": func(who string) step { return s.queue(who, c) },
		"cancel": func(who string) step {
			by := who
			if c.options["by"] == "backend" {
				by = ""
			}
			return refusable(func(w *lifecycle.World) (*record.Ticket, error) { return w.Cancel(s.tickets[who], by) })
		},
		"poll": func(who string) step {
			return func(w *lifecycle.World) error { w.Watched(w.Ticket(s.tickets[who])); return nil }
		},
		"dismiss": func(who string) step {
			return func(w *lifecycle.World) error { w.Dismiss(s.tickets[who], "because"); return nil }
		},
		"lift":    func(who string) step { return func(w *lifecycle.World) error { w.LiftCooldown(who); return nil } },
		"accept":  inMatch((*lifecycle.World).Accept),
		"decline": inMatch((*lifecycle.World).Decline),
		"quit":    inMatch((*lifecycle.World).Quit),
		"join": inMatch(func(w *lifecycle.World, m, who string) (*record.Match, error) {
			return w.Join(m, who, tokenOf(w, m, who))
		}),
		"leave": inMatch(func(w *lifecycle.World, m, who string) (*record.Match, error) {
			return w.Leave(m, who, c.options["final"] != "")
		}),
		"host": inMatch(func(w *lifecycle.World, m, who string) (*record.Match, error) { return w.ReportHost(m, who, "at-"+who) }),
		"party": func(who string) step {
			return refusable(func(w *lifecycle.World) (*record.Party, error) { return w.CreateParty(&lineupv1.Player{Id: who}) })
		},
		"stay": func(who string) step {
			return refusable(func(w *lifecycle.World) (*record.Party, error) {
				return w.StayAsParty(s.matchID(c), &lineupv1.Player{Id: who})
			})
		},
		"invite":    inParty((*lifecycle.World).Invite),
		"kick":      inParty((*lifecycle.World).Kick),
		"hand-over": inParty((*lifecycle.World).HandOver),
		"enter": inParty(func(w *lifecycle.World, party, _, who string) (*record.Party, error) {
			return w.JoinParty(party, &lineupv1.Player{Id: who})
		}),
		"exit": inParty(func(w *lifecycle.World, party, _, who string) (*record.Party, error) { return w.LeaveParty(party, who) }),
	}
}

// queue takes in=PLAYLISTS, watched=yes, party=yes, host=yes, veto=MAPS, roles=ROLES, level=NUMBER, rating=NUMBER,
// and a latency such as eu=30. One such as A.us=60 is for that member alone.
func (s *script) queue(who string, c command) step {
	s.now = s.now.Add(time.Microsecond)
	var players []*lineupv1.Player
	for id := range strings.SplitSeq(who, "+") {
		player := &lineupv1.Player{Id: id, Latency: map[string]float64{}, CanHost: c.options["host"] != ""}
		player.MapVetoes = strings.Split(c.options["veto"], ",")
		player.Roles = strings.FieldsFunc(c.options["roles"], func(r rune) bool { return r == ',' })
		if level, err := strconv.ParseFloat(c.options["level"], 64); err == nil {
			player.Attributes = map[string]*structpb.Value{"level": structpb.NewNumberValue(level)}
		}
		for _, region := range []string{"asia", "eu", "us"} {
			if millis, err := strconv.ParseFloat(cmp.Or(c.options[id+"."+region], c.options[region]), 64); err == nil {
				player.Latency[region] = millis
			}
		}
		players = append(players, player)
	}
	search := s.search(s.newID("ticket"), players, strings.Split(cmp.Or(c.options["in"], s.config.Playlists[0].ID), ","))
	if rating, err := strconv.ParseFloat(c.options["rating"], 64); err == nil {
		for _, entry := range search.Entries {
			for i := range entry.Ratings {
				entry.Ratings[i].Value = rating
			}
		}
	}
	search.Unwatched = c.options["watched"] == ""
	if c.options["party"] != "" {
		search.By, search.PartyID = players[0].Id, s.player(players[0].Id).PartyId
	}
	return refusable(func(w *lifecycle.World) (*record.Ticket, error) { return w.Queue(search) })
}

func (s *script) otherCommands(c command) map[string]func() {
	onMatch := func(act func(w *lifecycle.World, matchID string) (*record.Match, error)) func() {
		return func() {
			s.try(refusable(func(w *lifecycle.World) (*record.Match, error) { return act(w, s.matchID(c)) }))
		}
	}
	return map[string]func(){
		"fetch":   s.fetchAll,
		"claim":   s.claimAll,
		"pass":    func() { s.fetchAll(); s.claimAll() },
		"propose": func() { s.propose(c) },
		"wait":    func() { s.wait(s.duration(c), true) },
		// No frontend runs, but the directors do.
		"outage": func() { s.wait(s.duration(c), false); s.beat(true) },
		"slow":   func() { s.slow = true },
		"allocated": func() {
			for _, attempt := range s.attempts {
				s.allocateAtOnce(attempt)
			}
			s.slow, s.attempts = false, nil
		},
		"pause": func() { s.control(c, (*lifecycle.World).Pause) },
		"drain": func() { s.control(c, (*lifecycle.World).Drain) },
		"spread": func() {
			for _, id := range sortedKeys(s.tickets) {
				s.apply(func(w *lifecycle.World) { w.ApplyControls(w.Ticket(s.tickets[id])) })
			}
		},
		"remove": func() {
			for _, entry := range sortedKeys(s.indexes[lifecycle.WaitingIndex(c.words[0])]) {
				s.apply(func(w *lifecycle.World) { w.LeavePlaylist(strings.Split(entry, "/")[0], c.words[0]) })
			}
		},
		"end": onMatch(func(w *lifecycle.World, m string) (*record.Match, error) {
			return w.End(m, lineupv1.Reason_END_REPORTED)
		}),
		"abort": onMatch(func(w *lifecycle.World, m string) (*record.Match, error) { return w.Abort(m, c.words) }),
		"alive": onMatch(func(w *lifecycle.World, m string) (*record.Match, error) { w.Heard(w.Match(m)); return nil, nil }),
		"backfill": onMatch(func(w *lifecycle.World, m string) (*record.Match, error) {
			if len(c.options) == 0 {
				return w.StartBackfill(m, "", lineupv1.Backfill_MAX_POSSIBLE, nil)
			}
			seats := map[string]uint32{}
			for side, count := range c.options {
				n, _ := strconv.Atoi(count)
				seats[side] = uint32(n)
			}
			return w.StartBackfill(m, "", lineupv1.Backfill_CUSTOM, seats)
		}),
		"stop-backfill": onMatch((*lifecycle.World).CancelBackfill),
		"result":        func() { s.result(c) },
		"watch":         func() { s.watch(c) },
		"show":          s.show,
		"pool":          s.showPool,
		"quality":       func() { s.say("quality %.2f", s.match(s.matchID(c)).Quality) },
	}
}

// control takes because=REASON. With none it lifts the control.
func (s *script) control(c command, set func(w *lifecycle.World, id, reason string) (*record.Controls, error)) {
	s.try(refusable(func(w *lifecycle.World) (*record.Controls, error) { return set(w, c.words[0], c.options["because"]) }))
}

func (s *script) duration(c command) time.Duration {
	d, err := time.ParseDuration(c.words[0])
	if err != nil {
		s.t.Fatal(err)
	}
	return d
}

func (s *script) wait(d time.Duration, frontendUp bool) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(lifecycle.HeartbeatInterval)
		if frontendUp {
			s.beat(false)
		}
		s.work(s.attempted)
	}
}

func (s *script) fetchAll() {
	for _, p := range s.config.Playlists {
		s.fetched = append(s.fetched, s.fetch(p)...)
	}
}

func (s *script) claimAll() {
	for _, proposal := range s.fetched {
		switch verdict := s.claim(proposal); {
		case verdict.Illegal != nil:
			s.say("illegal: %v", verdict.Illegal)
		case verdict.Match == nil:
			s.say("stale: %d released, %d deleted", len(verdict.Release), len(verdict.Delete))
		}
	}
	s.fetched = nil
}

// propose plays an outside function that returns only tickets.
func (s *script) propose(c command) {
	p := s.config.Playlist(cmp.Or(c.options["in"], s.config.Playlists[0].ID))
	proposal := lifecycle.Proposal{Playlist: p, Allocator: s.config.AllocatorOf(p.ID)}
	for _, who := range c.words {
		t := s.ticket(s.tickets[who])
		proposal.Copies = append(proposal.Copies, lifecycle.Copy{ID: t.CopyId, TicketID: t.Id, Epoch: t.Epoch})
	}
	s.fetched = append(s.fetched, proposal)
	s.claimAll()
}

// result takes sides such as A+B, best first. A! is marked as a leaver, and A@0.5 played half. It takes moved=yes.
func (s *script) result(c command) {
	m := s.match(s.matchID(c))
	result := &lineupv1.RateResultRequest{Playlist: m.Playlist, MatchId: m.Id, PlayersMoved: c.options["moved"] != ""}
	for i, word := range c.words {
		side := &lineupv1.ResultSide{Place: int32(i + 1)}
		for text := range strings.SplitSeq(word, "+") {
			player := &lineupv1.ResultPlayer{Id: text[:1], Leaver: strings.Contains(text, "!")}
			if _, share, given := strings.Cut(text, "@"); given {
				parsed, _ := strconv.ParseFloat(share, 64)
				player.Participation = &parsed
			}
			side.Players = append(side.Players, player)
		}
		result.Sides = append(result.Sides, side)
	}
	var err error
	if result.Facts, err = lifecycle.CheckResult(m, result); err != nil {
		s.say("refused: %s: %s", apierror.From(err).Reason, strings.ReplaceAll(apierror.From(err).Message, m.Id, "m"))
		return
	}
	s.apply(func(w *lifecycle.World) {
		if filing, err := w.File(w.Match(m.Id), result); err == nil {
			w.Rated(filing, &lineupv1.RateResultResponse{Playlist: m.Playlist, MatchId: m.Id, Rated: result.Facts.UnratedReason == ""})
		}
	})
	s.say("%s", describeFacts(result.Facts))
}

func describeFacts(facts *lineupv1.MatchFacts) string {
	words := []string{cmp.Or(facts.UnratedReason, "rated")}
	for _, id := range facts.Leavers {
		words = append(words, id+" left")
	}
	for _, absentee := range facts.Absentees {
		words = append(words, fmt.Sprintf("%s is absent from %s side", absentee.PlayerId, cmp.Or(absentee.TeammateId, "nobody")+"'s"))
	}
	for _, id := range sortedKeys(facts.Spared) {
		words = append(words, fmt.Sprintf("%s is spared %.0f%%", id, 100*facts.Spared[id]))
	}
	for _, id := range sortedKeys(facts.FullSizes) {
		words = append(words, fmt.Sprintf("%s's side is short of %d", id, facts.FullSizes[id]))
	}
	return strings.Join(words, ", ")
}

// show prints who searches since when, and who has a cooldown.
func (s *script) show() {
	for _, id := range sortedKeys(s.tickets) {
		if t := s.ticket(s.tickets[id]); t.State == lineupv1.Ticket_SEARCHING && t.Players[0].Id == id {
			var playlists []string
			for _, queue := range t.Queues {
				if lifecycle.InPool(t, queue) {
					playlists = append(playlists, queue.Playlist)
				}
			}
			s.say("%s searches %v since %v", s.names[t.Id], playlists, s.clock(t.QueuedAt))
		}
		if until := s.player(id).CooldownUntil; until > s.now.UnixMicro() {
			s.say("%s has a cooldown until %v", id, s.clock(until))
		}
	}
}

// showPool prints the latencies that a function sees of each copy in Open Match.
func (s *script) showPool() {
	var copies []string
	for _, id := range sortedKeys(s.copies) {
		t := s.copies[id].ticket
		var players []string
		for _, player := range lifecycle.View(t, t.Queues[0]).Players {
			players = append(players, fmt.Sprint(player.ID, player.Latency))
		}
		copies = append(copies, strings.Join(players, "+"))
	}
	s.say("pool: %s", cmp.Or(strings.Join(copies, " "), "empty"))
}

func (s *script) clock(instant int64) time.Duration {
	return time.UnixMicro(instant).Sub(s.began).Round(time.Millisecond)
}

func (s *script) say(format string, args ...any) {
	s.report.add(s.clock(s.now.UnixMicro()), "", fmt.Sprintf(format, args...))
}
