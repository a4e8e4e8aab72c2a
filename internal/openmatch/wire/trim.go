package wire

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission/declaration"
	"github.com/lineup-mm/lineup/mmf"
)

// trimmedPrefix and a playlist's id name the search field that says what the playlist read when a copy was trimmed.
const trimmedPrefix = "trimmed."

// needs is what a playlist's function can read of the parts of a player that a copy may leave out.
type needs struct {
	everything, roles, avoid bool
	attributes               []string
}

func needsOf(p *playlist.Playlist) needs {
	if _, _, outside := p.FunctionAddress(); outside {
		return needs{everything: true}
	}
	n := needs{roles: len(p.Roles) > 0, attributes: slices.Clone(p.MatchOn)}
	// An avoid list is of team-mates.
	n.avoid = slices.ContainsFunc(p.Teams, func(group playlist.TeamGroup) bool { return group.Size > 1 })
	for _, declared := range declaration.AttributesOf(p) {
		n.attributes = append(n.attributes, declared.Name, declared.Key)
	}
	return n
}

// digest is a whole number, so that a search field holds it exactly.
func (n needs) digest() float64 {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%t %t %t %q", n.everything, n.roles, n.avoid, n.attributes)
	return float64(hash.Sum64() >> 12)
}

// EncodeTrimmedCopy is EncodeCopy without the attributes, roles and avoid lists that none of the playlists' functions can read.
// A copy that lacks something says what it was trimmed for, so that OutdatedPools finds it once that has changed.
func EncodeTrimmedCopy(deployment string, epoch uint64, views []View) (*openmatch.Ticket, error) {
	if err := checkViews(views); err != nil {
		return nil, err
	}
	var all needs
	for _, view := range views {
		n := needsOf(view.Playlist)
		all = needs{all.everything || n.everything, all.roles || n.roles, all.avoid || n.avoid, append(all.attributes, n.attributes...)}
	}
	// What the views share is encoded from the first.
	shared, trimmed := all.trim(views[0].Ticket)
	if !trimmed {
		return EncodeCopy(deployment, epoch, views)
	}
	ticket, err := EncodeCopy(deployment, epoch, append([]View{{views[0].Playlist, shared}}, views[1:]...))
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		ticket.SearchFields.DoubleArgs[trimmedPrefix+view.Playlist.ID] = needsOf(view.Playlist).digest()
	}
	return ticket, nil
}

func (n needs) trim(whole *mmf.Ticket) (_ *mmf.Ticket, trimmed bool) {
	if n.everything {
		return whole, false
	}
	ticket := *whole
	ticket.Players = slices.Clone(whole.Players)
	for i, sent := range whole.Players {
		player := &ticket.Players[i]
		player.Attributes = maps.Clone(sent.Attributes)
		maps.DeleteFunc(player.Attributes, func(name string, _ mmf.Attribute) bool { return !slices.Contains(n.attributes, name) })
		if !n.roles {
			player.Roles = nil
		}
		if !n.avoid {
			player.Avoid = nil
		}
		trimmed = trimmed || len(player.Avoid) < len(sent.Avoid) || len(player.Attributes) < len(sent.Attributes) || len(player.Roles) < len(sent.Roles)
	}
	return &ticket, trimmed
}

// OutdatedPools hold the copies that were trimmed when the playlist read something other than it does now.
// There are two, because Open Match has no filter for "not equal".
func OutdatedPools(deployment string, p *playlist.Playlist) (pools []*openmatch.Pool) {
	digest := needsOf(p).digest()
	for _, bounds := range [][2]float64{{-1, digest - 1}, {digest + 1, math.MaxInt64}} {
		pool := TaggedPool(p.ID, PlaylistTag(deployment, p.ID))
		pool.DoubleRangeFilters = []*openmatch.DoubleRangeFilter{{DoubleArg: trimmedPrefix + p.ID, Min: bounds[0], Max: bounds[1]}}
		pools = append(pools, pool)
	}
	return pools
}
