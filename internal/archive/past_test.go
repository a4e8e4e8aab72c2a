package archive_test

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func at(second int) int64 { return epoch.Add(time.Duration(second) * time.Second).UnixMicro() }

// duel is a match that ended at a second. The first player is the stronger, and the second left.
func duel(id string, second int, a, b string) *record.Past {
	seat := func(id, side string, state lineupv1.Seat_State, rating float64) *record.Seat {
		return &record.Seat{
			PlayerId: id, Side: side, State: state, TicketId: "ticket-" + side, JoinToken: "secret-token", QueuedAt: 1, Waited: 2_500_000,
			Rating: rating, Deviation: 50, Tier: "Gold", Role: "tank",
		}
	}
	event := func(number uint32, step lineupv1.MatchEvent_Step, reason lineupv1.Reason, players ...*lineupv1.Seat) *lineupv1.MatchEvent {
		return &lineupv1.MatchEvent{Number: number, At: lifecycle.Timestamp(at(second)), Step: step, Reason: reason, Players: players}
	}
	return &record.Past{At: at(second), Kind: &record.Past_Match{Match: &record.Match{
		Id: id, Playlist: "duel", State: lineupv1.Match_ENDED, Region: "eu", Map: "harbour", InitialQuality: 0.75, Quality: 1,
		CreatedAt: at(second - 60), StartedAt: at(second - 50), EndedAt: at(second), Secret: "secret-credential",
		Payloads: map[string]string{"ticket-red": "secret-payload"}, Sides: []*record.Side{{Name: "red", Size: 1}, {Name: "blue", Size: 2, Bots: 1}},
		Seats: []*record.Seat{seat(a, "red", lineupv1.Seat_JOINED, 1600), seat(b, "blue", lineupv1.Seat_LEFT, 1500)},
		Events: []*lineupv1.MatchEvent{
			event(1, lineupv1.MatchEvent_PLAYER_JOINED, lineupv1.Reason_PLAYER_CONNECTED, &lineupv1.Seat{Id: a}),
			event(2, lineupv1.MatchEvent_PLAYERS_LEFT, lineupv1.Reason_PLAYER_LEFT, &lineupv1.Seat{Id: b}),
			event(3, lineupv1.MatchEvent_ENDED, lineupv1.Reason_RESULT_REPORTED),
		},
	}}}
}

func change(id string, by float64) *lineupv1.RatingChange {
	return &lineupv1.RatingChange{
		PlayerId: id, Before: &lineupv1.RatingValues{Rating: 1500, Tier: &lineupv1.Tier{Name: "Gold"}}, After: &lineupv1.RatingValues{Rating: 1500 + by},
	}
}

func won(id string, revision uint32, second int, winner, loser string) *record.Past {
	return &record.Past{At: at(second), Kind: &record.Past_Result{Result: &lineupv1.MatchResult{
		Sides: []*lineupv1.ResultSide{
			{Place: 1, Players: []*lineupv1.ResultPlayer{{Id: winner, Score: new(7.0)}}},
			{Place: 2, Players: []*lineupv1.ResultPlayer{{Id: loser, Participation: new(0.5)}}},
		},
		Outcome: &lineupv1.RateResultResponse{
			Playlist: "duel", MatchId: id, Revision: revision, Rated: true, Season: 1, Players: []*lineupv1.RatingChange{change(winner, 10), change(loser, -10)},
		},
	}}}
}

func corrected(kind lineupv1.Correction_Kind, id string, revision uint32, second int, changes ...*lineupv1.RatingChange) *record.Past {
	return &record.Past{At: at(second), Kind: &record.Past_Correction{Correction: &lineupv1.Correction{
		Kind: kind, Playlist: "duel", MatchId: id, Revision: revision, At: timestamppb.New(time.UnixMicro(at(second))), Players: changes,
	}}}
}

func ticket(id string, second int, playerIDs ...string) *record.Past {
	t := &record.Ticket{
		Id: id, State: lineupv1.Ticket_DECLINED, QueuedAt: at(second - 9), Queues: []*record.Queue{{Playlist: "duel"}, {Playlist: "pairs"}},
		Events: []*lineupv1.TicketEvent{{At: lifecycle.Timestamp(at(second)), Reason: lineupv1.Reason_PLAYER_SILENT, AtFault: playerIDs[:1]}},
	}
	for _, id := range playerIDs {
		t.Players = append(t.Players, &lineupv1.Player{Id: id, Latency: map[string]float64{"eu": 20, "us": 90}, Avoid: playerIDs})
		for _, queue := range t.Queues {
			queue.Standings = append(queue.Standings, &record.Standing{Rating: 1400, Opponents: []*record.Opponent{{Id: playerIDs[0]}}})
		}
	}
	return &record.Past{At: at(second), Kind: &record.Past_Ticket{Ticket: t}}
}

func ban(id string, second int, playerID, reason string) *record.Past {
	return &record.Past{At: at(second), Kind: &record.Past_Act{Act: &lineupv1.Act{
		Id: id, At: lifecycle.Timestamp(at(second)), By: "operator:1", Action: lineupv1.Act_BAN_PLAYER, PlayerId: playerID, Reason: reason,
		Details: map[string]string{"until": reason},
	}}}
}

func cooldown(second int, playerID string) *record.Past {
	return &record.Past{At: at(second), Kind: &record.Past_Cooldown_{Cooldown: &record.Past_Cooldown{PlayerId: playerID, Until: at(second + 60)}}}
}

func erasure(playerID string) *record.Past {
	return &record.Past{At: at(0), Kind: &record.Past_ErasedPlayerId{ErasedPlayerId: playerID}}
}
