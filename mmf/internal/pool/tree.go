package pool

import "math"

// skills is a range of ratings.
type skills struct{ lowest, highest float64 }

// noSkills is the empty range, which every other one covers.
var noSkills = skills{math.Inf(1), math.Inf(-1)}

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
		t[at] = t[2*at]
		t[at].absorb(&t[2*at+1])
	}
	return t
}

// absorb widens a node by its sibling. The built-in min and max are slower, because they look out for NaN.
func (n *node) absorb(other *node) {
	if other.rank < n.rank {
		n.rank, n.leaf = other.rank, other.leaf
	}
	if other.reach.lowest < n.reach.lowest {
		n.reach.lowest = other.reach.lowest
	}
	if other.reach.highest > n.reach.highest {
		n.reach.highest = other.reach.highest
	}
}

func (t tree) set(leaf int32, to node) {
	for at := leaf; t[at] != to; at /= 2 {
		t[at] = to
		if at == 1 {
			return
		}
		to.absorb(&t[at^1])
	}
}

func (t tree) remove(leaf int32) { t.set(leaf, node{reach: noSkills, rank: noRank}) }

// oldest returns the leaf of the oldest ticket that suits the skill.
func (t tree) oldest(skill skills) (leaf node, ok bool) {
	if leaf.rank = noRank; len(t) > 0 {
		t.search(1, skill, &leaf)
	}
	return leaf, leaf.rank != noRank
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
