package matchfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// longestMatch is how far apart the rows of one match may be dated. Further apart, an id has been used twice.
const longestMatch = 24 * time.Hour

// collector groups rows into matches.
type collector struct {
	matches []*match
	byID    map[string]*match
	// playerIDs holds one checked copy of each id, so that no row stays in memory for its sake.
	playerIDs map[string]string
	dates     dateColumn
	faults    faults
}

type match struct {
	id   string
	line int
	// dates are indexes into the collector's.
	dates   []int
	sides   []team
	players int
}

type team struct {
	name    string
	line    int
	finish  finish
	players []result.Player
}

func newCollector() *collector {
	return &collector{byID: map[string]*match{}, playerIDs: map[string]string{}}
}

func (c *collector) add(line int, r row) error {
	for f := range participation {
		if r[f] == "" {
			return fmt.Errorf("%s is empty; every row below the header must be one player in one match", fieldNames[f])
		}
	}
	player, err := c.player(r)
	if err != nil {
		return err
	}
	finish, err := parseFinish(r[place])
	if err != nil {
		return err
	}
	m := c.byID[r[matchID]]
	if m == nil {
		if err := checkLabel(matchID, r[matchID]); err != nil {
			return err
		}
		m = &match{id: strings.Clone(r[matchID]), line: line}
		c.byID[m.id], c.matches = m, append(c.matches, m)
	}
	if date := c.dates.add(line, r[playedAt]); !slices.Contains(m.dates, date) {
		m.dates = append(m.dates, date)
	}
	return m.seat(line, r[side], finish, player)
}

func (c *collector) player(r row) (p result.Player, err error) {
	if p.ID = c.playerIDs[r[playerID]]; p.ID == "" {
		if err := checkLabel(playerID, r[playerID]); err != nil {
			return p, err
		}
		p.ID = strings.Clone(r[playerID])
		c.playerIDs[p.ID] = p.ID
	}
	if p.Participation, err = parseParticipation(r[participation]); err != nil {
		return p, err
	}
	p.Leaver, err = parseLeaver(r[leaver])
	return p, err
}

func (m *match) seat(line int, sideName string, finish finish, player result.Player) error {
	if m.players++; m.players > result.MaxPlayers {
		return fmt.Errorf("match %q has more than %d players", m.id, result.MaxPlayers)
	}
	for _, t := range m.sides {
		if slices.ContainsFunc(t.players, func(p result.Player) bool { return p.ID == player.ID }) {
			return fmt.Errorf("player %q is in match %q twice", player.ID, m.id)
		}
	}
	at := slices.IndexFunc(m.sides, func(t team) bool { return strings.EqualFold(t.name, sideName) })
	if at < 0 {
		if err := checkLabel(side, sideName); err != nil {
			return err
		}
		at, m.sides = len(m.sides), append(m.sides, team{name: strings.Clone(sideName), line: line, finish: finish})
	}
	switch t := &m.sides[at]; {
	case t.finish != finish:
		return fmt.Errorf("side %q of match %q has another place on line %d", sideName, m.id, t.line)
	case (finish < 0) != (m.sides[0].finish < 0):
		return fmt.Errorf("match %q has both numbered places and W, L or D", m.id)
	default:
		t.players = append(t.players, player)
		return nil
	}
}

// finish dates the matches and puts them in order.
func (c *collector) finish(dateOrder string) (*File, error) {
	times, err := c.dates.resolve(dateOrder)
	if err != nil {
		return nil, err
	}
	file := &File{Results: make([]result.Result, 0, len(c.matches))}
	var uneven []*match
	for _, m := range c.matches {
		byTime := func(a, b int) int { return times[a].Compare(times[b]) }
		first, last := times[slices.MinFunc(m.dates, byTime)], times[slices.MaxFunc(m.dates, byTime)]
		if last.Sub(first) > longestMatch {
			c.faults.add(m.line, "match %q has rows from %s and from %s; each match needs an id of its own", m.id, first.Format(time.DateOnly), last.Format(time.DateOnly))
		}
		if contradiction := m.contradiction(); contradiction != "" {
			file.Warnings = append(file.Warnings, fmt.Sprintf("line %d: match %q is left out: %s", m.line, m.id, contradiction))
			continue
		}
		if slices.ContainsFunc(m.sides, func(t team) bool { return len(t.players) != len(m.sides[0].players) }) {
			uneven = append(uneven, m)
		}
		file.Results = append(file.Results, m.result(last))
	}
	if err := c.faults.err(); err != nil {
		return nil, err
	}
	if len(file.Results) == 0 {
		return nil, errors.New("no match is usable: " + file.Warnings[0])
	}
	if len(uneven) > 0 {
		file.Warnings = append(file.Warnings, fmt.Sprintf("line %d: match %q has sides of different sizes, and is rated as it stands (matches like it: %d)", uneven[0].line, uneven[0].id, len(uneven)))
	}
	file.Warnings = append(file.Warnings, c.doubtsAboutIDs()...)
	slices.SortFunc(file.Results, func(a, b result.Result) int {
		// Shorter ids first puts match 9 before match 10.
		return cmp.Or(a.PlayedAt.Compare(b.PlayedAt), cmp.Compare(len(a.MatchID), len(b.MatchID)), strings.Compare(a.MatchID, b.MatchID))
	})
	return file, nil
}

func (m *match) count(outcome finish) (sides int) {
	for _, t := range m.sides {
		if t.finish == outcome {
			sides++
		}
	}
	return sides
}

// contradiction says why a match's wins, losses and draws cannot all be true, if they cannot.
func (m *match) contradiction() string {
	all := "all its sides"
	if len(m.sides) == 2 {
		all = "both sides"
	}
	switch {
	case len(m.sides) < 2:
	case m.count(lost) == len(m.sides):
		return all + " lost"
	case m.count(won) == len(m.sides):
		return all + " won"
	case m.count(drew) == 1:
		return "only one side drew"
	}
	return ""
}

func (m *match) result(at time.Time) result.Result {
	r := result.Result{MatchID: m.id, PlayedAt: at, Sides: make([]result.Side, len(m.sides))}
	for i, t := range m.sides {
		r.Sides[i] = result.Side{Place: int(t.finish), Players: t.players}
		if t.finish < 0 {
			r.Sides[i].Place = 1
			for better := won; better > t.finish; better-- {
				r.Sides[i].Place += min(m.count(better), 1)
			}
		}
	}
	r.Sort()
	return r
}
