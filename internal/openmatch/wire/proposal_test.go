package wire

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

func TestGeneratedCodeReadsAProposalAsItWasMeant(t *testing.T) {
	older := time.Unix(1000, 0)
	pool := readPage(t, &openmatch.QueryTicketsResponse{Tickets: []*openmatch.Ticket{
		copyOf(t, View{trios, fullTicket()}), foreign(map[string]float64{"queued_at": 1000}, nil),
	}}, trios)
	match, err := pool.EncodeProposal(mmf.Proposal{Region: "eu", Quality: 0.75, Sides: []mmf.Side{
		{Name: "red", Tickets: []*mmf.Ticket{{ID: "t1"}}, Bots: 1}, {Name: "green", Bots: 3}, {Name: "blue", Tickets: []*mmf.Ticket{{ID: "f"}}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	want := &lineupv1.ProposalExtension{
		Region: "eu", Quality: 0.75,
		Sides: []*lineupv1.ProposalExtension_Side{
			{Name: "red", TicketIds: []string{"copy"}, Bots: 1}, {Name: "green", Bots: 3}, {Name: "blue", TicketIds: []string{"f"}},
		},
		Summaries: []*lineupv1.ProposalExtension_Summary{
			{TicketId: "copy", LineupId: "t1", Epoch: 7, Deployment: "game", QueuedAt: timestamppb.New(noon), PlayerIds: []string{"ädä", "bo"}},
			{TicketId: "f", QueuedAt: timestamppb.New(older), PlayerIds: []string{"f/1"}},
		},
	}
	if got, err := match.GetExtensions()[ProposalKey].UnmarshalNew(); err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if score, ok := DecodeScore(match); !ok || score != -1000 {
		t.Errorf("the score is %v, want that of the older ticket", score)
	}
	if diff := cmp.Diff(Summarize(copyOf(t, View{trios, fullTicket()})), DecodeMatch(match).Tickets[0]); diff != "" {
		t.Errorf("a summary reads differently from the whole copy:\n%s", diff)
	}
}

func TestProfileCarriesThePlaylistButNotItsAllocator(t *testing.T) {
	private := *trios
	private.Allocator = &playlist.Allocator{Type: "webhook"}
	profile, err := Profile{Playlist: &private, Deployment: "game", Budget: time.Second, Now: noon}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	got, err := DecodeProfile(profile)
	if diff := cmp.Diff(Profile{Playlist: trios, Deployment: "game", Budget: time.Second, Now: noon}, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
	if strings.Contains(string(encoded(t, profile)), "webhook") {
		t.Error("the profile names the allocator")
	}
}
