// Package result is a finished match as plain data, whether it came from the API or from a history file.
package result

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on one result.
const (
	MaxIDBytes = 128
	MaxPlayers = 1000
)

// DigestSize is the length of a digest in bytes.
const DigestSize = 16

// Result is the outcome of one match. No side is empty, and no player appears twice.
type Result struct {
	MatchID  string
	PlayedAt time.Time
	// Mode is any text that keeps apart the scores of ways to play that score differently. It may be empty.
	Mode  string
	Sides []Side
}

// Side is one team. A lower place is better.
type Side struct {
	Place   int
	Players []Player
}

// Player is one participant.
type Player struct {
	ID            string
	Participation float64
	Leaver        bool
	// Score is nil unless the game gave one. Its size is at most glicko2.MaxScore.
	Score *float64
}

// CheckID returns what is wrong with a player or match id, as words that follow the field's name.
func CheckID(id string) error {
	switch {
	case id == "":
		return errors.New("is empty")
	case len(id) > MaxIDBytes:
		return fmt.Errorf("is %d bytes long, and the most is %d", len(id), MaxIDBytes)
	case !utf8.ValidString(id):
		return errors.New("is not valid UTF-8")
	}
	return nil
}

// Sort puts players and sides in order of id. Two reports of one result then have the same digest,
// and the same rounding when they are rated.
func (r Result) Sort() {
	byID := func(a, b Player) int { return strings.Compare(a.ID, b.ID) }
	for _, side := range r.Sides {
		slices.SortFunc(side.Players, byID)
	}
	slices.SortFunc(r.Sides, func(a, b Side) int { return slices.CompareFunc(a.Players, b.Players, byID) })
}

// PlayerIDs returns everybody's id, in order.
func (r Result) PlayerIDs() []string {
	var ids []string
	for _, side := range r.Sides {
		for _, p := range side.Players {
			ids = append(ids, p.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// Digest identifies what a sorted result says, apart from its time and scores. Receipts keep it for ever, so its
// encoding must never change.
func (r Result) Digest() []byte {
	text := appendText(make([]byte, 0, 512), r.MatchID)
	for _, side := range r.Sides {
		text = binary.AppendVarint(text, int64(side.Place))
		text = binary.AppendUvarint(text, uint64(len(side.Players)))
		for _, p := range side.Players {
			text = appendText(text, p.ID)
			// Abs makes −0 the same as 0.
			text = binary.BigEndian.AppendUint64(text, math.Float64bits(math.Abs(p.Participation)))
			if p.Leaver {
				text = append(text, 1)
			} else {
				text = append(text, 0)
			}
		}
	}
	return digest(text)
}

// ScoresDigest identifies a sorted result's scores and mode, and is nil if it has no score. It stands apart from
// Digest because a playlist may begin or cease to read scores between a result and its repeat.
func (r Result) ScoresDigest() []byte {
	var text []byte
	for _, side := range r.Sides {
		for _, p := range side.Players {
			if p.Score != nil {
				// Adding 0 makes −0 the same as 0.
				text = binary.BigEndian.AppendUint64(appendText(text, p.ID), math.Float64bits(*p.Score+0))
			}
		}
	}
	if text == nil {
		return nil
	}
	return digest(appendText(appendText(text, r.MatchID), r.Mode))
}

// Repeats reports whether a sorted result is the one that had these digests. Scores count only where both have them.
func (r Result) Repeats(digest, scoresDigest []byte) bool {
	own := r.ScoresDigest()
	return bytes.Equal(r.Digest(), digest) && (own == nil || scoresDigest == nil || bytes.Equal(own, scoresDigest))
}

func digest(text []byte) []byte {
	sum := sha256.Sum256(text)
	return sum[:DigestSize]
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}
