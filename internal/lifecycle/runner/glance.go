package runner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// These reads are for reports. They are bounded however much is stored, and take no place in the steps' rounds.

// Message is a pointer to the record type R.
type Message[R any] interface {
	*R
	proto.Message
}

// Newest returns a log's entries after a number, or only the newest of them if there are more than most.
// Last is the number to go on from. If it is less than after, the store has lost the log and begun it again.
func Newest[R any, M Message[R]](ctx context.Context, l *Runner, log string, after uint64, most int) (entries []M, last uint64, err error) {
	page, err := l.partition.ReadLog(ctx, log, after, 0)
	if err != nil || page.Last == after {
		return nil, after, err
	}
	if page.Last < after {
		after = 0
	}
	last = page.Last
	if page, err = l.partition.ReadLog(ctx, log, max(after, last-min(last, uint64(most))), most); err != nil {
		return nil, 0, err
	}
	for _, entry := range page.Entries {
		last = max(last, entry.Number)
		if decoded := M(new(R)); proto.Unmarshal(entry.Value, decoded) == nil {
			entries = append(entries, decoded)
		}
	}
	return entries, last, nil
}

// sampleRuns is how many stretches of a long queue are read.
const sampleRuns = 20

// SampleWaiting returns the tickets of up to most of the players who search in a playlist, oldest first.
// Of a longer queue it takes the oldest and others at even spaces, and reports that they are a sample.
func (l *Runner) SampleWaiting(ctx context.Context, playlistID string, most int) (tickets []*record.Ticket, sampled bool, err error) {
	query := store.Range{Index: lifecycle.WaitingIndex(playlistID), Lowest: math.Inf(-1), Highest: math.Inf(1), Limit: most}
	size, err := l.Size(ctx, query.Index)
	if err != nil {
		return nil, false, err
	}
	runs := 1
	if sampled = size > most; sampled {
		runs, query.Limit = sampleRuns, max(1, most/sampleRuns)
	}
	var entries []store.Entry
	for range runs {
		run, err := l.partition.Range(ctx, query)
		if err != nil {
			return nil, false, err
		}
		if len(run) == 0 {
			break
		}
		// Going on from a cursor, a file steps through the index once in all.
		entries, query.After, query.Offset = append(entries, run...), &run[len(run)-1], max(0, size/runs-query.Limit)
	}
	tickets, err = l.Tickets(ctx, lifecycle.WaitingTickets(entries))
	return tickets, sampled, err
}

// Tickets returns those of some tickets that exist.
func (l *Runner) Tickets(ctx context.Context, ids []string) (tickets []*record.Ticket, err error) {
	for ids := range slices.Chunk(ids, largestRound) {
		keys := make([]string, len(ids))
		for i, id := range ids {
			keys[i] = lifecycle.TicketKey(id)
		}
		records, err := l.partition.Get(ctx, keys...)
		if err != nil {
			return nil, err
		}
		for i, stored := range records {
			t := &record.Ticket{}
			if err := proto.Unmarshal(stored.Value, t); err != nil {
				return nil, fmt.Errorf("record %q cannot be read: %w", keys[i], err)
			}
			if t.Id != "" {
				tickets = append(tickets, t)
			}
		}
	}
	return tickets, nil
}

// Ping is that of the store.
func (l *Runner) Ping(ctx context.Context) error { return l.store.Ping(ctx) }

// Shortened returns the ids of the stored tickets and matches that begin with some text, which is no shorter than lifecycle.ShortID.
func (l *Runner) Shortened(ctx context.Context, prefix string) (ticketIDs, matchIDs []string, err error) {
	score, possible := lifecycle.IDScore(prefix)
	if !possible {
		return nil, nil, nil
	}
	entries, err := l.partition.Range(ctx, store.Range{Index: lifecycle.IDIndex, Lowest: score, Highest: score})
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Member, lifecycle.TicketKey(prefix)); ok {
			ticketIDs = append(ticketIDs, prefix+rest)
		} else if rest, ok := strings.CutPrefix(entry.Member, lifecycle.MatchKey(prefix)); ok {
			matchIDs = append(matchIDs, prefix+rest)
		}
	}
	return ticketIDs, matchIDs, err
}
