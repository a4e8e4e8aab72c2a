package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/ratings/matchfile"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

func writeHistory(ctx context.Context, from *archive.Reader, span archive.Span, out io.Writer) (count int, err error) {
	file := matchfile.NewWriter(out)
	err = from.Results(ctx, span, func(endedAt time.Time, filed *lineupv1.MatchResult) error {
		count++
		r := result.Rated(filed)
		// Each playlist has its own match ids, and a history has one set.
		if r.PlayedAt = endedAt; filed.Outcome.Playlist != span.Playlists[0] {
			r.MatchID = filed.Outcome.Playlist + "/" + r.MatchID
		}
		return file.Write(r)
	})
	if err != nil || count == 0 {
		return 0, err
	}
	return count, file.Flush()
}

type recordedTicket struct {
	ID      string           `json:"id"`
	At      time.Time        `json:"at"`
	Players []recordedPlayer `json:"players"`
}

type recordedPlayer struct {
	ID         string                     `json:"id"`
	Rating     float64                    `json:"rating"`
	Deviation  float64                    `json:"deviation"`
	Games      int32                      `json:"games,omitempty"`
	Streak     int32                      `json:"streak,omitempty"`
	Tier       int32                      `json:"tier,omitempty"`
	Latency    map[string]float64         `json:"latency,omitempty"`
	Attributes map[string]*structpb.Value `json:"attributes,omitempty"`
	Roles      []string                   `json:"roles,omitempty"`
	MapVetoes  []string                   `json:"map_vetoes,omitempty"`
	CanHost    bool                       `json:"can_host,omitempty"`
}

func writeRecording(ctx context.Context, from *archive.Reader, span archive.Span, out io.Writer) (count int, err error) {
	if len(span.Playlists) > 1 {
		return 0, errors.New("a recording is of one --playlist")
	}
	buffered := bufio.NewWriter(out)
	lines := json.NewEncoder(buffered)
	err = from.Tickets(ctx, span, func(t *record.Ticket) error {
		count++
		line := recordedTicket{ID: t.Id, At: time.UnixMicro(t.QueuedAt).UTC()}
		for i, p := range t.Players {
			standing := t.Queues[0].Standings[i]
			line.Players = append(line.Players, recordedPlayer{
				ID: p.Id, Rating: standing.Rating, Deviation: standing.Deviation, Games: standing.Games, Streak: standing.Streak, Tier: standing.TierNumber,
				Latency: p.Latency, Attributes: p.Attributes, Roles: p.Roles, MapVetoes: p.MapVetoes, CanHost: p.CanHost,
			})
		}
		return lines.Encode(line)
	})
	if err != nil {
		return 0, err
	}
	return count, buffered.Flush()
}
