package demo

import (
	"context"
	"fmt"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

const gameLength = 100 * time.Millisecond

// hostGames stands in for the game servers. It plays each match that starts, unless the narrator takes it over.
func (d *demo) hostGames(ctx context.Context, start func(func(context.Context) error), play func(context.Context, *lineupv1.Match) error) error {
	for event, err := range d.Client.WatchFeed(ctx, 0) {
		if err != nil {
			return fmt.Errorf("follow the feed: %w", err)
		}
		if change := event.GetMatch(); change.GetStep() == lineupv1.MatchEvent_RUNNING {
			select {
			case d.started <- change.MatchId:
			default:
				start(func(ctx context.Context) error {
					match, err := d.Client.Matchmaking.GetMatch(ctx, &lineupv1.GetMatchRequest{Id: change.MatchId})
					if err != nil {
						return fmt.Errorf("read match %s: %w", change.MatchId, err)
					}
					return play(ctx, match)
				})
			}
		}
	}
	return nil
}

func (d *demo) hostQuickGame(ctx context.Context, match *lineupv1.Match) error {
	sleep(ctx, gameLength)
	_, err := d.reportResult(ctx, match, d.cast.play(match.Sides))
	return err
}

func resultOf(match *lineupv1.Match, played game, leavers ...*lineupv1.Seat) *lineupv1.RateResultRequest {
	result := &lineupv1.RateResultRequest{Playlist: match.Playlist, MatchId: match.Id}
	for i, side := range match.Sides {
		placed := &lineupv1.ResultSide{Place: 2}
		if i == played.winner {
			placed.Place = 1
		}
		for _, seat := range side.Players {
			placed.Players = append(placed.Players, &lineupv1.ResultPlayer{Id: seat.Id, Score: new(played.scores[seat.Id])})
		}
		for _, seat := range leavers {
			if seat.Side == side.Name {
				placed.Players = append(placed.Players, &lineupv1.ResultPlayer{Id: seat.Id, Leaver: true})
			}
		}
		result.Sides = append(result.Sides, placed)
	}
	return result
}

func (d *demo) reportResult(ctx context.Context, match *lineupv1.Match, played game, leavers ...*lineupv1.Seat) (*lineupv1.RateResultResponse, error) {
	reply, err := d.Client.Ratings.RateResult(ctx, resultOf(match, played, leavers...))
	switch {
	case err != nil:
		return nil, fmt.Errorf("report the result of match %s: %w", match.Id, err)
	case !reply.Rated:
		return nil, fmt.Errorf("match %s was not rated: %s", match.Id, reply.Reason)
	}
	d.rated.Add(1)
	return reply, nil
}
