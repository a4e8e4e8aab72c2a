package rules

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// MayStartShort reports whether the playlist allows empty seats in the match of a ticket that has waited so long.
func MayStartShort(p *playlist.Playlist, waited time.Duration) bool {
	return startsShort(p) && max(waited, 0) >= p.ShortHanded.After
}

func startsShort(p *playlist.Playlist) bool {
	return p.ShortHanded.Mode == playlist.Partial || p.ShortHanded.Mode == playlist.Bots
}

// team is one of the playlist's sides, as a proposal fills it.
type team struct {
	playlist.Side
	players, bots int
}

func checkShape(p *playlist.Playlist, sides []mmf.Side, longestWait time.Duration) error {
	teams, err := countHeads(p, sides)
	if err != nil {
		return err
	}
	empty := 0
	for _, t := range teams {
		if t.players > t.Size {
			return fmt.Errorf("side %q has %d players for %d seats", t.Name, t.players, t.Size)
		}
		empty += t.Size - t.players
	}
	if empty > 0 {
		if err := checkShortStart(p, teams, longestWait); err != nil {
			return err
		}
	}
	return checkBots(p, teams)
}

// countHeads returns every team of a full match, with or without players.
func countHeads(p *playlist.Playlist, sides []mmf.Side) ([]team, error) {
	var teams []team
	unseen := map[string]int{}
	for index, side := range p.Sides() {
		teams = append(teams, team{Side: side})
		unseen[side.Name] = index
	}
	for _, side := range sides {
		index, ok := unseen[side.Name]
		if !ok {
			return nil, fmt.Errorf("side %q is not one of the playlist's, or is in the match twice", side.Name)
		}
		delete(unseen, side.Name)
		teams[index].bots = side.Bots
		for _, t := range side.Tickets {
			teams[index].players += len(t.Players)
		}
	}
	return teams, nil
}

func checkShortStart(p *playlist.Playlist, teams []team, longestWait time.Duration) error {
	if !startsShort(p) {
		return errors.New("the match has empty seats, and the playlist only starts full")
	}
	if !MayStartShort(p, longestWait) {
		return fmt.Errorf("the match has empty seats, and nobody in it has waited %v yet", p.ShortHanded.After)
	}
	playing := make([]int, len(p.Teams))
	fewestEmpty, mostEmpty := math.MaxInt, 0
	for _, t := range teams {
		if t.players == 0 {
			continue
		}
		if t.players < t.MinSize {
			return fmt.Errorf("side %q needs at least %d players and has %d", t.Name, t.MinSize, t.players)
		}
		playing[t.Group]++
		fewestEmpty, mostEmpty = min(fewestEmpty, t.Size-t.players), max(mostEmpty, t.Size-t.players)
	}
	for index, group := range p.Teams {
		if playing[index] < group.MinCount {
			return fmt.Errorf("the match needs players on at least %d of its %q sides and has them on %d", group.MinCount, group.Name, playing[index])
		}
	}
	if gap := mostEmpty - fewestEmpty; gap > p.ShortHanded.MaxImbalance {
		return fmt.Errorf("the sides' empty seats differ by %d, and the most allowed is %d", gap, p.ShortHanded.MaxImbalance)
	}
	return nil
}

// checkBots wants a bot in every empty seat, those of a team with no players included, or else none at all.
func checkBots(p *playlist.Playlist, teams []team) error {
	for _, t := range teams {
		want := 0
		if p.ShortHanded.Mode == playlist.Bots {
			want = t.Size - t.players
		}
		if t.bots != want {
			return fmt.Errorf("side %q should have %d seats for bots and has %d", t.Name, want, t.bots)
		}
	}
	return nil
}
