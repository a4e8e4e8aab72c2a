package backfill

import "math"

// skills is a range of ratings.
type skills struct{ lowest, highest float64 }

// noSkills is the empty range, which every other one covers.
var noSkills = skills{math.Inf(1), math.Inf(-1)}

// skillOf returns what a joiner's window must cover.
func skillOf(rating float64, known bool) skills {
	if !known {
		return noSkills
	}
	return skills{rating, rating}
}

func (s skills) covers(other skills) bool {
	return s.lowest <= other.lowest && s.highest >= other.highest
}

// tree finds the oldest ticket whose window covers a skill. Node 1 is its root, node n has 2n and 2n+1 below it,
// and the upper half is the tickets in order of rating.
//
// Older tickets have wider windows, so all that are older than the answer lie outside the answer's own window.
// A search therefore follows only the two edges of that window, and its steps grow with the tree's height.
type tree []node

type node struct {
	// reach spans the windows below it.
	reach skills
	// rank and leaf are those of the oldest ticket below it.
	rank, leaf int32
}

const noRank = math.MaxInt32

func newTree(tickets int, ticket func(nth int) (window skills, rank int32)) tree {
	t := make(tree, 2*tickets)
	for nth := range tickets {
		window, rank := ticket(nth)
		t[tickets+nth] = node{window, rank, int32(tickets + nth)}
	}
	for at := int32(tickets) - 1; at > 0; at-- {
		t[at] = t.merge(at)
	}
	return t
}

func (t tree) merge(at int32) node {
	merged, other := t[2*at], &t[2*at+1]
	if other.rank < merged.rank {
		merged.rank, merged.leaf = other.rank, other.leaf
	}
	merged.reach = skills{min(merged.reach.lowest, other.reach.lowest), max(merged.reach.highest, other.reach.highest)}
	return merged
}

func (t tree) set(leaf int32, to node) {
	t[leaf] = to
	for at := leaf / 2; at > 0; at /= 2 {
		merged := t.merge(at)
		if merged == t[at] {
			return
		}
		t[at] = merged
	}
}

// takeOldest removes the oldest ticket that suits the skill, and returns its leaf.
func (t tree) takeOldest(skill skills) (leaf node, ok bool) {
	if leaf.rank = noRank; len(t) > 0 {
		t.search(1, skill, &leaf)
	}
	if leaf.rank == noRank {
		return leaf, false
	}
	t.set(leaf.leaf, node{reach: noSkills, rank: noRank})
	return leaf, true
}

func (t tree) search(at int32, skill skills, best *node) {
	for n := &t[at]; n.rank < best.rank && n.reach.covers(skill); n = &t[at] {
		if oldest := &t[n.leaf]; oldest.reach.covers(skill) {
			*best = *oldest
			return
		}
		older := 2 * at
		if t[older].rank != n.rank {
			older++
		}
		t.search(older, skill, best)
		at = older ^ 1
	}
}
