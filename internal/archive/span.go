package archive

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// stretchRows is about how many rows one query of a span looks at.
const stretchRows = 1000

// Span is what ended in some playlists from Since on, and before Until. A zero time sets no bound.
type Span struct {
	Playlists    []string
	Since, Until time.Time
}

// Results visits the result that counts of each match in a span, the first to end first. It is rated, and has not been voided.
func (r *Reader) Results(ctx context.Context, span Span, visit func(endedAt time.Time, filed *lineupv1.MatchResult) error) error {
	type found struct {
		at    instant
		filed *lineupv1.MatchResult
	}
	var stretch []found
	scan := func(rows *sql.Rows) error {
		f := found{filed: &lineupv1.MatchResult{}}
		err := rows.Scan(&f.at, encoded{f.filed})
		stretch = append(stretch, f)
		return err
	}
	return r.walk(ctx, matches, span, scan, func() error {
		for _, f := range stretch {
			if err := visit(time.UnixMicro(int64(f.at)), f.filed); err != nil {
				return err
			}
		}
		stretch = stretch[:0]
		return nil
	}, `SELECT m.ended_at, r.record FROM matches m JOIN results r ON r.match_id = m.id AND r.playlist = m.playlist
		WHERE m.ended_at BETWEEN $1 AND $2 AND m.playlist IN %s AND r.unrated_reason IS NULL AND r.voided_at IS NULL
		AND NOT EXISTS (SELECT 1 FROM results later WHERE later.match_id = r.match_id AND later.playlist = r.playlist AND later.revision > r.revision)
		ORDER BY m.ended_at, m.id, m.playlist`)
}

// Tickets visits each ticket that queued in a span of one playlist, the first to end first. It has that queue alone, and its players who have not been erased.
func (r *Reader) Tickets(ctx context.Context, span Span, visit func(*record.Ticket) error) error {
	var stretch []*record.Ticket
	scan := func(rows *sql.Rows) error {
		own := &record.Ticket{}
		if err := rows.Scan(encoded{own}); err != nil || own.Private {
			return err
		}
		own.Queues = slices.DeleteFunc(own.Queues, func(q *record.Queue) bool { return q.Playlist != span.Playlists[0] })
		// A party has a row for each player. They ended at one instant, so no stretch splits them.
		if n := len(stretch); n > 0 && stretch[n-1].Id == own.Id {
			party := stretch[n-1]
			party.Players = append(party.Players, own.Players...)
			party.Queues[0].Standings = append(party.Queues[0].Standings, own.Queues[0].Standings...)
		} else {
			stretch = append(stretch, own)
		}
		return nil
	}
	return r.walk(ctx, tickets, span, scan, func() error {
		for _, t := range stretch {
			if err := visit(t); err != nil {
				return err
			}
		}
		stretch = stretch[:0]
		return nil
	}, `SELECT record FROM tickets WHERE ended_at BETWEEN $1 AND $2 AND playlist IN %s ORDER BY ended_at, id, player_id`)
}

// walk runs a query on one stretch of a table's ended_at after another, with the stretch's bounds as its first
// parameters and the playlists' list at its %s. It calls flush when no query is open, so a slow consumer holds nothing in the database.
func (r *Reader) walk(ctx context.Context, over *table, span Span, scan func(*sql.Rows) error, flush func() error, query string) error {
	db, last := session{r.db, r.dialect}, endOfTime
	if !span.Until.IsZero() {
		last = min(last, instant(span.Until.UnixMicro()-1))
	}
	for from := instant(max(span.Since.UnixMicro(), 1)); from <= last; {
		through := last
		err := db.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&through) },
			`SELECT ended_at FROM `+over.name+` WHERE ended_at BETWEEN $1 AND $2 ORDER BY 1 LIMIT 1 OFFSET $3`, from, last, stretchRows)
		if err == nil {
			list, args := oneOf(span.Playlists, from, through)
			err = db.each(ctx, scan, fmt.Sprintf(query, list), args...)
		}
		if err == nil {
			err = flush()
		}
		if err != nil {
			return err
		}
		from = through + 1
	}
	return nil
}
