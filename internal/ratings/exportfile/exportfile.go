// Package exportfile moves every rating between a store and a file of JSON lines, without loss.
// The lines are the messages of record.Line.
package exportfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/lineup-mm/lineup/internal/config/textfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// format is the version of the file. A newer one is refused.
const format = 2

// Counts is how much a file holds.
type Counts struct {
	Playlists, Players, Receipts, Bans int64
}

func (c Counts) String() string {
	text := fmt.Sprintf("playlists: %d, players: %d, results: %d", c.Playlists, c.Players, c.Receipts)
	if c.Bans > 0 {
		text += fmt.Sprintf(", bans: %d", c.Bans)
	}
	return text
}

func (c *Counts) add(line *record.Line) {
	switch line.GetKind().(type) {
	case *record.Line_Playlist:
		c.Playlists++
	case *record.Line_Player:
		c.Players++
	case *record.Line_Receipt:
		c.Receipts++
	case *record.Line_Ban:
		c.Bans++
	}
}

// choose returns every playlist, or if one is named, that one and those whose ratings it has moved.
func choose(ctx context.Context, all ratingstore.Deployment, only string) ([]string, error) {
	stored, err := ratingstore.Playlists(ctx, all.Store)
	if err != nil || only == "" {
		return stored, err
	}
	own, _, err := all.Own(ctx, only)
	if err != nil {
		return nil, err
	}
	seasons, err := own.Seasons(ctx, own.Clock().Now())
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(stored), func(id string) bool {
		return id != only && id != own.Settings().Shares && !slices.Contains(seasons.GetSharedWith(), id)
	})
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the store has no ratings for playlist %q; it has them for %q", only, stored)
	}
	return chosen, nil
}

// Export writes the bans and every playlist, or only the one that is named. The same ratings always give the same bytes.
// It calls progress for each line.
func Export(ctx context.Context, all ratingstore.Deployment, only string, to io.Writer, progress func()) (Counts, error) {
	var counts Counts
	playlistIDs, err := choose(ctx, all, only)
	if err != nil {
		return counts, err
	}
	var compact bytes.Buffer
	out := bufio.NewWriterSize(to, 1<<16)
	emit := func(line *record.Line) error {
		counts.add(line)
		progress()
		text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(line)
		if err != nil {
			return err
		}
		// protojson varies its spaces from build to build.
		compact.Reset()
		if err := json.Compact(&compact, text); err != nil {
			return err
		}
		_, err = out.Write(append(compact.Bytes(), '\n'))
		return err
	}

	if err := emit(&record.Line{Kind: &record.Line_Header{Header: &record.Header{LineupRatingsFormat: format}}}); err != nil {
		return counts, err
	}
	for _, id := range playlistIDs {
		b, _, err := all.Own(ctx, id)
		if err == nil {
			err = b.Export(ctx, emit)
		}
		if err != nil {
			return counts, err
		}
	}
	if err := all.ExportBans(ctx, emit); err != nil {
		return counts, err
	}
	trailer := &record.Trailer{Playlists: counts.Playlists, Players: counts.Players, Receipts: counts.Receipts, Bans: counts.Bans}
	if err := emit(&record.Line{Kind: &record.Line_Trailer{Trailer: trailer}}); err != nil {
		return counts, err
	}
	return counts, out.Flush()
}

// Check reads a whole file, and returns what would stop Import: a fault in it, or a record that the store
// holds with other values. It writes nothing.
func Check(ctx context.Context, all ratingstore.Deployment, from io.Reader) (Counts, error) {
	return load(ctx, all, nil, from, true)
}

// Import adds a file that has passed Check to a store. After an interruption it is safe to run again.
func Import(ctx context.Context, all ratingstore.Deployment, clock clockwork.Clock, from io.Reader) (Counts, error) {
	return load(ctx, all, clock, from, false)
}

func load(ctx context.Context, all ratingstore.Deployment, clock clockwork.Clock, from io.Reader, dryRun bool) (Counts, error) {
	var importer *ratingstore.Importer
	var header *record.Header
	return scan(from, func(line *record.Line) error {
		header = cmp.Or(header, line.GetHeader())
		if line.GetPlayer() != nil || line.GetReceipt() != nil {
			return importer.Add(ctx, line)
		}
		if importer != nil {
			if err := importer.Finish(ctx, clock); err != nil {
				return err
			}
		}
		if importer = nil; line.GetPlaylist() != nil {
			importer = all.NewImporter(header.GetLineupRatingsFormat(), line.GetPlaylist(), dryRun)
		}
		if banned := line.GetBan(); banned != nil && !dryRun {
			return all.NoteBan(ctx, clock.Now(), banned.GetPlayerId(), banned.GetBan())
		}
		return nil
	})
}

// scan calls visit with each line that passes its checks.
func scan(from io.Reader, visit func(*record.Line) error) (Counts, error) {
	var c checker
	text := bufio.NewReader(textfile.NewReader(from))
	for number, last := 1, false; !last; number++ {
		content, err := text.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return c.counts, err
		}
		if len(bytes.TrimSpace(content)) == 0 {
			continue
		}
		line := &record.Line{}
		if err := protojson.Unmarshal(content, line); err != nil {
			return c.counts, fmt.Errorf("line %d is not a line that 'lineup ratings export' writes: %w", number, err)
		}
		if err := c.check(line); err != nil {
			return c.counts, fmt.Errorf("line %d: %w", number, err)
		}
		if err := visit(line); err != nil {
			return c.counts, err
		}
	}
	switch {
	case !c.begun:
		return c.counts, errors.New("the file is empty")
	case !c.ended:
		return c.counts, errors.New("the file has no trailer line, so it was cut short; export it again")
	}
	return c.counts, nil
}
