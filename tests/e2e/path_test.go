package e2e

import (
	"fmt"
	"math"
	"net/http"
	"regexp"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var pathScenarios = []scenario{
	{id: "queue-to-rating", keys: duel + ", " + oneServer("first", "10m"), run: fromQueueToRating},
	{id: "no-ready-check", keys: twos + ", accept: {timeout: 0s}", run: withoutReadyCheck},
	{id: "server-sent-events", keys: duel, run: eventsResumeOverHTTP},
	{id: "retried-request", keys: duel, run: retryMakesNoSecondTicket},
	{id: "rating-in-request", keys: duel, run: requestCannotCarryARating},
}

func fromQueueToRating(s *scene) {
	ada, bob := s.Player("ada"), s.Player("bob")
	ada.Latency, bob.Latency = map[string]float64{"eu": 10, "us": 60}, map[string]float64{"us": 30}
	tickets := []*rig.Ticket{s.QueueWith(s.Request(ada)), s.QueueWith(s.Request(bob))}
	match := rig.Play(tickets...)
	rig.Equal(s, "the state", match.State, lineupv1.Match_RUNNING)
	rig.Equal(s, "the region that both can reach", match.Region, "us")
	rig.Equal(s, "the sides", s.sides(match), [][]string{{"ada"}, {"bob"}})
	for _, ticket := range tickets {
		rig.Equal(s, "the ticket's connection", ticket.Get().Connection, "first.test:7777")
	}
	rig.Equal(s, "the connection for a client that restarted", s.Status(ada.Id).Assignment.GetConnection(), "first.test:7777")

	rig.Call(s, s.RateResult, s.result(match.Id, "ada", "bob"))
	// Glicko-2 moves two newcomers by 162.31 points, and leaves them a deviation of 290.32.
	for name, want := range map[string]float64{"ada": 1662, "bob": 1338} {
		got := s.rating(name)
		rig.Equal(s, name+"'s rating, deviation and games",
			[]float64{math.Round(got.Rating), math.Round(got.Deviation), float64(got.Games)}, []float64{want, 290, 1})
	}
	rig.Equal(s, "the seat after the match", s.Status(ada.Id).Assignment, nil)
	rig.Equal(s, "the match's story", s.matchStory(match.Id), []string{
		"ACCEPTING PROPOSED", "ACCEPTING PLAYER_ACCEPTED", "ALLOCATING EVERYBODY_READY", "RUNNING SERVER_READY", "ENDED RESULT_REPORTED",
	})
	rig.Equal(s, "the rating of the next search", s.Ticket("ada").Made.LastEvent.Searches[0].GetRating() > 1662, true)
}

// matchStory reads a match's events to the end of their stream.
func (s *scene) matchStory(id string) (story []string) {
	s.Helper()
	stream, err := s.WatchMatch(s.Context(), &lineupv1.WatchMatchRequest{Id: id})
	s.Must(err)
	s.Must(wire.Receive(stream, func(event *lineupv1.MatchEvent) { story = append(story, fmt.Sprint(event.Step, " ", event.Reason)) }))
	return story
}

func withoutReadyCheck(s *scene) {
	for name, rating := range map[string]float64{"ada": 1540, "bob": 1530, "cat": 1470, "dan": 1460} {
		s.setRating(name, rating)
	}
	tickets := s.Solos("ada", "bob", "cat", "dan")
	rig.Equal(s, "the most even sides", s.sides(rig.Sent(tickets...)), [][]string{{"ada", "dan"}, {"bob", "cat"}})
	rig.Equal(s, "ada's team-mates", tickets[0].Get().LastEvent.Assignment.GetTeammates(), s.IDs("dan"))
}

func eventsResumeOverHTTP(s *scene) {
	tickets := s.Solos("ada", "bob")
	rig.Play(tickets...)
	story := func(query string) (events []string) {
		status, body := s.HTTP(http.MethodGet, "/v1/tickets/"+tickets[0].Made.Id+"/events"+query, "")
		rig.Equal(s, "the status", status, http.StatusOK)
		for _, found := range regexp.MustCompile(`id: (\d+)\ndata: .*"step": *"(\w+)"`).FindAllStringSubmatch(body, -1) {
			events = append(events, found[1]+" "+found[2])
		}
		return events
	}
	whole := []string{"1 SEARCHING", "2 MATCH_FOUND", "3 MATCH_FOUND", "4 ALLOCATING", "5 ASSIGNED"}
	rig.Equal(s, "the whole stream", story(""), whole)
	rig.Equal(s, "the resumed stream", story("?after=3"), whole[3:])
}

func retryMakesNoSecondTicket(s *scene) {
	request := s.Request(s.Player("ada"))
	request.RequestId = "first"
	ada := s.QueueWith(request)
	rig.Equal(s, "the retry's ticket", s.QueueWith(request).Made.Id, ada.Made.Id)

	request.RequestId = "second"
	_, err := s.CreateTicket(s.Context(), request)
	rig.Equal(s, "the ticket in the way", s.Refused(err, codes.AlreadyExists, "ALREADY_QUEUED").Metadata["ticket_id"], ada.Made.Id)
	rig.Equal(s, "the sides", s.sides(rig.Play(ada, s.Ticket("bob"))), [][]string{{"ada"}, {"bob"}})
}

func requestCannotCarryARating(s *scene) {
	for _, form := range []string{
		`{"playlists": [%q], "players": [{"id": %q, "rating": 3000}]}`,
		`{"playlists": [%q], "players": [{"id": %q}], "rating": 3000}`,
	} {
		status, body := s.HTTP(http.MethodPost, "/v1/tickets", fmt.Sprintf(form, s.Playlist, s.ID("ada")))
		rig.Equal(s, "the status", status, http.StatusBadRequest)
		s.contains(body, "rating: unknown field")
		rig.Equal(s, "the ticket of a refused request", s.Status(s.ID("ada")).Ticket, nil)
	}
	// An attribute is the game's own business, whatever its name.
	status, _ := s.HTTP(http.MethodPost, "/v1/tickets",
		fmt.Sprintf(`{"playlists": [%q], "players": [{"id": %q, "attributes": {"rating": 3000}}]}`, s.Playlist, s.ID("ada")))
	rig.Equal(s, "the status", status, http.StatusOK)
	rig.Equal(s, "the rating of the search", s.Status(s.ID("ada")).Ticket.LastEvent.Searches[0].GetRating(), 1500)
}
