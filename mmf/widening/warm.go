package widening

import "github.com/lineup-mm/lineup/mmf"

const (
	warmBatch = 32
	// warmReach is how many entries on either side of an anchor are likely to be wanted.
	warmReach = 4
)

// warm reads, and so brings into the processor's cache, what the next few anchors will need. It changes no result.
//
// Anchors come in order of age, which is all over an index in order of rating. In a pool that outgrows the cache each
// would wait for its entry, then its places, then its slots. Here a whole batch waits for each of those at once.
func (p *pool) warm(next []int32) {
	var batch [warmBatch]int32
	anchors, sum := batch[:0], p.warmed
	for _, anchor := range next[:min(len(next), warmBatch)] {
		if !p.taken.has(anchor) {
			anchors = append(anchors, anchor)
		}
	}
	last := int32(len(p.entries) - 1)
	for _, anchor := range anchors {
		for offset := int32(-warmReach); offset <= warmReach; offset++ {
			sum += p.entries[min(max(anchor+offset, 0), last)].age
		}
		if p.tickets[anchor] == nil {
			sum++
		}
		if p.table != nil {
			sum += p.table.Touch(max(anchor-warmReach, 0)) + p.table.Touch(min(anchor+warmReach, last))
		}
	}
	for i, anchor := range anchors {
		anchors[i] = p.places[p.entries[anchor].firstPlace].slot
	}
	last = int32(len(p.slots) - 1)
	for _, slot := range anchors {
		sum += p.slots[max(slot-warmReach, 0)].run + p.slots[slot].run + p.slots[min(slot+warmReach, last)].run
	}
	p.warmed = sum
}

// warm does the same for the attributes of the next few tickets, each of which is three pointers away.
func (d *draft) warm(next []*mmf.Ticket) {
	attributes := d.table.Set.Attributes
	if len(attributes) == 0 {
		return
	}
	for _, t := range next {
		for i := range t.Players {
			d.warmed += len(t.Players[i].Attributes)
		}
	}
	for _, t := range next {
		for i := range t.Players {
			d.warmed += int(t.Players[i].Attributes[attributes[len(attributes)-1].Name].Kind)
		}
	}
}
