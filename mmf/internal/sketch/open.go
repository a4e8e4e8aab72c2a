package sketch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Open returns an open match of the pass's playlist, written as "m 20s eu:0 left=C: A 1600; B x2 v D; wants 1".
//
// Before the colon it is like a ticket: its id, how long it has been open, its region, its attributes, and who has left.
// Then come the tickets of each side. A side wants all its empty seats unless it says otherwise.
func Open(tb testing.TB, pass mmf.Pass, text string) *mmf.OpenMatch {
	tb.Helper()
	head, body, _ := strings.Cut(text, ": ")
	words, p := strings.Fields(head), pass.Playlist
	like := ticket(tb, words[0], words[1:])
	open := &mmf.OpenMatch{ID: like.ID, OpenedAt: like.QueuedAt, Attributes: like.Players[0].Attributes, MaxImbalance: p.ShortHanded.MaxImbalance}
	for _, ping := range like.Players[0].Latency {
		open.Region = ping.Region
	}
	open.Departed = strings.Fields(open.Attributes["left"].String)
	delete(open.Attributes, "left")
	seated := strings.Split(body, " v ")
	for i, team := range p.Sides() {
		group := p.Teams[team.Group]
		side := mmf.OpenSide{Name: team.Name, Size: team.Size, MinSize: team.MinSize, Optional: group.MinCount < group.Count, Wanted: team.Size}
		seated = append(seated, "")
		for text := range strings.SplitSeq(seated[i], ";") {
			if words := strings.Fields(text); len(words) == 2 && words[0] == "wants" {
				side.Wanted, _ = strconv.Atoi(words[1])
			} else if len(words) > 0 {
				side.Tickets = append(side.Tickets, ticket(tb, words[0], words[1:]))
			}
		}
		side.Wanted = min(side.Wanted, side.Size-rules.Headcount(side))
		open.Sides = append(open.Sides, side)
	}
	return open
}

func joiners(proposal mmf.Proposal) string {
	var sides []string
	for i, side := range rules.Together(proposal.Joins, proposal.Sides) {
		var ids []string
		for _, t := range side.Tickets[len(proposal.Joins.Sides[i].Tickets):] {
			ids = append(ids, t.ID)
		}
		slices.Sort(ids)
		sides = append(sides, cmp.Or(strings.Join(ids, " "), "-"))
	}
	return proposal.Joins.ID + ": " + strings.Join(sides, " v ")
}
