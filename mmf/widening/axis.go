package widening

import (
	"math"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
)

// slack keeps a bound from cutting off, by rounding, a ticket that its rule allows.
const slack = 1e-6

// axis is the order of a pool's lanes, and how far along it an anchor looks. It is the rating, unless the playlist has
// no skill window and its rule set wants players close in an attribute.
//
// A distance rule on anything else cuts the lanes into cells. Two grids of them overlap by half, so any tickets within
// that distance of one another share a cell of one grid or the other, and a ticket is in a lane for each.
type axis struct {
	skill playlist.Ramp
	table *ruleeval.Table
	// column is that of the attribute, or ruleset.None for the rating. The spans bound it.
	column int
	spans  []ruleset.Bound
	// cellWidth is 0 if there are no cells.
	cellColumn int
	cellWidth  float64
}

func axisOf(p *playlist.Playlist, table *ruleeval.Table) *axis {
	a := &axis{skill: p.Skill.Ramp, table: table, column: ruleset.None}
	if table == nil {
		return a
	}
	if math.IsInf(p.Skill.Start, 1) {
		a.column = table.Set.Plan.Axis
	}
	for _, span := range table.Set.Plan.Spans {
		switch widest := span.Widest(ruleset.Forever); {
		case span.Column == a.column:
			a.spans = append(a.spans, span)
		case a.cellWidth == 0 && !math.IsInf(widest, 1):
			a.cellColumn, a.cellWidth = span.Column, 2*loosened(widest)
		}
	}
	return a
}

func loosened(bound float64) float64 { return bound*(1+slack) + slack }

// locate returns a ticket's place on the axis, and its window.
func (a *axis) locate(ticket int32, rating float64, waited time.Duration) (place, window float64) {
	if a.column == ruleset.None {
		return rating, a.skill.At(waited)
	}
	window = math.Inf(1)
	for _, span := range a.spans {
		window = min(window, loosened(span.Widest(max(waited, 0))))
	}
	return a.table.Mean(ticket, a.column), window
}

// appendCells appends a ticket's cells, first the one in whose middle it is.
func (a *axis) appendCells(cells []float64, ticket int32) []float64 {
	if a.cellWidth == 0 {
		return append(cells, 0)
	}
	// A cell is named by its middle, in half widths.
	halves := 2 * a.table.Mean(ticket, a.cellColumn) / a.cellWidth
	below := math.Floor(halves)
	if halves-below < 0.5 {
		return append(cells, below, below+1)
	}
	return append(cells, below+1, below)
}
