package rules

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// MatchKey is an opaque value that two tickets share exactly when the playlist's MatchOn lets them meet.
// A missing attribute is a value of its own, and the order of a list does not count.
// It is not ok if the ticket's own players differ, for such a ticket can never play.
func MatchKey(p *playlist.Playlist, t *mmf.Ticket) (key string, ok bool) {
	if len(p.MatchOn) == 0 {
		return "", true
	}
	var space, otherSpace [64]byte
	first := appendAttributes(space[:0], &t.Players[0], p.MatchOn)
	for i := 1; i < len(t.Players); i++ {
		if !bytes.Equal(first, appendAttributes(otherSpace[:0], &t.Players[i], p.MatchOn)) {
			return "", false
		}
	}
	return string(first), true
}

func checkMatchOn(p *playlist.Playlist, tickets []*mmf.Ticket) error {
	var want, got []byte
	for i, name := range p.MatchOn {
		want = appendAttributes(want[:0], &tickets[0].Players[0], p.MatchOn[i:i+1])
		for _, t := range tickets {
			for j := range t.Players {
				if got = appendAttributes(got[:0], &t.Players[j], p.MatchOn[i:i+1]); !bytes.Equal(got, want) {
					return fmt.Errorf("the players do not all have the same %q", name)
				}
			}
		}
	}
	return nil
}

// appendAttributes writes kinds and lengths too, so that no two different values give the same bytes.
func appendAttributes(key []byte, player *mmf.Player, names []string) []byte {
	for _, name := range names {
		value := player.Attributes[name]
		key = append(key, byte(value.Kind))
		switch value.Kind {
		case mmf.NumberAttribute:
			key = appendNumber(key, value.Number)
		case mmf.StringAttribute:
			key = appendString(key, value.String)
		case mmf.StringListAttribute:
			key = binary.AppendUvarint(key, uint64(len(value.Strings)))
			for _, item := range slices.Sorted(slices.Values(value.Strings)) {
				key = appendString(key, item)
			}
		case mmf.NumberMapAttribute:
			key = binary.AppendUvarint(key, uint64(len(value.Numbers)))
			for _, item := range slices.Sorted(maps.Keys(value.Numbers)) {
				key = appendNumber(appendString(key, item), value.Numbers[item])
			}
		}
	}
	return key
}

func appendString(key []byte, s string) []byte {
	return append(binary.AppendUvarint(key, uint64(len(s))), s...)
}

func appendNumber(key []byte, n float64) []byte {
	if n == 0 {
		n = 0 // minus zero has other bits
	}
	return binary.LittleEndian.AppendUint64(key, math.Float64bits(n))
}
