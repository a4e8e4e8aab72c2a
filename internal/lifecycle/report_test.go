package lifecycle_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// report is a script's output. Tickets to which the same thing happens at once share a line.
type report struct {
	lines []reportLine
	// partyEvents is how many of each party's events have been reported.
	partyEvents map[string]uint32
}

type reportLine struct {
	at        time.Duration
	who, what string
}

func (r *report) add(at time.Duration, who, what string) {
	if last := len(r.lines) - 1; last >= 0 && who != "" && who != r.lines[last].who && r.lines[last].at == at && r.lines[last].what == what {
		r.lines[last].who += " " + who
		return
	}
	r.lines = append(r.lines, reportLine{at, who, what})
}

func (s *script) flush() string {
	var out strings.Builder
	for _, line := range s.report.lines {
		if line.who != "" {
			line.who += ": "
		}
		fmt.Fprintf(&out, "%-7v %s%s\n", line.at, line.who, line.what)
	}
	s.report.lines = nil
	return out.String()
}

// notice reports the events of one commit.
func (s *script) notice(txn store.Txn) {
	at := s.clock(s.now.UnixMicro())
	for _, event := range s.feed {
		switch {
		case event.GetTicket() != nil:
			name := strings.Join(event.PlayerIds, "+")
			s.names[event.GetTicket().TicketId] = name
			for _, id := range event.PlayerIds {
				s.tickets[id] = event.GetTicket().TicketId
			}
			s.report.add(at, name, s.describeTicket(event.GetTicket()))
		case event.GetMatch() != nil:
			s.report.add(at, s.matchName(event.GetMatch().MatchId), s.describeMatch(event.GetMatch()))
		default:
			s.report.add(at, s.matchName(event.GetResult().MatchId), "result in the feed")
		}
	}
	s.feed = nil
	for _, put := range txn.Put {
		if strings.HasPrefix(put.Key, lifecycle.PartyKey("")) {
			s.noticeParty(at, decode[record.Party](s.sim, put.Value))
		}
	}
}

func (s *script) noticeParty(at time.Duration, party *record.Party) {
	if s.report.partyEvents == nil {
		s.report.partyEvents = map[string]uint32{}
	}
	for _, event := range party.Events {
		if event.Number > s.report.partyEvents[party.Id] && event.Step != lineupv1.PartyEvent_TICKET {
			s.report.add(at, "party", strings.TrimSpace(event.Step.String()+" "+event.PlayerId))
		}
	}
	s.report.partyEvents[party.Id] = lifecycle.Newest(party.Events).Number
}

func (s *script) matchName(id string) string {
	if !slices.Contains(s.matches, id) {
		s.matches = append(s.matches, id)
	}
	return "m" + strconv.Itoa(slices.Index(s.matches, id)+1)
}

func (s *script) describeTicket(event *lineupv1.TicketEvent) string {
	words := []string{event.Step.String()}
	switch event.Reason {
	case lineupv1.Reason_QUEUED, lineupv1.Reason_PROPOSED, lineupv1.Reason_EVERYBODY_READY, lineupv1.Reason_SERVER_READY, lineupv1.Reason_PLAYER_ACCEPTED:
	default:
		words = append(words, event.Reason.String())
	}
	if check := event.ReadyCheck; check != nil {
		words = append(words, fmt.Sprintf("%s %d/%d by %v", s.matchName(event.MatchId), check.Accepted, check.Asked, s.clock(check.Deadline.AsTime().UnixMicro())))
	}
	if a := event.Assignment; a != nil {
		words = append(words, s.matchName(a.MatchId), a.Region, a.Map, a.Connection)
	}
	if len(event.AtFault) > 0 {
		words = append(words, "at_fault="+strings.Join(event.AtFault, ","))
	}
	return strings.Join(strings.Fields(strings.Join(append(words, event.HostId, event.Subject, event.Message), " ")), " ")
}

func (s *script) describeMatch(event *lineupv1.MatchEvent) string {
	words := []string{event.Step.String()}
	if event.Backfill != nil {
		words = append(words, event.Backfill.State.String(), event.Backfill.Message)
	}
	words = append(words, event.Reason.String(), event.HostId)
	for _, seat := range event.Players {
		if event.Step == lineupv1.MatchEvent_RUNNING || event.Step == lineupv1.MatchEvent_PLAYERS_ADDED {
			words = append(words, strings.TrimSuffix(seat.Id+"@"+seat.Side+"/"+seat.Role, "/"))
		} else {
			words = append(words, seat.Id)
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
