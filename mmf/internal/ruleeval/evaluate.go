package ruleeval

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// nest is the value of any expression: groups of lists of items. One of less depth has a single group, or a single list.
type nest struct {
	items []float64
	// lists has the end of each list in items, and groups the end of each group in lists.
	lists, groups []int32
}

func (n *nest) reset()    { n.items, n.lists, n.groups = n.items[:0], n.lists[:0], n.groups[:0] }
func (n *nest) endList()  { n.lists = append(n.lists, int32(len(n.items))) }
func (n *nest) endGroup() { n.groups = append(n.groups, int32(len(n.lists))) }

// between returns the items of the lists from first up to end.
func (n *nest) between(first, end int32) []float64 {
	if first == end {
		return nil
	}
	if first == 0 {
		return n.items[:n.lists[end-1]]
	}
	return n.items[n.lists[first-1]:n.lists[end-1]]
}

func (n *nest) list(i int) []float64 { return n.between(int32(i), int32(i+1)) }

// group returns a group's range of lists.
func (n *nest) group(i int) (first, end int32) {
	if i > 0 {
		first = n.groups[i-1]
	}
	return first, n.groups[i]
}

// scratch is the memory of an evaluation.
type scratch struct {
	measured, reference, spare nest
	pooled                     []float64
}

// evaluate computes an expression over the line-up.
func (t *Table) evaluate(e *ruleset.Expr, into *nest) {
	if e.Arg == nil {
		t.gather(e, into)
		return
	}
	t.evaluate(e.Arg, into)
	if e.Func == ruleset.Flatten {
		if e.Arg.Shape.Depth < 3 {
			into.lists = append(into.lists[:0], int32(len(into.items)))
		}
		into.groups = append(into.groups[:0], int32(len(into.lists)))
		return
	}
	result := &t.spare
	result.reset()
	for g := range into.groups {
		first, end := into.group(g)
		if e.Func == ruleset.SetIntersection {
			if first == end {
				continue
			}
			result.items = append(result.items, t.common(into, first, end)...)
		}
		for i := first; i < end && e.Func != ruleset.SetIntersection; i++ {
			// An empty list has a count and a sum, and nothing else.
			if list := into.list(int(i)); len(list) > 0 || e.Func == ruleset.Count || e.Func == ruleset.Sum {
				result.items = append(result.items, aggregate(e.Func, list))
			}
		}
		result.endList()
	}
	result.endGroup()
	*into, *result = *result, *into
}

func (t *Table) gather(path *ruleset.Expr, into *nest) {
	into.reset()
	for _, side := range path.Sides {
		if len(t.sides[side]) == 0 && !t.inPlay[side] {
			continue
		}
		if path.Leaf == ruleset.TeamLeaf {
			into.items = append(into.items, 0)
			continue
		}
		for _, ticket := range t.sides[side] {
			t.gatherTicket(path, &t.rows[ticket], into)
		}
		if path.Shape.Owned {
			into.endGroup()
		} else {
			into.endList()
		}
	}
	if path.Leaf == ruleset.TeamLeaf {
		into.endList()
	}
	if !path.Shape.Owned {
		into.endGroup()
	}
	t.Work += 2 + len(into.items)/4
}

func (t *Table) gatherTicket(path *ruleset.Expr, r *row, into *nest) {
	width, players := len(t.Set.Columns), int(r.players)
	if path.OncePerParty {
		players = 1
	}
	for at := int(r.first)*width + path.Column; players > 0; at, players = at+width, players-1 {
		switch {
		case path.Leaf == ruleset.PlayerLeaf:
			into.items = append(into.items, 0)
		case math.IsNaN(t.cells[at]):
		case path.Shape.Owned:
			list := t.lists[int(t.cells[at])]
			into.items = append(into.items, t.items[list.first:list.end]...)
			into.endList()
		default:
			into.items = append(into.items, t.cells[at])
		}
	}
}

// common returns the values that are in each of the lists from first up to end. It is valid until the next call.
func (t *Table) common(n *nest, first, end int32) []float64 {
	t.pooled = append(t.pooled[:0], distinct(n.list(int(first)))...)
	for i := first + 1; i < end && len(t.pooled) > 0; i++ {
		list := n.list(int(i))
		t.pooled = slices.DeleteFunc(t.pooled, func(item float64) bool { return !slices.Contains(list, item) })
	}
	return t.pooled
}

// aggregate may reorder the list.
func aggregate(f ruleset.Func, list []float64) float64 {
	numbers := newTally()
	for _, x := range list {
		numbers.add(x)
	}
	switch f {
	case ruleset.Count:
		return numbers.n
	case ruleset.Sum:
		return numbers.sum
	case ruleset.Min:
		return numbers.least
	case ruleset.Max:
		return numbers.most
	case ruleset.Median:
		slices.Sort(list)
		return (list[(len(list)-1)/2] + list[len(list)/2]) / 2
	case ruleset.StdDev:
		mean, squares := numbers.by(ruleset.Mean), 0.0
		for _, x := range list {
			squares += (x - mean) * (x - mean)
		}
		return math.Sqrt(squares / numbers.n)
	default:
		return numbers.by(ruleset.Mean)
	}
}
