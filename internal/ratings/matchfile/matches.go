package matchfile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// collector groups rows into matches.
type collector struct {
	head    *header
	matches []*match
	byID    map[string]*match
	// playerIDs holds one checked copy of each id, so that no row stays in memory for its sake.
	playerIDs map[string]string
	seated    map[seat]bool
	dates     dateColumn
	finishes  finishColumn
	numbers   scoreColumns
	// unplayed holds the lines of matches that have no result yet.
	unplayed []int
	faults   faults
	// scoreFaults are those of the score and mode columns, which stop only a reader who wants scores.
	scoreFaults faults
}

type seat struct {
	match    *match
	playerID string
}

type match struct {
	id, mode string
	line     int
	// dates are indexes into the collector's.
	dates   []int
	at      time.Time
	sides   []team
	players int
}

type team struct {
	name    string
	line    int
	finish  finish
	players []result.Player
}

func newCollector(head *header) *collector {
	return &collector{
		head: head, byID: map[string]*match{}, playerIDs: map[string]string{}, seated: map[seat]bool{},
		finishes: newFinishColumn(head), numbers: scoreColumns{pointMayGroup: head.separator == ';'},
	}
}

func (c *collector) add(line int, r row) error {
	if c.head.has(playerID) {
		return c.addParticipant(line, r)
	}
	return c.addDuel(line, r)
}

func (c *collector) addParticipant(line int, r row) error {
	for _, f := range c.head.layout.required {
		if r[f] == "" {
			return fmt.Errorf("%s is empty; every row below the header must be one player in one match", fieldNames[f])
		}
	}
	r, err := r.decoded()
	if err != nil {
		return err
	}
	player, err := c.player(playerID, r)
	if err != nil {
		return err
	}
	finish, err := c.finishes.parse(r)
	if err != nil {
		return err
	}
	m, err := c.match(line, r)
	if err != nil {
		return err
	}
	if c.seated[seat{m, player.ID}] {
		return fmt.Errorf("player %q is in match %q twice", player.ID, m.id)
	}
	c.seated[seat{m, player.ID}] = true
	player.Score = c.playerScore(line, r)
	return m.seat(line, r[side], finish, player)
}

// match returns the match that a row belongs to. A row with no id is a match of its own.
func (c *collector) match(line int, r row) (*match, error) {
	m := c.byID[r[matchID]]
	if m == nil {
		m = &match{id: strings.Clone(r[matchID]), line: line}
		if c.head.has(matchID) {
			if err := r.checkID(matchID); err != nil {
				return nil, err
			}
			c.byID[m.id] = m
		}
		c.matches = append(c.matches, m)
	}
	if c.head.has(playedAt) {
		if date := c.dates.add(line, r[playedAt]); !slices.Contains(m.dates, date) {
			m.dates = append(m.dates, date)
		}
	}
	if err := m.setMode(r[mode]); err != nil {
		c.scoreFaults.add(line, "%v", err)
	}
	return m, nil
}

func (c *collector) player(id field, r row) (p result.Player, err error) {
	if p.ID = c.playerIDs[r[id]]; p.ID == "" {
		if err := r.checkID(id); err != nil {
			return p, err
		}
		p.ID = strings.Clone(r[id])
		c.playerIDs[p.ID] = p.ID
	}
	if p.Participation, err = parseParticipation(r[participation]); err != nil {
		return p, err
	}
	p.Leaver, err = parseTick(leaver, r[leaver])
	return p, err
}

func (m *match) seat(line int, sideName string, finish finish, player result.Player) error {
	if m.players++; m.players > result.MaxPlayers {
		return fmt.Errorf("match %q has more than %d players", m.id, result.MaxPlayers)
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
