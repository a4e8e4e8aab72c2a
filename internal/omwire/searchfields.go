package omwire

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// The search fields that copies offer and that another frontend's tickets are read by. docs/open-match.md lists them.
const (
	ratingField     = "rating"
	deviationField  = "deviation"
	partySizeField  = "party_size"
	queuedAtField   = "queued_at"
	playersField    = "players"
	ratingPrefix    = "rating."
	latencyPrefix   = "latency."
	attributePrefix = "attribute."
)

// What a ticket with no rating is taken to have: that of a new player.
const (
	newRating    = 1500
	newDeviation = 350
)

// lastUnixSecond is the end of the year 9999. A later queued_at is most likely in milliseconds.
const lastUnixSecond = 253402300799

func unixSeconds(t time.Time) float64 {
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9
}

// searchFields sums up a copy for pools and for functions that do not read its extension.
func searchFields(deployment string, views []View) *openmatch.SearchFields {
	ticket := views[0].Ticket
	fields := &openmatch.SearchFields{
		Tags:       []string{DeploymentTag(deployment)},
		DoubleArgs: map[string]float64{partySizeField: float64(len(ticket.Players)), queuedAtField: unixSeconds(ticket.QueuedAt)},
		StringArgs: map[string]string{},
	}
	for _, ping := range ticket.Players[0].Latency {
		if worst, ok := worstLatency(ticket.Players, ping.Region); ok {
			fields.DoubleArgs[latencyPrefix+ping.Region] = worst
		}
	}
	for _, view := range views {
		fields.Tags = append(fields.Tags, PlaylistTag(deployment, view.Playlist.ID))
		fields.DoubleArgs[ratingPrefix+view.Playlist.ID] = rules.Rating(view.Playlist, view.Ticket)
		for _, name := range view.Playlist.MatchOn {
			switch attribute := ticket.Players[0].Attributes[name]; attribute.Kind {
			case mmf.NumberAttribute:
				fields.DoubleArgs[attributePrefix+name] = attribute.Number
			case mmf.StringAttribute:
				fields.StringArgs[attributePrefix+name] = attribute.String
			}
		}
	}
	return fields
}

// worstLatency reports false if any player left the region out.
func worstLatency(players []mmf.Player, region string) (worst float64, ok bool) {
	for _, player := range players {
		at := slices.IndexFunc(player.Latency, func(ping mmf.Ping) bool { return ping.Region == region })
		if at < 0 {
			return 0, false
		}
		worst = max(worst, player.Latency[at].Millis)
	}
	return worst, true
}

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
	players := make([]mmf.Player, len(ids))
	for i, id := range ids {
		players[i] = member
		players[i].ID = id
	}
	return mmf.Ticket{ID: ticket.GetId(), QueuedAt: queuedAt, Players: players}, nil
}

func foreignMember(fields *openmatch.SearchFields, playlistID string) mmf.Player {
	member := mmf.Player{Rating: newRating, Deviation: newDeviation}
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

func byRegion(a, b mmf.Ping) int { return cmp.Compare(a.Region, b.Region) }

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
