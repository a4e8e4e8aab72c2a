package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// decodeForeign reads another frontend's ticket from its search fields. Every member of a party gets the same values.
func decodeForeign(ticket *openmatch.Ticket, p *playlist.Playlist) (mmf.Ticket, error) {
	fields := ticket.GetSearchFields()
	ids, err := foreignPartyIDs(ticket, p.Party.MaxSize)
	if err != nil {
		return mmf.Ticket{}, err
	}
	queuedAt := ticket.GetCreateTime().AsTime()
	if seconds, ok := fields.GetDoubleArgs()[queuedAtField]; ok {
		if !finite(seconds) || seconds < 0 || seconds > lastUnixSecond {
			return mmf.Ticket{}, fmt.Errorf("%s is %v; it must be a Unix time in seconds", queuedAtField, seconds)
		}
		whole, fraction := math.Modf(seconds)
		queuedAt = time.Unix(int64(whole), int64(fraction*1e9)).UTC()
	}
	member := foreignMember(fields, p.ID)
	if err := readForeignFacts(fields, &member); err != nil {
		return mmf.Ticket{}, err
	}
	players := make([]mmf.Player, len(ids))
	for i, id := range ids {
		players[i] = member
		players[i].ID = id
	}
	return mmf.Ticket{ID: ticket.GetId(), QueuedAt: queuedAt, Players: players}, nil
}

func foreignMember(fields *openmatch.SearchFields, playlistID string) mmf.Player {
	member := mmf.Player{Rating: glicko2.InitialRating, Deviation: glicko2.InitialDeviation}
	setAttribute := func(name string, attribute mmf.Attribute) {
		if member.Attributes == nil {
			member.Attributes = map[string]mmf.Attribute{}
		}
		member.Attributes[name] = attribute
	}
	for key, number := range fields.GetDoubleArgs() {
		if region, ok := strings.CutPrefix(key, latencyPrefix); ok {
			member.Latency = append(member.Latency, mmf.Ping{Region: region, Millis: number})
		} else if name, ok := strings.CutPrefix(key, attributePrefix); ok {
			setAttribute(name, mmf.Attribute{Kind: mmf.NumberAttribute, Number: number})
		}
	}
	for key, text := range fields.GetStringArgs() {
		if name, ok := strings.CutPrefix(key, attributePrefix); ok {
			setAttribute(name, mmf.Attribute{Kind: mmf.StringAttribute, String: text})
		}
	}
	slices.SortFunc(member.Latency, byRegion)
	for _, key := range []string{ratingField, ratingPrefix + playlistID} {
		if rating, ok := fields.GetDoubleArgs()[key]; ok {
			member.Rating = rating
		}
	}
	if deviation, ok := fields.GetDoubleArgs()[deviationField]; ok {
		member.Deviation = deviation
	}
	return member
}

// readForeignFacts takes another frontend's word for what Lineup's own would read with the rating.
func readForeignFacts(fields *openmatch.SearchFields, member *mmf.Player) (err error) {
	whole := func(fact ruleset.Fact, least, most float64) int32 {
		n := fields.GetDoubleArgs()[fact.String()]
		if n != math.Trunc(n) || n < least || n > most {
			err = fmt.Errorf("%s is %v; it must be a whole number from %.0f to %.0f", fact, n, least, most)
		}
		return int32(n)
	}
	member.Games, member.Streak, member.Placed = whole(ruleset.Games, 0, 1e9), whole(ruleset.Streak, -1e9, 1e9), whole(ruleset.Placed, 0, 1) == 1
	member.Tier = whole(ruleset.Tier, 0, 1e9)
	return err
}

// namedPlayers returns the ids in a ticket's players field.
func namedPlayers(fields *openmatch.SearchFields) []string {
	var ids []string
	for id := range strings.SplitSeq(fields.GetStringArgs()[playersField], ",") {
		if id = strings.TrimSpace(id); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// foreignPartyIDs returns an id for each member, and makes up those that the ticket does not give.
func foreignPartyIDs(ticket *openmatch.Ticket, maxSize int) ([]string, error) {
	ids := namedPlayers(ticket.GetSearchFields())
	size, ok := ticket.GetSearchFields().GetDoubleArgs()[partySizeField]
	if !ok {
		size = float64(max(len(ids), 1))
	}
	if size != math.Trunc(size) || size < 1 || size > float64(maxSize) {
		return nil, fmt.Errorf("%s is %v; it must be a whole number from 1 to %d", partySizeField, size, maxSize)
	}
	if len(ids) > int(size) {
		return nil, errors.New(playersField + " names more players than " + partySizeField + " allows")
	}
	for len(ids) < int(size) {
		ids = append(ids, ticket.GetId()+"/"+strconv.Itoa(len(ids)+1))
	}
	return ids, nil
}
