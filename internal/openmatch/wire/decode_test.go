package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire/slim"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
)

var (
	trios  = playlist.New("trios", playlist.TeamGroup{Count: 2, Size: 3})
	casual = playlist.New("casual", playlist.TeamGroup{Count: 2, Size: 3})
	noon   = time.Date(2030, 1, 1, 12, 0, 0, 250_000_000, time.UTC)
)

// fullTicket sets every field of a ticket and a player.
func fullTicket() *mmf.Ticket {
	return &mmf.Ticket{ID: "t1", QueuedAt: noon, Players: []mmf.Player{{
		ID: "ädä", Rating: 1512.5, Deviation: 80, Games: 12, Streak: -3, Placed: true, Tier: 4,
		Latency: []mmf.Ping{{Region: "asia", Millis: 200}, {Region: "eu", Millis: 0}},
		Attributes: map[string]mmf.Attribute{
			"level": {Kind: mmf.NumberAttribute},
			"build": {Kind: mmf.StringAttribute, String: "7"},
			"modes": {Kind: mmf.StringListAttribute, Strings: []string{"b", "", "a"}},
			"aim":   {Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{"bow": -1.5, "": 0}},
		},
		Roles: []string{"tank", "healer"}, Avoid: []string{"cy"}, Opponents: []mmf.Opponent{{ID: "di", MetAt: noon.Add(-time.Hour)}},
	}, {ID: "bo", Rating: 1400, Latency: []mmf.Ping{{Region: "eu", Millis: 31}}}}}
}

func encoded(tb testing.TB, message proto.Message) []byte {
	tb.Helper()
	data, err := proto.Marshal(message)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func copyOf(tb testing.TB, views ...View) *openmatch.Ticket {
	tb.Helper()
	ticket, err := EncodeCopy("game", 7, views)
	if err != nil {
		tb.Fatal(err)
	}
	ticket.Id = "copy"
	return ticket
}

func read(tb testing.TB, ticket *openmatch.Ticket, p *playlist.Playlist, deployment string) (e entry, err error) {
	tb.Helper()
	err = (&decoder{playlist: p, deployment: deployment}).ticket(encoded(tb, ticket), &e)
	return e, err
}

func TestFullTicketSetsEveryFieldThatACopyMustCarry(t *testing.T) {
	for _, value := range []reflect.Value{reflect.ValueOf(*fullTicket()), reflect.ValueOf(fullTicket().Players[0])} {
		for field, content := range value.Fields() {
			if content.IsZero() {
				t.Errorf("%v.%s is new: add it to fullTicket, extensions.proto, slim.proto, copy.go and decode.go", value.Type(), field.Name)
			}
		}
	}
}

func TestEachPlaylistReadsItsOwnViewOfACopy(t *testing.T) {
	other := fullTicket()
	other.Players[0].Rating, other.Players[0].Deviation, other.Players[0].Opponents = 900, 350, nil
	other.Players[0].Games, other.Players[0].Streak, other.Players[0].Placed, other.Players[0].Tier = 1, 1, false, 2
	views := []View{{trios, fullTicket()}, {casual, other}}
	for _, view := range views {
		got, err := read(t, copyOf(t, views...), view.Playlist, "game")
		if diff := cmp.Diff(*view.Ticket, got.Ticket); err != nil || diff != "" || got.epoch != 7 || got.openMatchID != "copy" {
			t.Errorf("%s: error %v, epoch %d, id %q, difference:\n%s", view.Playlist.ID, err, got.epoch, got.openMatchID, diff)
		}
	}
}

func TestRandomTicketsSurviveOneDecoder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		pass := poolgen.RandomPass(rng, poolgen.RandomPlaylist(rng), 200)
		page := &openmatch.QueryTicketsResponse{}
		for _, ticket := range pass.Tickets {
			page.Tickets = append(page.Tickets, copyOf(t, View{pass.Playlist, ticket}))
		}
		pool := readPage(t, page, pass.Playlist)
		for i, e := range pool.entries {
			if diff := cmp.Diff(pass.Tickets[i], &e.Ticket, cmpopts.EquateEmpty()); diff != "" {
				t.Fatal(diff)
			}
		}
		if len(pool.entries) != len(pass.Tickets) {
			t.Fatalf("read %d of %d tickets: %v", len(pool.entries), len(pass.Tickets), pool.FirstFault)
		}
	}
}

func readPage(t *testing.T, response *openmatch.QueryTicketsResponse, p *playlist.Playlist) *Pool {
	t.Helper()
	for i, ticket := range response.Tickets[1:] {
		if ticket.Id == "copy" {
			ticket.Id += fmt.Sprint(i)
		}
	}
	var page slim.Page
	if err := page.UnmarshalVTUnsafe(encoded(t, response)); err != nil {
		t.Fatal(err)
	}
	c := newCache(p, "")
	return c.pool(c.decode(nil, page.Tickets, noon), noon)
}

func TestATicketKeepsNothingOfThoseAroundIt(t *testing.T) {
	bare := &mmf.Ticket{ID: "t2", QueuedAt: noon, Players: []mmf.Player{{ID: "eve"}}}
	other := fullTicket()
	other.ID, other.Players[0].ID, other.Players[1].ID = "t3", "gus", "hal"
	other.Players[0].Roles, other.Players[0].Avoid = []string{"scout"}, []string{"fay"}
	cut := copyOf(t, View{trios, fullTicket()})
	value := cut.Extensions[TicketKey].GetValue()
	cut.Extensions[TicketKey].Value = value[:len(value)-1]
	pool := readPage(t, &openmatch.QueryTicketsResponse{Tickets: []*openmatch.Ticket{
		copyOf(t, View{trios, fullTicket()}), cut, copyOf(t, View{trios, bare}), copyOf(t, View{trios, other}),
	}}, trios)
	var got []*mmf.Ticket
	for _, e := range pool.entries {
		got = append(got, &e.Ticket)
	}
	if diff := cmp.Diff([]*mmf.Ticket{fullTicket(), bare, other}, got); diff != "" || pool.Malformed != 1 {
		t.Errorf("%d malformed, want 1; difference:\n%s", pool.Malformed, diff)
	}
}

func TestTextThatIsNotUTF8IsRefused(t *testing.T) {
	for _, text := range []string{"t1", "game", "ädä", "asia", "level", "bow", "tank", "cy", "di"} {
		ticket := copyOf(t, View{trios, fullTicket()})
		value := ticket.Extensions[TicketKey].GetValue()
		value[bytes.Index(value, []byte(text))] = 0xff
		if _, err := read(t, ticket, trios, ""); !errors.Is(err, errUndecodable) {
			t.Errorf("with %q damaged: got %v", text, err)
		}
	}
}

func TestCopyOffersSearchFields(t *testing.T) {
	p := *trios
	p.MatchOn = []string{"build", "level", "modes"}
	want := &openmatch.SearchFields{
		Tags: []string{"lineup/game", "lineup/game/trios"},
		DoubleArgs: map[string]float64{
			"party_size": 2, "queued_at": 1893499200.25, "latency.eu": 31, "attribute.level": 0,
			"rating.trios": 1456.25 + 0.5*(1512.5-1456.25) + 20,
		},
		StringArgs: map[string]string{"attribute.build": "7"},
	}
	if got := copyOf(t, View{&p, fullTicket()}).GetSearchFields(); !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTagsCannotCollide(t *testing.T) {
	names := []string{"", "a", "b", "a/b", "a/", "/b", "a%2Fb", "/", "%"}
	owners := map[string][]string{}
	for _, deployment := range names {
		owners[DeploymentTag(deployment)] = append(owners[DeploymentTag(deployment)], deployment)
		for _, id := range names {
			owners[PlaylistTag(deployment, id)] = append(owners[PlaylistTag(deployment, id)], deployment+" and "+id)
		}
	}
	for tag, sharers := range owners {
		if len(sharers) > 1 {
			t.Errorf("%q is the tag of %q", tag, sharers)
		}
	}
}

func TestViewsOfDifferentTicketsMakeNoCopy(t *testing.T) {
	smaller := fullTicket()
	smaller.Players = smaller.Players[:1]
	for _, views := range [][]View{nil, {{trios, &mmf.Ticket{ID: "t"}}}, {{trios, fullTicket()}, {casual, smaller}}} {
		if _, err := EncodeCopy("game", 1, views); err == nil {
			t.Errorf("made a copy of %v", views)
		}
	}
}

func TestMalformedCopyIsRefusedWithItsCause(t *testing.T) {
	edited := func(edit func(*mmf.Ticket)) *openmatch.Ticket {
		ticket := fullTicket()
		edit(ticket)
		return copyOf(t, View{trios, ticket})
	}
	whole := func() *openmatch.Ticket { return edited(func(*mmf.Ticket) {}) }
	cut, mistyped := whole(), whole()
	cut.Extensions[TicketKey].Value = cut.Extensions[TicketKey].GetValue()[:40]
	mistyped.Extensions[TicketKey].TypeUrl = "example.com/Other"
	elsewhere, _ := EncodeCopy("other", 1, []View{{trios, fullTicket()}})
	for cause, ticket := range map[string]*openmatch.Ticket{
		"cannot be decoded":        cut,
		"example.com/Other":        mistyped,
		`deployment "other"`:       elsewhere,
		"no lineup.ticket":         {Id: "foreign"},
		`not in playlist "trios"`:  copyOf(t, View{casual, fullTicket()}),
		"no valid queue time":      edited(func(t *mmf.Ticket) { t.QueuedAt = time.Time{} }),
		"the id is empty":          edited(func(t *mmf.Ticket) { t.Players[1].ID = "" }),
		"rating is NaN":            edited(func(t *mmf.Ticket) { t.Players[1].Rating = math.NaN() }),
		"deviation is -1":          edited(func(t *mmf.Ticket) { t.Players[1].Deviation = -1 }),
		`latency to "eu" is +Inf`:  edited(func(t *mmf.Ticket) { t.Players[1].Latency[0].Millis = math.Inf(1) }),
		`"eu" is empty or repeat`:  edited(func(t *mmf.Ticket) { t.Players[0].Latency[0].Region = "eu" }),
		`attribute "aim" is not f`: edited(func(t *mmf.Ticket) { t.Players[0].Attributes["aim"].Numbers["bow"] = math.NaN() }),
	} {
		if _, err := read(t, ticket, trios, "game"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func foreign(numbers map[string]float64, texts map[string]string) *openmatch.Ticket {
	return &openmatch.Ticket{Id: "f", CreateTime: timestamppb.New(noon), SearchFields: &openmatch.SearchFields{DoubleArgs: numbers, StringArgs: texts}}
}

func TestAnotherFrontendsTicketIsReadFromItsSearchFields(t *testing.T) {
	member := func(id string) mmf.Player {
		return mmf.Player{
			ID: id, Rating: 1700, Deviation: 60, Latency: []mmf.Ping{{Region: "eu", Millis: 30}, {Region: "na", Millis: 90}},
			Attributes: map[string]mmf.Attribute{"level": {Kind: mmf.NumberAttribute, Number: 3}, "build": {Kind: mmf.StringAttribute, String: "7"}},
		}
	}
	for _, c := range []struct {
		ticket *openmatch.Ticket
		want   mmf.Ticket
	}{
		{foreign(nil, nil), mmf.Ticket{ID: "f", QueuedAt: noon, Players: []mmf.Player{{ID: "f/1", Rating: 1500, Deviation: 350}}}},
		{
			foreign(map[string]float64{"rating": 1200, "rating.casual": 1, "lineup.games": 7, "lineup.streak": -2, "lineup.placed": 1, "lineup.tier": 3}, map[string]string{"players": "ada"}),
			mmf.Ticket{ID: "f", QueuedAt: noon, Players: []mmf.Player{{ID: "ada", Rating: 1200, Deviation: 350, Games: 7, Streak: -2, Placed: true, Tier: 3}}},
		},
		{
			foreign(
				map[string]float64{"rating": 1, "rating.trios": 1700, "deviation": 60, "party_size": 3, "queued_at": 1000.5, "latency.na": 90, "latency.eu": 30, "attribute.level": 3},
				map[string]string{"players": "ada, bo,", "attribute.build": "7"}),
			mmf.Ticket{ID: "f", QueuedAt: time.Unix(1000, 5e8), Players: []mmf.Player{member("ada"), member("bo"), member("f/3")}},
		},
	} {
		got, err := read(t, c.ticket, trios, "")
		if diff := cmp.Diff(c.want, got.Ticket); err != nil || diff != "" {
			t.Errorf("error %v, difference:\n%s", err, diff)
		}
	}
}

func TestBadSearchFieldIsRefusedByName(t *testing.T) {
	for field, values := range map[string][]float64{
		"party_size":    {0, 1, 2.5, 4, 1e18, math.NaN()},
		"queued_at":     {-1, float64(noon.UnixMilli()), math.NaN()},
		"rating":        {math.Inf(-1)},
		"deviation":     {-1},
		"lineup.tier":   {-1, 0.5},
		"lineup.games":  {-1, 0.5, 1e18, math.NaN()},
		"lineup.placed": {2},
	} {
		for _, value := range values {
			_, err := read(t, foreign(map[string]float64{field: value}, map[string]string{"players": "ada,bo"}), trios, "")
			if err == nil || !strings.Contains(err.Error(), field) {
				t.Errorf("%s %v: got %v", field, value, err)
			}
		}
	}
}

// FuzzDecoder holds that no bytes crash the decoder, and that whatever it takes can be sent on in a proposal.
func FuzzDecoder(f *testing.F) {
	whole := copyOf(f, View{trios, fullTicket()})
	value := whole.GetExtensions()[TicketKey].GetValue()
	for end := 0; end <= len(value); end += 7 {
		f.Add(value[:end])
	}
	f.Add(value)
	f.Fuzz(func(t *testing.T, extension []byte) {
		whole.Extensions[TicketKey].Value = extension
		if e, err := read(t, whole, trios, ""); err == nil {
			if err := proto.Unmarshal(e.appendSummary(nil), &lineupv1.ProposalExtension_Summary{}); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestASeatedPlayerKeepsAllButTheirLatency(t *testing.T) {
	want := fullTicket().Players[0]
	want.Latency = nil
	if diff := cmp.Diff(want, decodeSeated(encodeSeated(&want, nil))); diff != "" {
		t.Error(diff)
	}
}
