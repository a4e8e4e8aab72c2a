package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// accessRow says who may make one call. The backend may make them all.
type accessRow struct {
	// roles are those who succeed, where auth.Player is the player whom the request concerns.
	roles auth.Role
	// stranger is how any other player is refused. It is empty if they succeed.
	stranger string
	// request sets a scene in which the call would succeed. Me and other are new to each try.
	request func(r *rig, me, other string) proto.Message
}

const (
	backendOnly  auth.Role = 0
	anyRole                = auth.Server | auth.Viewer | auth.Player
	hostOrServer           = auth.Server | auth.MatchServer | auth.Player
	reader                 = auth.Viewer | auth.Player
)

var accessRows = map[string]accessRow{
	"ListPlaylists": {anyRole, "", func(*rig, string, string) proto.Message { return &lineupv1.ListPlaylistsRequest{} }},
	"ListRegions":   {anyRole, "", func(*rig, string, string) proto.Message { return &lineupv1.ListRegionsRequest{} }},
	"CreateTicket":  {auth.Player, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message { return ticketFor("duel", me) }},
	"GetTicket": {reader, "UNKNOWN_TICKET", func(r *rig, me, other string) proto.Message {
		return &lineupv1.GetTicketRequest{Id: r.asked(me, other)}
	}},
	"CancelTicket": {auth.Player, "UNKNOWN_TICKET", func(r *rig, me, _ string) proto.Message {
		return &lineupv1.CancelTicketRequest{Id: r.queue("duel", me)}
	}},
	"WatchTicket": {reader, "UNKNOWN_TICKET", func(r *rig, me, other string) proto.Message {
		return &lineupv1.WatchTicketRequest{Id: r.asked(me, other), After: 1}
	}},
	"ExplainTicket": {reader, "UNKNOWN_TICKET", func(r *rig, me, other string) proto.Message {
		return &lineupv1.ExplainTicketRequest{Id: r.asked(me, other)}
	}},
	"GetMatch": {anyRole | auth.MatchServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		return &lineupv1.GetMatchRequest{Id: r.offered(me, other)}
	}},
	"WatchMatch": {anyRole | auth.MatchServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		return &lineupv1.WatchMatchRequest{Id: r.offered(me, other)}
	}},
	"AcceptMatch": {auth.Player, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.AcceptMatchRequest{Id: r.offered(me, other), PlayerId: me}
	}},
	"DeclineMatch": {auth.Player, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.DeclineMatchRequest{Id: r.offered(me, other), PlayerId: me}
	}},
	"EndMatch": {hostOrServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		return &lineupv1.EndMatchRequest{Id: r.hostedBy(me, other)}
	}},
	"WatchPlayer": {reader, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.running(me, other)
		return &lineupv1.WatchPlayerRequest{PlayerId: me}
	}},
	"GetPlayerStatus": {reader, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.running(me, other)
		return &lineupv1.GetPlayerStatusRequest{PlayerId: me}
	}},
	"LiftCooldown": {auth.Operator, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.do(backendKey, &lineupv1.DeclineMatchRequest{Id: r.offered(me, other), PlayerId: me})
		return &lineupv1.LiftCooldownRequest{PlayerId: me}
	}},

	"JoinMatch": {hostOrServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		id := r.hostedBy(me, other)
		return &lineupv1.JoinMatchRequest{Id: id, PlayerId: other, JoinToken: &lifecycle.SeatOf(r.matchOf(me), other).JoinToken}
	}},
	"LeaveMatch": {hostOrServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		return &lineupv1.LeaveMatchRequest{Id: r.hostedBy(me, other), PlayerId: other}
	}},
	"AbortMatch": {hostOrServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		return &lineupv1.AbortMatchRequest{Id: r.hostedBy(me, other)}
	}},
	"StartBackfill": {hostOrServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		return &lineupv1.StartBackfillRequest{Id: r.hostedBy(me, other)}
	}},
	"CancelBackfill": {hostOrServer, "UNKNOWN_MATCH", func(r *rig, me, other string) proto.Message {
		id := r.hostedBy(me, other)
		r.do(serverKey, &lineupv1.StartBackfillRequest{Id: id})
		return &lineupv1.CancelBackfillRequest{Id: id}
	}},
	"WatchServer": {auth.Server | auth.Viewer | auth.StaticServer, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.booked(me, other)
		return &lineupv1.WatchServerRequest{Address: listedServer}
	}},
	"ConfirmMatch": {auth.Server | auth.StaticServer, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.ConfirmMatchRequest{Id: r.booked(me, other), Address: listedServer}
	}},
	"RefuseMatch": {auth.Server | auth.StaticServer, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.RefuseMatchRequest{Id: r.booked(me, other), Address: listedServer}
	}},
	"ReportHost": {auth.Player, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.ReportHostRequest{Id: r.askedToHost(me, other), PlayerId: me, Connection: "session-1"}
	}},

	"CreateParty": {auth.Player, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.CreatePartyRequest{Player: player(me)}
	}},
	"GetParty":   {reader, "UNKNOWN_PARTY", func(r *rig, me, _ string) proto.Message { return &lineupv1.GetPartyRequest{Id: r.party(me)} }},
	"WatchParty": {reader, "UNKNOWN_PARTY", func(r *rig, me, _ string) proto.Message { return &lineupv1.WatchPartyRequest{Id: r.party(me)} }},
	"InviteToParty": {auth.Player, "UNKNOWN_PARTY", func(r *rig, me, other string) proto.Message {
		return &lineupv1.InviteToPartyRequest{Id: r.party(me), InviteeId: other}
	}},
	"JoinParty": {auth.Player, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.JoinPartyRequest{Id: r.invite(r.party(other), me), Player: player(me)}
	}},
	"LeaveParty": {auth.Player, "FORBIDDEN", func(r *rig, me, _ string) proto.Message {
		return &lineupv1.LeavePartyRequest{Id: r.party(me), PlayerId: me}
	}},
	"KickFromParty": {auth.Player, "UNKNOWN_PARTY", func(r *rig, me, other string) proto.Message {
		return &lineupv1.KickFromPartyRequest{Id: r.party(me, other), MemberId: other}
	}},
	"HandOverParty": {auth.Player, "UNKNOWN_PARTY", func(r *rig, me, other string) proto.Message {
		return &lineupv1.HandOverPartyRequest{Id: r.party(me, other), MemberId: other}
	}},
	"StayAsParty": {auth.Player, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.StayAsPartyRequest{MatchId: r.running(me, other), Player: player(me)}
	}},

	"CreateMatch": {auth.Player, "UNKNOWN_PARTY", func(r *rig, me, other string) proto.Message {
		return &lineupv1.CreateMatchRequest{Playlist: "duel", PartyId: r.party(me, other)}
	}},
	"CreateJoinCode": {auth.Player, "UNKNOWN_PARTY", func(r *rig, me, _ string) proto.Message {
		return &lineupv1.CreateJoinCodeRequest{Id: r.party(me)}
	}},
	"DeleteJoinCode": {auth.Player, "UNKNOWN_PARTY", func(r *rig, me, _ string) proto.Message {
		return &lineupv1.DeleteJoinCodeRequest{Id: r.party(me)}
	}},
	"JoinPartyByCode": {auth.Player, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return &lineupv1.JoinPartyByCodeRequest{Code: r.joinCode(r.party(other)), Player: player(me)}
	}},

	"ListQueues":   {auth.Viewer, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.ListQueuesRequest{} }},
	"GetQueue":     {auth.Viewer, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.GetQueueRequest{Playlist: "duel"} }},
	"GetAccess":    {auth.Viewer, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.GetAccessRequest{} }},
	"ListTroubles": {auth.Viewer, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.ListTroublesRequest{} }},
	"GetQueueHistory": {auth.Viewer, "FORBIDDEN", func(*rig, string, string) proto.Message {
		return &lineupv1.GetQueueHistoryRequest{Playlist: "duel"}
	}},
	"ListRatingChanges": {auth.Viewer, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.ListRatingChangesRequest{PlayerId: me, Playlist: "duel"}
	}},
	"ListCooldowns": {auth.Viewer, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.ListCooldownsRequest{PlayerId: me}
	}},
	"PreviewRefunds": {auth.Viewer, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.PreviewRefundsRequest{PlayerId: me, Since: lifecycle.Timestamp(1)}
	}},
	"Search": {auth.Viewer, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		id := r.running(me, other)
		return &lineupv1.SearchRequest{PlayerId: me, MatchId: id, TicketId: lifecycle.SeatOf(r.matchOf(me), me).TicketId}
	}},

	"PausePlaylist": {auth.Operator, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.PausePlaylistRequest{Id: "seasonal", Reason: me}
	}},
	"ResumePlaylist": {auth.Operator, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.ResumePlaylistRequest{Id: "seasonal"} }},
	"DrainRegion":    {auth.Operator, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message { return &lineupv1.DrainRegionRequest{Id: "us", Reason: me} }},
	"ReopenRegion":   {auth.Operator, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.ReopenRegionRequest{Id: "us"} }},
	"CancelTickets": {auth.Operator, "FORBIDDEN", func(r *rig, me, _ string) proto.Message {
		return &lineupv1.CancelTicketsRequest{TicketIds: []string{r.queue("duel", me)}, Reason: "maintenance"}
	}},

	"BanPlayer": {auth.Operator, "FORBIDDEN", func(r *rig, me, _ string) proto.Message {
		r.queue("duel", me)
		return &lineupv1.BanPlayerRequest{PlayerId: me, Reason: "cheating"}
	}},
	"LiftBan": {auth.Operator, "FORBIDDEN", func(r *rig, me, _ string) proto.Message {
		r.do(backendKey, &lineupv1.BanPlayerRequest{PlayerId: me, Reason: "cheating"})
		return &lineupv1.LiftBanRequest{PlayerId: me}
	}},
	"SetCooldown": {auth.Operator, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.SetCooldownRequest{PlayerId: me, Reason: "abuse", Duration: durationpb.New(time.Hour)}
	}},

	"ListPlayerMatches": {reader, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.do(serverKey, &lineupv1.EndMatchRequest{Id: r.running(me, other)})
		r.drain()
		return &lineupv1.ListPlayerMatchesRequest{PlayerId: me}
	}},
	"ListPlayerTickets": {reader, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.running(me, other)
		r.drain()
		return &lineupv1.ListPlayerTicketsRequest{PlayerId: me}
	}},
	"ListActs": {auth.Viewer, "FORBIDDEN", func(*rig, string, string) proto.Message { return &lineupv1.ListActsRequest{} }},

	"WatchFeed": {auth.Viewer, "FORBIDDEN", func(r *rig, me, _ string) proto.Message {
		r.queue("duel", me)
		return &lineupv1.WatchFeedRequest{}
	}},

	"RateResult": {auth.Server | auth.MatchServer, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		return result("duel", r.running(me, other), me, other)
	}},
	"VoidResult": {auth.Operator, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.do(backendKey, result("duel", me, me, other))
		return &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: me, Reason: "a bug"}
	}},
	"GetRatings": {anyRole, "", func(_ *rig, me, other string) proto.Message {
		return &lineupv1.GetRatingsRequest{Playlist: "duel", PlayerIds: []string{me, other}}
	}},
	"GetRating": {anyRole, "", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.GetRatingRequest{Playlist: "duel", PlayerId: me}
	}},
	"GetLeaderboard": {anyRole, "", func(*rig, string, string) proto.Message { return &lineupv1.GetLeaderboardRequest{Playlist: "duel"} }},
	"GetRank": {anyRole, "", func(r *rig, me, other string) proto.Message {
		r.do(backendKey, result("duel", me, me, other))
		return &lineupv1.GetRankRequest{Playlist: "duel", PlayerId: me}
	}},
	"GetHistory": {reader, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.GetHistoryRequest{Playlist: "duel", PlayerId: me}
	}},
	"PredictMatch": {auth.Server | auth.Viewer, "FORBIDDEN", func(_ *rig, me, other string) proto.Message {
		return &lineupv1.PredictMatchRequest{Playlist: "duel", Sides: []*lineupv1.ProposedSide{{PlayerIds: []string{me}}, {PlayerIds: []string{other}}}}
	}},
	"StartSeason": {auth.Operator, "FORBIDDEN", func(*rig, string, string) proto.Message {
		return &lineupv1.StartSeasonRequest{Playlist: "seasonal", Season: 2}
	}},
	"ListSeasons": {anyRole, "", func(*rig, string, string) proto.Message { return &lineupv1.ListSeasonsRequest{Playlist: "duel"} }},
	"CancelSeason": {auth.Operator, "FORBIDDEN", func(*rig, string, string) proto.Message {
		return &lineupv1.CancelSeasonRequest{Playlist: "duel", Season: 2}
	}},
	"SetRating": {backendOnly, "FORBIDDEN", func(_ *rig, me, _ string) proto.Message {
		return &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: me, Rating: new(2000.0)}
	}},
	"ErasePlayer": {backendOnly, "FORBIDDEN", func(r *rig, me, other string) proto.Message {
		r.do(backendKey, result("duel", me, me, other))
		return &lineupv1.ErasePlayerRequest{PlayerId: me}
	}},
}

func TestEveryCallHasAnAccessRowAndARoute(t *testing.T) {
	for _, method := range methods() {
		if method.Name() == "SetBan" || method.Name() == "RefundLosses" {
			continue // See TestTheRatingServicesInnerCallsAreNotPassedOn.
		}
		if accessRows[string(method.Name())].request == nil {
			t.Errorf("%s has no row in accessRows", method.FullName())
		}
		if routes()[string(method.FullName())] == (route{}) {
			t.Errorf("%s has no route in routes.yaml", method.FullName())
		}
	}
}

func TestTheRatingServicesInnerCallsAreNotPassedOn(t *testing.T) {
	r := newRig(t)
	for _, request := range []proto.Message{&lineupv1.SetBanRequest{PlayerId: "ada"}, &lineupv1.RefundLossesRequest{Playlist: "duel", PlayerId: "ada"}} {
		_, err := r.try(r.grpc, backendKey, request)
		same(r, string(proto.MessageName(request)), status.Code(err), codes.Unimplemented)
	}
}

// accessTry is one caller, and the reason for which they are refused, if they are.
type accessTry struct {
	who, reason string
	credential  func(me string) string
}

func (row accessRow) tries(r *rig) []accessTry {
	key := func(key string) func(string) string { return func(string) string { return key } }
	unless := func(role auth.Role) string {
		if row.roles&role != 0 {
			return ""
		}
		return "FORBIDDEN"
	}
	elsewhere := r.elsewhere()
	ownMatch := func(me string) string { return cmp.Or(lifecycle.MatchCredential(r.matchOf(me)), elsewhere) }
	return []accessTry{
		{"nobody", "MISSING_CREDENTIAL", key("")},
		{"a bad key", "INVALID_CREDENTIAL", key(backendKey + "x")},
		{"a forged token", "INVALID_CREDENTIAL", func(me string) string { return r.token(me) + "AAAA" }},
		{"another player", row.stranger, func(me string) string { return r.token("stranger to " + me) }},
		{"a viewer", unless(auth.Viewer), key(viewerKey)},
		{"an operator", unless(auth.Viewer | auth.Operator), key(operatorKey)},
		{"a server", unless(auth.Server), key(serverKey)},
		{"its match's server", unless(auth.MatchServer), ownMatch},
		{"another match's server", "FORBIDDEN", key(elsewhere)},
		{"a forged match's credential", "INVALID_CREDENTIAL", func(me string) string { return ownMatch(me)[:33] + elsewhere[33:] + "a" }},
		{"its static server", unless(auth.StaticServer), key(r.addressKey(serverKey, listedServer))},
		{"another static server", "FORBIDDEN", key(r.addressKey(serverKey, "10.0.0.2:7777"))},
		{"a static key from a viewer's", "INVALID_CREDENTIAL", key(r.addressKey(viewerKey, listedServer))},
		{"the player", unless(auth.Player), r.token},
		{"the backend", "", key(backendKey)},
	}
}

// checkRevealed holds a reply, or a refusal, to what its caller may know of the match that a scene's player was in.
func (r *rig) checkRevealed(what, who, me string, m *record.Match, reply proto.Message, err error) {
	r.Helper()
	if m.Id == "" {
		return
	}
	id := m.Id
	r.step(func(w *lifecycle.World) { m = w.Match(id) })
	server := err == nil && slices.Contains([]string{"the backend", "a server", "its match's server"}, who)
	player := err == nil && who == "the player"
	host := player && m.Hosting.GetPlayerId() == me && m.StartedAt != 0
	mayKnow := map[string]bool{m.Secret: server}
	for _, seat := range m.Seats {
		mayKnow[seat.JoinToken] = server || host || player && seat.PlayerId == me
		if seat.PlayerId != me {
			mayKnow[seat.PlayerId] = err == nil && (!player || m.StartedAt != 0)
			mayKnow[seat.TicketId] = err == nil && !player
		}
	}
	for _, payload := range m.Payloads {
		mayKnow[payload] = server || host
	}
	text := fmt.Sprint(reply, err)
	for secret, may := range mayKnow {
		if !may && strings.Contains(text, secret) {
			r.Errorf("%s reveals %q: %s", what, secret, text)
		}
	}
	if shown, isMatch := reply.(*lineupv1.Match); isMatch && server && shown.Credential != lifecycle.MatchCredential(m) {
		r.Errorf("%s has the credential %q", what, shown.Credential)
	}
}

func TestEveryCallAsEveryRole(t *testing.T) {
	if testing.Short() {
		t.Skip("makes hundreds of calls")
	}
	eachTransport(t, func(r *rig, via transport) {
		scenes := 0
		for name, row := range accessRows {
			scene := func() (me string, request proto.Message) {
				scenes++
				me = fmt.Sprint("me", scenes)
				request = row.request(r, me, fmt.Sprint("other", scenes))
				same(r, "the call of a row", string(methodOf(request).Name()), name)
				return me, request
			}
			try := func(as accessTry, me string, request proto.Message) {
				before := r.matchOf(me)
				reply, err := r.try(via, as.credential(me), request)
				r.checkRevealed(name+" as "+as.who, as.who, me, before, reply, err)
				if r.wantReason(name+" as "+as.who, err, as.reason); as.reason == "" && err != nil {
					r.Errorf("%s as %s: %v", name, as.who, err)
				}
			}
			r.elsewhere()
			// A viewer and those who are refused change nothing, so they can share a scene.
			var writers []accessTry
			me, request := scene()
			r.changesNothing(name, func() {
				for _, as := range row.tries(r) {
					if as.reason != "" || as.who == "a viewer" || as.who == "an operator" && row.roles&auth.Viewer != 0 {
						try(as, me, request)
					} else {
						writers = append(writers, as)
					}
				}
			})
			for _, as := range writers {
				me, request := scene()
				try(as, me, request)
			}
		}
	})
}
