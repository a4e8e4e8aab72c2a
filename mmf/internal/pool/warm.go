package pool

// WarmBatch is how many anchors Warm reads ahead for.
const WarmBatch = 32

// Warm reads, and so brings into the processor's cache, what the next few anchors will need. What it returns means
// nothing, and only keeps the compiler from dropping the reads.
//
// Anchors come in order of age, which is all over an index in order of rating. In a pool that outgrows the cache each
// would wait for its entry, then its places, then its slots. Here a whole batch waits for each of those at once.
func (p *Pool) Warm(next []int32) (sum int32) {
	const reach = 4 // so many neighbours on either side are likely to be wanted
	var batch [WarmBatch]int32
	anchors := batch[:0]
	for _, anchor := range next[:min(len(next), WarmBatch)] {
		if !p.Taken(anchor) {
			anchors = append(anchors, anchor)
		}
	}
	for _, anchor := range anchors {
		for at := max(anchor-reach, 0); at <= min(anchor+reach, int32(len(p.Entries)-1)); at++ {
			sum += p.Entries[at].Age
		}
		if p.Set.Tickets[anchor] == nil {
			sum++
		}
	}
	for i, anchor := range anchors {
		anchors[i] = p.places[p.Entries[anchor].firstPlace].slot
	}
	for _, slot := range anchors {
		sum += p.slots[max(slot-reach, 0)].run + p.slots[slot].run + p.slots[min(slot+reach, int32(len(p.slots)-1))].run
	}
	return sum
}
