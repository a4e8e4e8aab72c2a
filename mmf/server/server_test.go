package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
)

// everybody proposes one match of the whole pool.
var everybody = functionOf(func(_ context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	return []mmf.Proposal{{Sides: []mmf.Side{{Name: "team", Tickets: pass.Tickets}}}}, nil
})

func wantTickets(t *testing.T, matches []*openmatch.Match, want ...string) {
	t.Helper()
	var got []string
	for _, match := range matches {
		for _, ticket := range match.GetTickets() {
			got = append(got, ticket.GetId())
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("proposed %q, want %q", got, want)
	}
}

func TestProposalsHaveFreshIDsAndScoresThatPutTheOldestFirst(t *testing.T) {
	r := newRig(t, fifo.New())
	for i := range 4 {
		r.queue(duel, 1, ticketOf(fmt.Sprint("t", i), time.Duration(i)*time.Minute, fmt.Sprint("p", i)))
	}
	first, second := must(r.run(profileOf(duel, 0))), must(r.run(profileOf(duel, 0)))
	ids := map[string]bool{}
	for _, match := range slices.Concat(first, second) {
		ids[match.GetMatchId()] = true
	}
	if len(ids) != 4 {
		t.Fatalf("two passes of two matches gave the ids %v", ids)
	}
	older, _ := wire.DecodeScore(first[0])
	newer, _ := wire.DecodeScore(first[1])
	again, _ := wire.DecodeScore(second[0])
	if older <= newer || again != older {
		t.Errorf("the older match scored %v and then %v, and the newer %v", older, again, newer)
	}
}

func TestPassSeesEachTicketAndPlayerOnceAndSkipsWhatIsMalformed(t *testing.T) {
	r := newRig(t, everybody)
	r.queue(duel, 1, ticketOf("t1", 0, "ada"))
	newest := r.queue(duel, 3, ticketOf("t1", 0, "ada"))
	r.queue(duel, 2, ticketOf("t1", 0, "ada"))
	r.queue(duel, 1, ticketOf("reply lost", 0, "bo"))
	repeated := r.queue(duel, 1, ticketOf("reply lost", 0, "bo"))
	r.queue(duel, 9, ticketOf("cancelled", 0, "di", "cy"))
	requeued := r.queue(duel, 1, ticketOf("requeued", time.Hour, "cy"))
	r.queue(duel, 1, ticketOf("twins", 0, "ed", "ed"))
	r.create(&openmatch.Ticket{SearchFields: &openmatch.SearchFields{Tags: []string{wire.PlaylistTag("game", "duel")}}})
	r.create(&openmatch.Ticket{})

	wantTickets(t, must(r.run(profileOf(duel, 0))), newest, repeated, requeued)
	if report := <-r.reports; report.Tickets != 3 || report.Malformed != 2 || report.Proposals != 1 {
		t.Errorf("reported %+v, want 3 tickets, 2 malformed and 1 proposal", report)
	}
}

func TestFaultyProposalsAreDroppedAndTheRestSent(t *testing.T) {
	r := newRig(t, functionOf(func(_ context.Context, pass mmf.Pass) (proposals []mmf.Proposal, _ error) {
		slices.SortFunc(pass.Tickets, func(a, b *mmf.Ticket) int { return strings.Compare(a.ID, b.ID) })
		a, b := pass.Tickets[0], pass.Tickets[1]
		for _, tickets := range [][]*mmf.Ticket{{a, a}, {a, nil}, {a, {ID: "invented"}}, {}, {a, b}, {b}} {
			proposals = append(proposals, mmf.Proposal{Sides: []mmf.Side{{Tickets: tickets}}})
		}
		return proposals, nil
	}))
	a, b := r.queue(duel, 1, ticketOf("a", 0, "ada")), r.queue(duel, 1, ticketOf("b", 0, "bo"))
	wantTickets(t, must(r.run(profileOf(duel, 0))), a, b)
	if report := <-r.reports; report.Faulty != 5 || report.Proposals != 1 {
		t.Errorf("reported %+v, want 5 faulty proposals and 1 sent", report)
	}
}

func TestPassThatMeetsItsBudgetSendsWhatItHas(t *testing.T) {
	r := newRig(t, functionOf(func(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
		<-ctx.Done()
		return everybody(ctx, pass)
	}))
	id := r.queue(duel, 1, ticketOf("a", 0, "ada"))
	wantTickets(t, must(r.run(profileOf(duel, time.Nanosecond))), id)
}

func TestBrokenFunctionFailsOnlyItsOwnCall(t *testing.T) {
	r := newRig(t, functionOf(func(_ context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
		switch pass.Playlist.ID {
		case "panics":
			panic("out of cheese")
		case "fails":
			return nil, errors.New("out of cheese")
		case "hangs":
			<-t.Context().Done()
		}
		return nil, nil
	}))
	for id, want := range map[string]codes.Code{"panics": codes.Internal, "fails": codes.Unknown, "hangs": codes.DeadlineExceeded} {
		if _, err := r.run(profileOf(playlist.New(id, duel.Teams...), time.Millisecond)); status.Code(err) != want {
			t.Errorf("a function that %s: got %v, want %v", id, err, want)
		}
		if _, err := r.run(profileOf(duel, 0)); err != nil {
			t.Errorf("after a function that %s: %v", id, err)
		}
	}
}

func TestAnotherDirectorGetsItsTicketsWholeByProfileName(t *testing.T) {
	r := newRig(t, fifo.New(), duel)
	made := map[string]*openmatch.Ticket{}
	for _, tag := range []string{"pc", "console", "elsewhere"} {
		ticket := r.create(&openmatch.Ticket{
			SearchFields: &openmatch.SearchFields{Tags: []string{tag}, DoubleArgs: map[string]float64{"rating": 1500, "latency.eu": 30}},
			Extensions:   map[string]*anypb.Any{"theirs": {TypeUrl: "example.com/Loadout", Value: []byte(tag)}},
		})
		made[ticket.GetId()] = ticket
	}
	pools := []*openmatch.Pool{wire.TaggedPool("", "pc"), wire.TaggedPool("", "console"), wire.TaggedPool("overlapping", "pc")}
	matches := must(r.run(&openmatch.MatchProfile{Name: "duel", Pools: pools}))
	if report := <-r.reports; len(matches) != 1 || report.Tickets != 2 {
		t.Fatalf("got %d matches of %d tickets, want 1 of 2", len(matches), report.Tickets)
	}
	for _, ticket := range matches[0].GetTickets() {
		if !proto.Equal(ticket, made[ticket.GetId()]) {
			t.Errorf("got %v, want %v", ticket, made[ticket.GetId()])
		}
	}
	if got := wire.DecodeMatch(matches[0]); got.Region != "eu" || len(got.Sides) != 2 || matches[0].GetMatchProfile() != "duel" {
		t.Errorf("got %v", matches[0])
	}
}

func TestUnusableProfileIsRefusedWithItsCause(t *testing.T) {
	r := newRig(t, everybody, duel)
	carrying := func(message proto.Message) *openmatch.MatchProfile {
		return &openmatch.MatchProfile{Pools: []*openmatch.Pool{{}}, Extensions: map[string]*anypb.Any{wire.ProfileKey: must(anypb.New(message))}}
	}
	for cause, profile := range map[string]*openmatch.MatchProfile{
		"no playlist":              {Name: "unknown"},
		"no pools":                 {Name: "duel"},
		"lineup.profile extension": carrying(&openmatch.Pool{}),
		"teams":                    carrying(&lineupv1.ProfileExtension{PlaylistJson: `{"id": "x"}`}),
		`function "fifo"`:          carrying(&lineupv1.ProfileExtension{PlaylistJson: `{"id": "x", "function": "fifo", "teams": {"count": 2, "size": 1}}`}),
	} {
		if _, err := r.run(profile); status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want InvalidArgument and %q", err, cause)
		}
	}
}

func TestThousandSeatsFitInOneMessage(t *testing.T) {
	r := newRig(t, everybody, duel)
	padding := strings.Repeat("x", 5000)
	for i := range 1000 {
		r.queue(duel, 1, ticketOf(fmt.Sprintf("%036d", i), 0, fmt.Sprintf("%0128d", i)))
		r.create(&openmatch.Ticket{SearchFields: &openmatch.SearchFields{Tags: []string{"theirs", padding}}})
	}
	for limit, profile := range map[int]*openmatch.MatchProfile{
		300 << 10:  profileOf(duel, 0),
		3500 << 10: {Name: "duel", Pools: []*openmatch.Pool{wire.TaggedPool("", "theirs")}},
	} {
		match := must(r.run(profile))[0]
		if size := proto.Size(match); size > limit || len(match.GetTickets()) != 1000 {
			t.Errorf("%d tickets took %d bytes, want 1000 in at most %d", len(match.GetTickets()), size, limit)
		}
	}
}
