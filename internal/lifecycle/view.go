package lifecycle

import (
	"cmp"
	"math"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// View returns a ticket as the match function of one of its playlists sees it, which is without its drained regions.
// A stranded ticket is in no pool, and keeps its regions here: with none, it would pass for one that needs none.
func View(t *record.Ticket, queue *record.Queue) *mmf.Ticket {
	view := &mmf.Ticket{ID: t.Id, QueuedAt: time.UnixMicro(t.QueuedAt), Players: make([]mmf.Player, len(t.Players))}
	for i, player := range t.Players {
		view.Players[i] = viewStanding(player, queue.Standings[i])
	}
	if stranded(t) {
		return view
	}
	drained := func(ping mmf.Ping) bool { return slices.Contains(t.DrainedRegions, ping.Region) }
	for i := range view.Players {
		view.Players[i].Latency = slices.DeleteFunc(view.Players[i].Latency, drained)
	}
	return view
}

func viewStanding(player *lineupv1.Player, standing *record.Standing) mmf.Player {
	view := viewPlayer(player)
	view.Rating, view.Deviation = standing.Rating, standing.Deviation
	view.Games, view.Streak, view.Placed, view.Tier = standing.Games, standing.Streak, standing.Placed, standing.TierNumber
	for _, opponent := range standing.Opponents {
		view.Opponents = append(view.Opponents, mmf.Opponent{ID: opponent.Id, MetAt: time.UnixMicro(opponent.MetAt)})
	}
	return view
}

// ViewPlayers returns what a match function would see of some players' ticket, less their standing in its playlist.
func ViewPlayers(players []*lineupv1.Player) *mmf.Ticket {
	view := &mmf.Ticket{Players: make([]mmf.Player, len(players))}
	for i, player := range players {
		view.Players[i] = viewPlayer(player)
	}
	return view
}

// ViewRated is ViewPlayers with a rating for each of the players.
func ViewRated(players []*lineupv1.Player, ratings []Rating) *mmf.Ticket {
	view := ViewPlayers(players)
	for i, rating := range ratings {
		view.Players[i] = viewStanding(players[i], rating.onto(&record.Standing{}))
	}
	return view
}

func viewPlayer(player *lineupv1.Player) mmf.Player {
	view := mmf.Player{ID: player.Id, Roles: player.Roles, Avoid: player.Avoid, Attributes: viewAttributes(player.Attributes)}
	for region, millis := range player.Latency {
		view.Latency = append(view.Latency, mmf.Ping{Region: region, Millis: millis})
	}
	slices.SortFunc(view.Latency, func(a, b mmf.Ping) int { return cmp.Compare(a.Region, b.Region) })
	return view
}

// Likeness returns what makes tickets alike for the estimate of a wait: mean rating, party size and nearest region.
func Likeness(t *record.Ticket, playlistID string) *record.Waits_Wait {
	like := &record.Waits_Wait{PartySize: uint32(len(t.Players))}
	queue := QueueOf(t, playlistID)
	if queue == nil {
		return like
	}
	for _, standing := range queue.Standings {
		like.Rating += standing.Rating / float64(len(queue.Standings))
	}
	if regions := rules.AppendRegions(nil, View(t, queue), math.Inf(1)); len(regions) > 0 {
		like.Region = regions[0].Region
	}
	return like
}
