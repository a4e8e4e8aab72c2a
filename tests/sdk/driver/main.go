// Driver lets the scenarios use the Go client. It is also the model of the other languages' drivers.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// command has the fields of every command.
type command struct {
	ID int
	Do string

	// GRPC is for Go alone. The other languages get "url".
	GRPC, Credential string
	Tokens           []string
	CallTimeout      int64 `json:"call_timeout_ms"`
	IdleTimeout      int64 `json:"idle_timeout_ms"`
	Patience         int64 `json:"patience_ms"`
	FirstPause       int64 `json:"first_pause_ms"`
	// NoPrompt leaves a player with no callback for the ready check.
	NoPrompt bool `json:"no_prompt"`
	// CancelLast cancels the last search in the same breath as it starts another.
	CancelLast bool `json:"cancel_last"`

	PlayerID                                 string `json:"player_id"`
	PartyID                                  string `json:"party_id"`
	MatchID                                  string `json:"match_id"`
	JoinToken                                string `json:"join_token"`
	Code, Playlist, Map, Connection, Address string
	Playlists                                []string
	Latency                                  map[string]float64
	Sides                                    []*lineupv1.CreateMatchRequest_Side
	Places                                   map[string]int32
	Final                                    bool
}

type object = map[string]any

// held is what commands and callbacks leave for later commands.
type held struct {
	client       *client.Client
	player       *client.Player
	check        *client.ReadyCheck
	cancelSearch context.CancelFunc
	match        *client.Match
}

type driver struct {
	mu   sync.Mutex
	held held
}

func main() {
	var d driver
	var running sync.WaitGroup
	for input := json.NewDecoder(os.Stdin); ; {
		var c command
		if err := input.Decode(&c); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		ctx, cancel := context.WithCancel(context.Background())
		if c.CancelLast {
			d.now().cancelSearch()
		}
		if c.Do == "find_match" {
			d.hold(func(h *held) { h.cancelSearch = cancel })
		}
		running.Go(func() {
			defer cancel()
			if reply, err := d.run(ctx, c); err != nil {
				d.write(object{"id": c.ID, "error": object{"reason": reasonOf(err), "metadata": client.Metadata(err), "message": err.Error()}})
			} else {
				d.write(object{"id": c.ID, "ok": reply})
			}
		})
	}
	if c := d.now().client; c != nil {
		_ = c.Close()
	}
	running.Wait()
}

func (d *driver) hold(change func(*held)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.held)
}

func (d *driver) now() (h held) {
	d.hold(func(present *held) { h = *present })
	return h
}

func (d *driver) write(line object) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = json.NewEncoder(os.Stdout).Encode(line) // Nobody is left to tell.
}

func (d *driver) emit(event string, fields object) {
	fields["event"] = event
	d.write(fields)
}

func (d *driver) run(ctx context.Context, c command) (object, error) {
	h := d.now()
	switch c.Do {
	case "player":
		return object{}, d.signIn(ctx, c)
	case "measure_regions":
		latency, err := h.player.MeasureRegions(ctx)
		return object{"latency": latency}, err
	case "find_match":
		if c.Latency != nil {
			h.player.SetDetails(&lineupv1.Player{Latency: c.Latency})
		}
		found, err := h.player.FindMatch(ctx, client.Search{Playlists: c.Playlists})
		if err != nil {
			return nil, err
		}
		return showAssignment(found), nil
	case "cancel_search":
		h.cancelSearch()
		return object{}, nil
	case "accept":
		return object{}, h.check.Accept(ctx)
	case "decline":
		return object{}, h.check.Decline(ctx)
	case "create_party":
		return showParty(h.player.CreateParty(ctx))
	case "join_party":
		return showParty(h.player.JoinParty(ctx, c.PartyID))
	case "join_party_by_code":
		return showParty(h.player.JoinPartyByCode(ctx, c.Code))
	case "invite":
		return showParty(h.player.Invite(ctx, c.PlayerID))
	case "leave_party":
		return object{}, h.player.LeaveParty(ctx)
	case "create_join_code":
		code, err := h.player.CreateJoinCode(ctx)
		return object{"code": code}, err
	case "start_private_match":
		match, err := h.player.StartPrivateMatch(ctx, &lineupv1.CreateMatchRequest{Playlist: c.Playlist, Sides: c.Sides, Map: c.Map})
		return object{"match_id": match.GetId()}, err
	case "report_host":
		return object{}, h.player.ReportHost(ctx, c.MatchID, c.Connection)

	case "server":
		_, err := d.connect(c, client.Options{Credential: c.Credential})
		return object{}, err
	case "take_match":
		return d.took(h.client.TakeMatch(ctx, c.Credential, d.matchCallbacks()))
	case "next_match":
		return d.took(h.client.NextMatch(ctx, c.Address, d.matchCallbacks()))
	case "check_join":
		seat, err := h.match.CheckJoin(ctx, c.PlayerID, c.JoinToken)
		return object{"side": seat.GetSide(), "rated": seat.GetRating() > 0}, err
	case "report_leave":
		return object{}, h.match.ReportLeave(ctx, c.PlayerID, c.Final)
	case "start_backfill":
		return object{}, h.match.StartBackfill(ctx, nil)
	case "cancel_backfill":
		return object{}, h.match.CancelBackfill(ctx)
	case "end":
		return object{}, h.match.End(ctx)
	case "file_result":
		result := &lineupv1.RateResultRequest{}
		for side, place := range c.Places {
			result.Sides = append(result.Sides, &lineupv1.ResultSide{Name: side, Place: place})
		}
		reply, err := h.match.FileResult(ctx, result)
		return object{"rated": reply.GetRated()}, err
	}
	return nil, errors.New("there is no command " + c.Do)
}

func (d *driver) connect(c command, options client.Options) (*client.Client, error) {
	ms := func(count int64) time.Duration { return time.Duration(count) * time.Millisecond }
	options.CallTimeout, options.IdleTimeout, options.Patience, options.FirstPause = ms(c.CallTimeout), ms(c.IdleTimeout), ms(c.Patience), ms(c.FirstPause)
	made, err := client.New(c.GRPC, options)
	d.hold(func(h *held) { h.client = made })
	return made, err
}

func (d *driver) signIn(ctx context.Context, c command) error {
	made, err := d.connect(c, client.Options{FetchCredential: func(context.Context) (string, error) {
		d.emit("token_asked", object{})
		token := c.Tokens[0]
		if len(c.Tokens) > 1 {
			c.Tokens = c.Tokens[1:]
		}
		return token, nil
	}})
	if err != nil {
		return err
	}
	p := made.Player(c.PlayerID)
	p.OnStatus = func(*lineupv1.PlayerStatus) { d.emit("status", object{}) }
	p.OnLink = func(up bool) { d.emit("link", object{"up": up}) }
	p.OnInvitations = func(all []*lineupv1.Invitation) { d.emit("invitations", object{"invitations": all}) }
	p.OnParty = func(party *lineupv1.Party) {
		d.emit("party", object{"party_id": party.GetId(), "members": ids(party.GetMembers())})
	}
	p.OnProgress = func(t *lineupv1.Ticket) { d.emit("progress", object{"ticket_id": t.Id, "state": t.State.String()}) }
	p.OnReadyCheck = func(check *client.ReadyCheck) {
		d.hold(func(h *held) { h.check = check })
		d.emit("ready_check", object{"match_id": check.MatchID, "seconds_left": time.Until(check.Deadline).Seconds()})
	}
	if c.NoPrompt {
		p.OnReadyCheck = nil
	}
	p.OnReadyCheckClosed = func() { d.emit("ready_check_closed", object{}) }
	p.OnHostRequest = func(matchID string) { d.emit("host_request", object{"match_id": matchID}) }
	p.OnAssignment = func(a *client.Assignment) { d.emit("assignment", showAssignment(a)) }
	p.OnSearchEnded = func(t *lineupv1.Ticket) {
		d.emit("search_ended", object{"state": t.State.String(), "reason": t.LastEvent.Reason.String()})
	}
	p.OnResult = func(r *lineupv1.PlayerResult) {
		before, after := r.RatingChange.GetBefore().GetRating(), r.RatingChange.GetAfter().GetRating()
		d.emit("result", object{"match_id": r.MatchId, "outcome": r.Outcome.String(), "rating_before": before, "rating_after": after})
	}
	d.hold(func(h *held) { h.player = p })
	return p.Connect(ctx)
}

func (d *driver) matchCallbacks() client.MatchCallbacks {
	return client.MatchCallbacks{
		OnPlayersAdded: func(seats []*lineupv1.Seat) { d.emit("players_added", object{"player_ids": ids(seats)}) },
		OnChange: func(match *lineupv1.Match) {
			d.emit("match_changed", object{"player_ids": ids(match.Departed), "rated": match.Sides[0].WinChance != nil})
		},
		OnLink: func(up bool) { d.emit("link", object{"up": up}) },
	}
}

func (d *driver) took(match *client.Match, err error) (object, error) {
	if err != nil {
		return nil, err
	}
	d.hold(func(h *held) { h.match = match })
	go func() {
		if <-match.Done(); match.Err() == nil {
			d.emit("match_ended", object{})
		}
	}()
	sides := map[string][]string{}
	for _, side := range match.Current().Sides {
		sides[side.Name] = ids(side.Players)
	}
	return object{"match_id": match.Current().Id, "sides": sides, "rated": match.Current().Sides[0].WinChance != nil}, nil
}

// reasonOf names a search that was cancelled before it had a ticket as the other clients do.
func reasonOf(err error) string {
	if client.Reason(err) == "" && errors.Is(err, context.Canceled) {
		return "PLAYER_CANCELLED"
	}
	return client.Reason(err)
}

func showAssignment(a *client.Assignment) object {
	return object{"match_id": a.MatchId, "connection": a.Connection, "side": a.Side, "join_token": a.JoinToken}
}

func showParty(party *lineupv1.Party, err error) (object, error) {
	return object{"party_id": party.GetId()}, err
}

func ids[T interface{ GetId() string }](all []T) []string {
	listed := []string{}
	for _, one := range all {
		listed = append(listed, one.GetId())
	}
	return listed
}
