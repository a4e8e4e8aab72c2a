package poolfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// largestNumber keeps sums of ratings far from overflow, and a wait in seconds within a time.Duration.
const largestNumber = 1e9

func (r *reader) ticket(text []byte) (*mmf.Ticket, error) {
	line, err := r.parser.parse(text)
	if err != nil {
		return nil, err
	}
	if err := r.claim(r.ticketLines, "ticket", line.ID); err != nil {
		return nil, err
	}
	if len(line.Players) == 0 {
		return nil, fmt.Errorf("ticket %q has no players", line.ID)
	}
	if err := checkRange("waited", &line.Waited, 0); err != nil {
		return nil, err
	}
	t := &mmf.Ticket{ID: line.ID, QueuedAt: r.secondsAgo(line.Waited), Players: make([]mmf.Player, len(line.Players))}
	for i := range line.Players {
		if err := r.claim(r.playerLines, "player", line.Players[i].ID); err != nil {
			return nil, err
		}
		if t.Players[i], err = r.player(&line.Players[i]); err != nil {
			return nil, fmt.Errorf("player %q: %w", line.Players[i].ID, err)
		}
	}
	if r.Check != nil {
		return t, r.Check(t, r.line)
	}
	return t, nil
}

func (r *reader) claim(lines map[string]int, what, id string) error {
	if id == "" {
		return fmt.Errorf("a %s has no id", what)
	}
	if first, seen := lines[id]; seen {
		return fmt.Errorf("duplicate %s id %q, first seen on line %d", what, id, first)
	}
	lines[id] = r.line
	return nil
}

func (r *reader) secondsAgo(seconds float64) time.Time {
	return r.Now.Add(-time.Duration(math.Round(seconds * float64(time.Second))))
}

func checkRange(name string, value *float64, least float64) error {
	switch {
	case value == nil:
		return fmt.Errorf("%s is null; it must be a number", name)
	case *value < least || *value > largestNumber:
		return fmt.Errorf("%s is %g; it must be from %.0f to %.0f", name, *value, least, largestNumber)
	default:
		return nil
	}
}

func (r *reader) player(line *playerLine) (mmf.Player, error) {
	player := mmf.Player{ID: line.ID, Rating: glicko2.InitialRating, Deviation: glicko2.InitialDeviation, Roles: line.Roles, Avoid: line.Avoid}
	player.Games, player.Streak = int32(line.Games), int32(line.Streak)
	// They are read as floats, since a data frame saves 4 as 4.0.
	if float64(player.Games) != line.Games || float64(player.Streak) != line.Streak {
		return player, fmt.Errorf("games is %g and streak is %g; both must be whole numbers", line.Games, line.Streak)
	}
	if player.Tier = int32(line.Tier); float64(player.Tier) != line.Tier || player.Tier < 0 {
		return player, fmt.Errorf("tier is %g; it must be a tier's number, from 1, or 0 for none", line.Tier)
	}
	if line.Rating != nil {
		player.Rating = *line.Rating
	}
	if line.Deviation != nil {
		player.Deviation = *line.Deviation
	}
	var latencyErr, opponentsErr, attributesErr error
	player.Latency, latencyErr = r.pings(line.Latency)
	player.Opponents, opponentsErr = r.opponents(line.Opponents)
	player.Attributes, attributesErr = attributes(line.Attributes)
	return player, cmp.Or(checkRange("rating", &player.Rating, -largestNumber), checkRange("deviation", &player.Deviation, 0),
		checkRange("games", &line.Games, 0), latencyErr, opponentsErr, attributesErr)
}

func (r *reader) pings(latency map[string]*float64) ([]mmf.Ping, error) {
	pings := slices.Grow([]mmf.Ping(nil), len(latency))
	for _, name := range slices.Sorted(maps.Keys(latency)) {
		region, err := r.region(name)
		if err != nil {
			return nil, err
		}
		if err := checkRange("latency", latency[name], 0); err != nil {
			return nil, fmt.Errorf("region %q: %w", name, err)
		}
		pings = append(pings, mmf.Ping{Region: region, Millis: *latency[name]})
	}
	return pings, nil
}

func (r *reader) region(name string) (string, error) {
	if known, ok := r.regions[name]; ok {
		return known, nil
	}
	if name == "" {
		return "", errors.New("latency has a region with no name")
	}
	if len(r.Regions) > 0 && !slices.ContainsFunc(r.Regions, func(region playlist.Region) bool { return region.ID == name }) {
		return "", fmt.Errorf("latency names the region %q, which is not among the config's regions", name)
	}
	r.regions[name] = name
	return name, nil
}

func (r *reader) opponents(ago map[string]*float64) ([]mmf.Opponent, error) {
	if len(ago) == 0 {
		return nil, nil
	}
	var opponents []mmf.Opponent
	for _, id := range slices.Sorted(maps.Keys(ago)) {
		if err := checkRange("the time since they met", ago[id], 0); err != nil {
			return nil, fmt.Errorf("opponent %q: %w", id, err)
		}
		opponents = append(opponents, mmf.Opponent{ID: id, MetAt: r.secondsAgo(*ago[id])})
	}
	return opponents, nil
}

func attributes(raw map[string]json.RawMessage) (map[string]mmf.Attribute, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	values := make(map[string]mmf.Attribute, len(raw))
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		value, ok := attribute(raw[name])
		if !ok {
			return nil, fmt.Errorf("attribute %q must be a finite number, a string, a list of strings, or an object of numbers", name)
		}
		values[name] = value
	}
	return values, nil
}

func attribute(raw json.RawMessage) (value mmf.Attribute, ok bool) {
	switch raw[0] {
	case '"':
		value.Kind = mmf.StringAttribute
		ok = json.Unmarshal(raw, &value.String) == nil
	case '[':
		var items []*string
		if ok = json.Unmarshal(raw, &items) == nil && !slices.Contains(items, nil); ok {
			value.Kind = mmf.StringListAttribute
			for _, item := range items {
				value.Strings = append(value.Strings, *item)
			}
		}
	case '{':
		var items map[string]*float64
		if ok = json.Unmarshal(raw, &items) == nil && !slices.Contains(slices.Collect(maps.Values(items)), nil); ok {
			value.Kind, value.Numbers = mmf.NumberMapAttribute, make(map[string]float64, len(items))
			for key, item := range items {
				value.Numbers[key] = *item
			}
		}
	case 'n': // null, which json.Unmarshal would take for zero
	default:
		value.Kind = mmf.NumberAttribute
		ok = json.Unmarshal(raw, &value.Number) == nil
	}
	return value, ok
}
