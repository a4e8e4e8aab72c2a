package e2e

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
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
	ada, bob := s.player("ada"), s.player("bob")
	ada.Latency, bob.Latency = map[string]float64{"eu": 10, "us": 60}, map[string]float64{"us": 30}
	tickets := []*rig.Ticket{s.QueueWith(s.request(ada)), s.QueueWith(s.request(bob))}
	match := rig.Play(tickets...)
	equal(s, "the state", match.State, lineupv1.Match_RUNNING)
	equal(s, "the region that both can reach", match.Region, "us")
	equal(s, "the sides", s.sides(match), [][]string{{"ada"}, {"bob"}})
	for _, ticket := range tickets {
		equal(s, "the ticket's connection", ticket.Get().Connection, "first.test:7777")
	}
	equal(s, "the connection for a client that restarted", s.Status(ada.Id).Assignment.GetConnection(), "first.test:7777")

	rig.Call(s, s.RateResult, s.result(match.Id, "ada", "bob"))
	// Glicko-2 moves two newcomers by 162.31 points, and leaves them a deviation of 290.32.
	for name, want := range map[string]float64{"ada": 1662, "bob": 1338} {
		got := s.rating(name)
		equal(s, name+"'s rating, deviation and games",
			[]float64{math.Round(got.Rating), math.Round(got.Deviation), float64(got.Games)}, []float64{want, 290, 1})
	}
	equal(s, "the seat after the match", s.Status(ada.Id).Assignment, nil)
	equal(s, "the match's story", s.matchStory(match.Id), []string{
		"ACCEPTING PROPOSED", "ACCEPTING PLAYER_ACCEPTED", "ALLOCATING EVERYBODY_READY", "RUNNING SERVER_READY", "ENDED RESULT_REPORTED",
	})
	equal(s, "the rating of the next search", s.queue("ada").Made.LastEvent.Searches[0].GetRating() > 1662, true)
}

// matchStory reads a match's events to the end of their stream.
func (s *scene) matchStory(id string) (story []string) {
	s.Helper()
	stream, err := s.WatchMatch(s.patient(), &lineupv1.WatchMatchRequest{Id: id})
	s.must(err)
	for {
		event, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return story
		}
		s.must(err)
		story = append(story, fmt.Sprint(event.Step, " ", event.Reason))
	}
}

func withoutReadyCheck(s *scene) {
	for name, rating := range map[string]float64{"ada": 1540, "bob": 1530, "cat": 1470, "dan": 1460} {
		s.setRating(name, rating)
	}
	tickets := s.solos("ada", "bob", "cat", "dan")
	rig.Allocating(tickets...)
	equal(s, "the most even sides", s.sides(rig.Assigned(tickets...)), [][]string{{"ada", "dan"}, {"bob", "cat"}})
	equal(s, "ada's team-mates", tickets[0].Get().LastEvent.Assignment.GetTeammates(), s.ids("dan"))
}

func eventsResumeOverHTTP(s *scene) {
	tickets := s.solos("ada", "bob")
	rig.Play(tickets...)
	story := func(query string) (events []string) {
		status, body := s.HTTP(http.MethodGet, "/v1/tickets/"+tickets[0].Made.Id+"/events"+query, "")
		equal(s, "the status", status, http.StatusOK)
		for _, found := range regexp.MustCompile(`id: (\d+)\ndata: .*"step": *"(\w+)"`).FindAllStringSubmatch(body, -1) {
			events = append(events, found[1]+" "+found[2])
		}
		return events
	}
	whole := []string{"1 SEARCHING", "2 MATCH_FOUND", "3 MATCH_FOUND", "4 ALLOCATING", "5 ASSIGNED"}
	equal(s, "the whole stream", story(""), whole)
	equal(s, "the resumed stream", story("?after=3"), whole[3:])
}

func retryMakesNoSecondTicket(s *scene) {
	request := s.request(s.player("ada"))
	request.RequestId = "first"
	ada := s.QueueWith(request)
	equal(s, "the retry's ticket", s.QueueWith(request).Made.Id, ada.Made.Id)

	request.RequestId = "second"
	_, err := s.CreateTicket(s.Context(), request)
	equal(s, "the ticket in the way", s.refused(err, codes.AlreadyExists, "ALREADY_QUEUED").Metadata["ticket_id"], ada.Made.Id)
	equal(s, "the sides", s.sides(rig.Play(ada, s.queue("bob"))), [][]string{{"ada"}, {"bob"}})
}

func requestCannotCarryARating(s *scene) {
	for _, form := range []string{
		`{"playlists": [%q], "players": [{"id": %q, "rating": 3000}]}`,
		`{"playlists": [%q], "players": [{"id": %q}], "rating": 3000}`,
	} {
		status, body := s.HTTP(http.MethodPost, "/v1/tickets", fmt.Sprintf(form, s.playlist, s.id("ada")))
		equal(s, "the status", status, http.StatusBadRequest)
		s.contains(body, `\"rating\"`)
		equal(s, "the ticket of a refused request", s.Status(s.id("ada")).Ticket, nil)
	}
	// An attribute is the game's own business, whatever its name.
	status, _ := s.HTTP(http.MethodPost, "/v1/tickets",
		fmt.Sprintf(`{"playlists": [%q], "players": [{"id": %q, "attributes": {"rating": 3000}}]}`, s.playlist, s.id("ada")))
	equal(s, "the status", status, http.StatusOK)
	equal(s, "the rating of the search", s.Status(s.id("ada")).Ticket.LastEvent.Searches[0].GetRating(), 1500)
}
