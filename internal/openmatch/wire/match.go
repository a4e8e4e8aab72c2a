package wire

import (
	"math"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
)

// Match is what can be read of any function's proposal. Whatever is missing or unreadable is zero.
type Match struct {
	Tickets []Summary
	Region  string
	Sides   []Side
	// Quality is from 0 to 1.
	Quality float64
	// Joins is the open match that the proposal names, in Lineup's extension or by setting Match.backfill.
	Joins *Opening
}

// Side is one team of a match.
type Side struct {
	Name         string
	OpenMatchIDs []string
	Bots         int
}

// Summary is what can be read of a ticket in a match.
type Summary struct {
	OpenMatchID string
	// LineupID, Epoch and Deployment are set only for a copy.
	LineupID   string
	Epoch      uint64
	Deployment string
	QueuedAt   time.Time
	PlayerIDs  []string
}

// DecodeMatch reads a proposal.
func DecodeMatch(match *openmatch.Match) Match {
	extension := &lineupv1.ProposalExtension{}
	if packed := match.GetExtensions()[ProposalKey]; packed == nil || packed.UnmarshalTo(extension) != nil {
		extension = nil
	}
	decoded := Match{Region: extension.GetRegion(), Tickets: make([]Summary, len(match.GetTickets()))}
	decoded.Joins = decodeOpening(match, extension.GetJoins())
	if quality := extension.GetQuality(); quality > 0 {
		decoded.Quality = min(quality, 1)
	}
	for _, side := range extension.GetSides() {
		decoded.Sides = append(decoded.Sides, Side{Name: side.GetName(), OpenMatchIDs: side.GetTicketIds(), Bots: int(side.GetBots())})
	}
	summaries := extension.GetSummaries()
	for i, ticket := range match.GetTickets() {
		if i < len(summaries) && summaries[i].GetTicketId() == ticket.GetId() {
			decoded.Tickets[i] = decodeSummary(summaries[i])
		} else {
			decoded.Tickets[i] = Summarize(ticket)
		}
	}
	return decoded
}

func decodeSummary(sent *lineupv1.ProposalExtension_Summary) Summary {
	summary := Summary{
		OpenMatchID: sent.GetTicketId(), LineupID: sent.GetLineupId(), Epoch: sent.GetEpoch(),
		Deployment: sent.GetDeployment(), PlayerIDs: sent.GetPlayerIds(),
	}
	if sent.GetQueuedAt().IsValid() {
		summary.QueuedAt = sent.GetQueuedAt().AsTime()
	}
	return summary
}

// Summarize reads a whole ticket.
func Summarize(ticket *openmatch.Ticket) Summary {
	var extension lineupv1.TicketExtension
	if packed := ticket.GetExtensions()[TicketKey]; packed == nil || packed.UnmarshalTo(&extension) != nil {
		return Summary{OpenMatchID: ticket.GetId(), PlayerIDs: namedPlayers(ticket.GetSearchFields())}
	}
	summary := Summary{OpenMatchID: ticket.GetId(), LineupID: extension.GetId(), Epoch: extension.GetEpoch(), Deployment: extension.GetDeployment()}
	if extension.GetQueuedAt().IsValid() {
		summary.QueuedAt = extension.GetQueuedAt().AsTime()
	}
	for _, player := range extension.GetPlayers() {
		summary.PlayerIDs = append(summary.PlayerIDs, player.GetId())
	}
	return summary
}

// DecodeScore returns the score in a proposal's evaluation_input, if it has one that can be compared.
func DecodeScore(match *openmatch.Match) (score float64, ok bool) {
	var criteria openmatch.DefaultEvaluationCriteria
	packed := match.GetExtensions()[EvaluationKey]
	if packed == nil || packed.UnmarshalTo(&criteria) != nil || math.IsNaN(criteria.GetScore()) {
		return 0, false
	}
	return criteria.GetScore(), true
}
