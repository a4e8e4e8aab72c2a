package lifecycle

import (
	"encoding/binary"

	"github.com/lineup-mm/lineup/internal/store"
)

// ShortID is how many characters of an id are enough to look it up. They spell 40 bits, which a score holds exactly.
const ShortID = 8

// IDScore returns the number that an id's first characters spell, unless no id of Lineup's begins so.
func IDScore(id string) (score float64, possible bool) {
	if len(id) < ShortID {
		return 0, false
	}
	var bits [8]byte
	_, err := idEncoding.Decode(bits[3:], []byte(id[:ShortID]))
	return float64(binary.BigEndian.Uint64(bits[:])), err == nil
}

// idListing returns a record's entry in the IDIndex. A blank record has none.
func idListing(prefix, id string) []store.IndexChange {
	score, possible := IDScore(id)
	if !possible {
		return nil
	}
	return []store.IndexChange{{Index: IDIndex, Entry: store.Entry{Member: prefix + id, Score: score}}}
}
