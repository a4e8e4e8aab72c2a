package radix

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"
)

// Ages gathers what it takes to put tickets in the order of rules.OldestFirst.
type Ages struct {
	items []Item
	// idPrefixes settle most ties without a look at the ticket.
	idPrefixes []uint64
}

// NewAges has room for so many tickets.
func NewAges(tickets int) Ages { return Ages{make([]Item, 0, tickets), make([]uint64, 0, tickets)} }

// Add notes a ticket. Its index is the number of those before it.
func (a *Ages) Add(waited time.Duration, id string) {
	var prefix [8]byte
	copy(prefix[:], id)
	a.items = append(a.items, Item{Key: ^intKey(int64(waited)), Index: int32(len(a.items))})
	a.idPrefixes = append(a.idPrefixes, binary.BigEndian.Uint64(prefix[:]))
}

// OldestFirst returns the tickets in order, and uses the Ages up.
func (a *Ages) OldestFirst(sorter *Sorter, idOf func(index int32) string) []Item {
	items := sorter.Sort(a.items)
	byID := func(a, b Item) int {
		if a.Key != b.Key {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(idOf(a.Index), idOf(b.Index))
	}
	for first, end := 0, 0; first < len(items); first = end {
		for end < len(items) && items[end].Key == items[first].Key {
			end++
		}
		if tied := items[first:end]; len(tied) > 1 {
			for i := range tied {
				tied[i].Key = a.idPrefixes[tied[i].Index]
			}
			slices.SortFunc(tied, byID)
		}
	}
	return items
}
