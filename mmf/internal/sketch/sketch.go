// Package sketch lets tests write playlists and tickets in a line each.
package sketch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/poolgen"
	"github.com/lineup-mm/lineup/mmf"
)

// Pass returns a pass of the playlist, which is given as the keys of a YAML flow mapping without its id.
//
// Tickets are separated by semicolons. Each is an id and then any of: x3 (a party of three, the others being named
// like A2 and A3), a rating, a wait such as 20s, a latency such as eu:30, avoid=B, met=B (ten seconds ago),
// roles=tank,damage, and attributes: the string build=7 or the number level=#7.
// Players are 1500 / 100 unless it says otherwise.
func Pass(tb testing.TB, keys, tickets string) mmf.Pass {
	tb.Helper()
	config, err := playlist.Parse("sketch", []byte("playlists: [{id: test, "+keys+"}]"))
	if err != nil {
		tb.Fatal(err)
	}
	pass := mmf.Pass{Playlist: config.Playlists[0], Now: poolgen.Now}
	for text := range strings.SplitSeq(tickets, ";") {
		if words := strings.Fields(text); len(words) > 0 {
			pass.Tickets = append(pass.Tickets, ticket(tb, words[0], words[1:]))
		}
	}
	return pass
}

func ticket(tb testing.TB, id string, words []string) *mmf.Ticket {
	tb.Helper()
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil {
			tb.Fatalf("ticket %s: %v", id, err)
		}
		return n
	}
	t, size := &mmf.Ticket{ID: id, QueuedAt: poolgen.Now}, 1
	player := mmf.Player{ID: id, Rating: 1500, Deviation: 100, Attributes: map[string]mmf.Attribute{}}
	for _, word := range words {
		key, value, assigns := strings.Cut(word, "=")
		region, millis, pings := strings.Cut(word, ":")
		waited, notAWait := time.ParseDuration(word)
		switch {
		case key == "avoid":
			player.Avoid = append(player.Avoid, value)
		case key == "met":
			player.Opponents = append(player.Opponents, mmf.Opponent{ID: value, MetAt: poolgen.Now.Add(-10 * time.Second)})
		case key == "roles":
			player.Roles = strings.Split(value, ",")
		case assigns && strings.HasPrefix(value, "#"):
			player.Attributes[key] = mmf.Attribute{Kind: mmf.NumberAttribute, Number: number(value[1:])}
		case assigns:
			player.Attributes[key] = mmf.Attribute{Kind: mmf.StringAttribute, String: value}
		case pings:
			player.Latency = append(player.Latency, mmf.Ping{Region: region, Millis: number(millis)})
		case word[0] == 'x':
			size = int(number(word[1:]))
		case notAWait == nil:
			t.QueuedAt = poolgen.Now.Add(-waited)
		default:
			player.Rating = number(word)
		}
	}
	slices.SortFunc(player.Latency, func(a, b mmf.Ping) int { return cmp.Compare(a.Region, b.Region) })
	for n := range size {
		t.Players = append(t.Players, player)
		player.ID = id + strconv.Itoa(n+2)
	}
	return t
}

// Many repeats a ticket, with the ids prefix1_, prefix2_ and so on, which no party member's id can equal.
func Many(count int, prefix, words string) string {
	var text strings.Builder
	for n := range count {
		text.WriteString("; " + prefix + strconv.Itoa(n+1) + "_ " + words)
	}
	return text.String() + ";"
}

// Matches writes proposals as "A B v C D +1 @eu; …", where +1 is a bot. Each side's tickets are sorted.
// One that joins match m is written "m: A v -", with every side of the match.
func Matches(proposals ...mmf.Proposal) string {
	var matches []string
	for _, proposal := range proposals {
		var sides []string
		for _, side := range proposal.Sides {
			var words []string
			for _, t := range side.Tickets {
				words = append(words, t.ID)
			}
			slices.Sort(words)
			if side.Bots > 0 {
				words = append(words, "+"+strconv.Itoa(side.Bots))
			}
			sides = append(sides, strings.Join(words, " "))
		}
		if proposal.Joins != nil {
			matches = append(matches, joiners(proposal))
			continue
		}
		matches = append(matches, strings.TrimSuffix(strings.Join(sides, " v ")+" @"+proposal.Region, " @"))
	}
	return strings.Join(matches, "; ")
}
