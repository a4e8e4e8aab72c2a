package frontend

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

type ticketRequest = lineupv1.CreateTicketRequest

func names(count int) (names []string) {
	for n := range count {
		names = append(names, fmt.Sprint("n", n))
	}
	return names
}

func (r *rig) refusedFor(via transport, request proto.Message, reason, field string) {
	r.Helper()
	r.changesNothing("a bad "+field, func() {
		r.Helper()
		refused := r.refused(via, backendKey, request, reason)
		if refused.Metadata["field"] != field || !strings.HasPrefix(refused.Message, field+": ") {
			r.Errorf("%q %v does not name %s", refused.Message, refused.Metadata, field)
		}
	})
}

func TestBadTicketsAreRefused(t *testing.T) {
	attribute := func(value *structpb.Value) func(*ticketRequest) {
		return func(q *ticketRequest) { q.Players[0].Attributes = map[string]*structpb.Value{"a": value} }
	}
	latency := func(region string, millis float64) func(*ticketRequest) {
		return func(q *ticketRequest) { q.Players[0].Latency = map[string]float64{region: millis} }
	}
	eachTransport(t, func(r *rig, via transport) {
		for _, bad := range []struct {
			field, reason string
			spoil         func(*ticketRequest)
		}{
			{"playlists", "INVALID_FIELD", func(q *ticketRequest) { q.Playlists = nil }},
			{"playlists[0]", "INVALID_FIELD", func(q *ticketRequest) { q.Playlists = []string{""} }},
			{"playlists[1]", "UNKNOWN_PLAYLIST", func(q *ticketRequest) { q.Playlists = []string{"duel", "dual"} }},
			{"playlists[1]", "INVALID_FIELD", func(q *ticketRequest) { q.Playlists = []string{"duel", "duel"} }},
			{"players", "INVALID_FIELD", func(q *ticketRequest) { q.Players = nil }},
			{"players", "INVALID_FIELD", func(q *ticketRequest) { q.PartyId = "some" }},
			{"players", "PARTY_TOO_LARGE", func(q *ticketRequest) { q.Players = append(q.Players, player("bo")) }},
			{"players", "NO_REGION", latency("eu", 181)},
			{"players[0].id", "INVALID_FIELD", func(q *ticketRequest) { q.Players[0].Id = "" }},
			{"players[1].id", "INVALID_FIELD", func(q *ticketRequest) { q.Players = append(q.Players, player("ada")) }},
			{"players[0].latency", "INVALID_FIELD", latency("moon", 1)},
			{"players[0].latency", "INVALID_FIELD", latency("", 1)},
			{"players[0].latency", "INVALID_FIELD", latency("eu", -1)},
			{"players[0].latency", "INVALID_FIELD", latency("eu", math.NaN())},
			{"players[0].latency", "INVALID_FIELD", latency("eu", math.Inf(1))},
			{"players[0].attributes", "INVALID_FIELD", attribute(structpb.NewBoolValue(true))},
			{"players[0].attributes", "INVALID_FIELD", attribute(structpb.NewNullValue())},
			{"players[0].avoid[0]", "INVALID_FIELD", func(q *ticketRequest) { q.Players[0].Avoid = []string{""} }},
		} {
			request := ticketFor("duel", "ada")
			bad.spoil(request)
			r.refusedFor(via, request, bad.reason, bad.field)
		}
	})
}

func TestLimitsHoldAtAndJustPastTheirValues(t *testing.T) {
	text := func(size int) string { return strings.Repeat("x", size) }
	limits := []struct {
		field string
		most  int
		set   func(q *ticketRequest, p *lineupv1.Player, n int)
	}{
		{"request_id", 128, func(q *ticketRequest, _ *lineupv1.Player, n int) { q.RequestId = text(n) }},
		{"playlists", 16, func(q *ticketRequest, _ *lineupv1.Player, n int) { q.Playlists = names(n) }},
		{"players", 100, func(q *ticketRequest, _ *lineupv1.Player, n int) { q.Players = ticketFor("", names(n)...).Players }},
		{"players[0].id", 128, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Id = text(n) }},
		{"players[0].roles", 100, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Roles = names(n) }},
		{"players[0].avoid", 100, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Avoid = names(n) }},
		{"players[0].map_vetoes", 100, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.MapVetoes = names(n) }},
		{"players[0].avoid[0]", 128, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Avoid = []string{text(n)} }},
		{"players[0].latency", 1_000_000, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Latency["far"] = float64(n) }},
		{"players[0].latency", 128, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Latency[text(n)] = 1 }},
		{"players[0].latency", 64, func(_ *ticketRequest, p *lineupv1.Player, n int) {
			for _, region := range names(n - 1) {
				p.Latency[region] = 1
			}
		}},
		{"players[0].attributes", 128, func(_ *ticketRequest, p *lineupv1.Player, n int) { p.Attributes[text(n)] = structpb.NewNumberValue(1) }},
		{"players[0].attributes", 64, func(_ *ticketRequest, p *lineupv1.Player, n int) {
			for _, name := range names(n) {
				p.Attributes[name] = structpb.NewNumberValue(1)
			}
		}},
		{"players[0]", 16 << 10, func(_ *ticketRequest, p *lineupv1.Player, n int) {
			for size := n - 100; proto.Size(p) < n; size++ {
				p.Attributes["a"] = structpb.NewStringValue(text(size))
			}
		}},
	}
	eachTransport(t, func(r *rig, via transport) {
		config := "playlists:\n"
		for _, id := range names(17) {
			config += "  - {id: " + id + ", teams: {count: 1, size: 100}}\n"
		}
		r.configure(config)
		for i, limit := range limits {
			sized := func(n int) *ticketRequest {
				request := ticketFor("n0", fmt.Sprint("ada", i))
				request.Players[0].Attributes = map[string]*structpb.Value{}
				limit.set(request, request.Players[0], n)
				return request
			}
			r.refusedFor(via, sized(limit.most+1), "INVALID_FIELD", limit.field)
			call[*lineupv1.Ticket](r, via, backendKey, sized(limit.most))
		}
	})
}

func TestAPlayersCallsAreRationed(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		ada, regions := r.token("ada"), &lineupv1.ListRegionsRequest{}
		for _, allowance := range []int{100, 20} {
			for range allowance {
				call[proto.Message](r, via, ada, regions)
			}
			same(r, "retry_after", r.refused(via, ada, regions, "RATE_LIMITED").Metadata["retry_after"], "1")
			call[proto.Message](r, via, r.token("bo"), regions)
			r.clock.Advance(time.Second)
		}
	})
}

func TestARatingIsRefusedOverGRPC(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rating := protowire.AppendFixed64(protowire.AppendTag(nil, 99, protowire.Fixed64Type), math.Float64bits(3000))
	onPlayer, onRequest, onStream := ticketFor("duel", "ada"), ticketFor("duel", "ada"), &lineupv1.WatchFeedRequest{}
	onValue, value := ticketFor("duel", "ada"), structpb.NewNumberValue(1)
	onValue.Players[0].Attributes = map[string]*structpb.Value{"a": structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{value}})}
	for _, message := range []proto.Message{onPlayer.Players[0], value, onRequest, onStream} {
		message.ProtoReflect().SetUnknown(rating)
	}
	r.refusedFor(r.grpc, onPlayer, "INVALID_FIELD", "players[0]")
	r.refusedFor(r.grpc, onValue, "INVALID_FIELD", `players[0].attributes["a"].list_value.values[0]`)
	r.refusedFor(r.grpc, onRequest, "INVALID_FIELD", "request")
	r.refusedFor(r.grpc, onStream, "INVALID_FIELD", "request")
}

func TestOddIDsStayText(t *testing.T) {
	if testing.Short() {
		t.Skip("makes hundreds of calls")
	}
	eachTransport(t, func(r *rig, via transport) {
		for _, id := range []string{
			"a/b", "/", "a/cooldown", "steam:765", "a:", "100%", "%2F", "%25", ".", "..", "../../../x", "a\nb", "a\n\ndata: x", "\x00",
			"<script>alert(1)</script>", "a b+c", "a?b=c#d", "{a}", "*", "Åsa 🎮",
		} {
			token := r.token(id)
			ticket := call[*lineupv1.Ticket](r, via, token, ticketFor("duel", id))
			same(r, "the ticket's player", lifecycle.PlayerIDs(ticket.Players), []string{id})
			same(r, "the ticket of "+id, call[*lineupv1.PlayerStatus](r, via, token, &lineupv1.GetPlayerStatusRequest{PlayerId: id}).Ticket.GetId(), ticket.Id)
			same(r, "the rating's player", call[*lineupv1.Rating](r, via, token, &lineupv1.GetRatingRequest{Playlist: "duel", PlayerId: id}).PlayerId, id)
			r.do(token, &lineupv1.DeclineMatchRequest{Id: r.claim("duel", ticket.Id, r.queue("duel", "rival of "+id))})
			events := watch[*lineupv1.TicketEvent](r, via, token, &lineupv1.WatchTicketRequest{Id: ticket.Id}).all()
			same(r, "at fault", lifecycle.Newest(events).AtFault, []string{id})
			r.refused(via, token, &lineupv1.WatchTicketRequest{Id: id}, "UNKNOWN_TICKET")
			r.refused(via, token, &lineupv1.AcceptMatchRequest{Id: id}, "UNKNOWN_MATCH")
		}
	})
}

// eachText calls visit with a way to change each string of a message, whether it is set or not, and then puts it back.
func eachText(message protoreflect.Message, visit func(name string, set func(string))) {
	for fields, i := message.Descriptor().Fields(), 0; i < fields.Len(); i++ {
		field := fields.Get(i)
		switch was := message.Get(field); {
		case field.IsMap():
		case field.Kind() == protoreflect.StringKind && !field.IsList():
			visit(string(field.Name()), func(text string) { message.Set(field, protoreflect.ValueOfString(text)) })
			message.Set(field, was)
		case !message.Has(field):
		case field.Kind() == protoreflect.StringKind:
			first := was.List().Get(0)
			visit(string(field.Name()), func(text string) { was.List().Set(0, protoreflect.ValueOfString(text)) })
			was.List().Set(0, first)
		case field.Kind() == protoreflect.MessageKind && field.IsList():
			eachText(was.List().Get(0).Message(), visit)
		case field.Kind() == protoreflect.MessageKind:
			eachText(was.Message(), visit)
		}
	}
}

func TestEnormousIDsAreRefusedAndNeverEchoed(t *testing.T) {
	if testing.Short() {
		t.Skip("makes hundreds of calls")
	}
	eachTransport(t, func(r *rig, via transport) {
		for name, row := range accessRows {
			request := row.request(r, name, "other"+name)
			credentials := []string{backendKey, r.token(name)}
			r.changesNothing(name, func() {
				eachText(request.ProtoReflect(), func(field string, set func(string)) {
					set(strings.Repeat("é", 5000))
					for _, credential := range credentials {
						_, err := r.try(via, credential, request)
						if err == nil || len(fmt.Sprintf("%#v", err)) > 1500 || len(err.Error()) > 1500 || strings.Contains(err.Error(), "just now") {
							r.Errorf("%s with an enormous %s: %.200v", name, field, err)
						}
					}
				})
			})
		}
	})
}
