package frontend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

func (r *rig) search(via transport, id string) *lineupv1.SearchResponse {
	r.Helper()
	return call[*lineupv1.SearchResponse](r, via, backendKey, &lineupv1.SearchRequest{TicketId: id, MatchId: id, PlayerId: id, Explain: true})
}

func TestSearchFindsEachKindOfID(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		r.do(backendKey, result("duel", r.running("..", "a/b"), "..", "a/b"))
		match, ticket := r.running("cy", "di"), r.queue("pairs", "eve")
		for id, want := range map[string]string{ticket: "ticket", match: "match", "..": "player", "a/b": "player", "cy": "player", "eve": "player", "nobody": ""} {
			found, got := r.search(via, id), ""
			for kind, set := range map[string]bool{"ticket": found.Ticket != nil, "match": found.Match != nil, "player": found.Player != nil} {
				if set {
					got += kind
				}
			}
			same(r, "what "+id+" is", got, want)
		}
		found := r.search(via, ticket)
		same(r, "the ticket's story", fmt.Sprintln(found.TicketEvents[0].Message, found.Explanation.Playlists[0].Blocker), "searching for a match too_few_players\n")
		careers := r.search(via, "..").Careers
		same(r, "the winner's careers", fmt.Sprintln(len(careers), careers[0].Playlist, careers[0].Rank.Rank, len(careers[0].History)), "1 duel 1 1\n")
		r.refused(via, backendKey, &lineupv1.SearchRequest{}, "INVALID_FIELD")
		r.refused(via, backendKey, &lineupv1.SearchRequest{MatchId: strings.Repeat("x", maxIDLength+1)}, "INVALID_FIELD")
	})
}

func TestSearchTreatsTheBackendAsAViewer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	match := r.hostedBy("ada", "bo")
	seat := call[*lineupv1.Match](r, r.grpc, backendKey, &lineupv1.GetMatchRequest{Id: match}).Sides[0].Players[0]
	watched := call[*lineupv1.Ticket](r, r.grpc, r.token("cy"), ticketFor("duel", "cy")).Id
	r.clock.Advance(time.Minute)
	r.changesNothing("searching", func() {
		for _, id := range []string{match, seat.TicketId, seat.Id, watched, "cy"} {
			if shown := r.search(r.grpc, id).String(); strings.Contains(shown, seat.JoinToken) || strings.Contains(shown, "payload") {
				t.Errorf("%s shows a secret: %s", id, shown)
			}
		}
	})
}

func TestSearchFindsAPlayerWhileRatingsAreDown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ticket := r.queue("duel", "ada")
	r.stopRatings()
	found := r.search(r.grpc, "ada")
	if !found.RatingsUnavailable || found.Player.GetTicket().GetId() != ticket {
		t.Errorf("got {%v}", found)
	}
}

func TestSearchFindsShortenedIDsAndWhatOnlyTheArchiveHas(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	beginning := func(prefix string) string {
		found := call[*lineupv1.SearchResponse](r, r.grpc, viewerKey, &lineupv1.SearchRequest{IdPrefix: prefix})
		return fmt.Sprint(found.TicketIds, found.MatchIds)
	}
	match, ticket := r.running("ada", "bo"), r.queue("pairs", "cy")
	check := func(when string) {
		same(r, when, []string{beginning(ticket[:8]), beginning(match[:12]), beginning(match[:8] + "!"), beginning(match[:7])},
			[]string{"[" + ticket + "] []", "[] [" + match + "]", "[] []", "[] []"})
	}
	check("live")
	r.do(backendKey, &lineupv1.CancelTicketRequest{Id: ticket})
	r.do(serverKey, result("duel", match, "ada", "bo"))
	r.drain()
	check("in both")
	r.expireAll()
	check("archived")
	listed, err := r.options.Runner.Size(r.Context(), lifecycle.IDIndex)
	r.check(err)
	same(r, "the ids that the store still lists", listed, 0)
	same(r, "the ticket's players", r.search(r.grpc, ticket).PastTicketPlayers, []string{"cy"})
	same(r, "a player who only queued", r.search(r.grpc, "cy").Player.GetPlayerId(), "cy")

	live := r.queue("pairs", "di")
	r.check(r.options.Archive.Close())
	found := r.search(r.grpc, "ada")
	same(r, "with the archive down", fmt.Sprintln(found.ArchiveUnavailable, len(found.Careers), beginning(live[:8])), "true 1 ["+live+"] []\n")
}

func TestSearchTellsApartMatchesThatShareAnID(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(backendKey, result("duel", "1001", "ann", "ben"))
	r.clock.Advance(time.Second)
	r.do(backendKey, result("casual", "1001", "cy", "di"))
	r.drain()
	for playlist, want := range map[string]string{"": "casual [casual duel]", "duel": "duel []", "casual": "casual []", "pairs": " []"} {
		found := call[*lineupv1.SearchResponse](r, r.http, viewerKey, &lineupv1.SearchRequest{MatchId: "1001", MatchPlaylist: playlist})
		same(r, "in "+playlist, fmt.Sprintf("%s %v", found.Match.GetPlaylist(), found.MatchPlaylists), want)
		same(r, "the archive is down", found.ArchiveUnavailable, false)
	}
}

func TestSearchSaysWhenMoreIDsBeginAlike(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for game := range maxCandidates + 1 {
		r.do(backendKey, result("duel", fmt.Sprint("eu-match-", 100+game), "ann", "ben"))
	}
	r.drain()
	for prefix, want := range map[string]string{"eu-match-1": "10 true", "eu-match-10": "10 false"} {
		found := call[*lineupv1.SearchResponse](r, r.grpc, viewerKey, &lineupv1.SearchRequest{IdPrefix: prefix})
		same(r, prefix, fmt.Sprint(len(found.MatchIds), found.MoreIds), want)
	}
}
