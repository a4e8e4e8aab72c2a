package wire

import (
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/mmf"
)

// Opening names an open match, and the backfill object that a function saw of it.
type Opening struct {
	Deployment, MatchID, BackfillObjectID string
	Revision                              uint64
}

// OpeningOf returns what a Backfill object publishes, or nil if no Lineup deployment made it.
func OpeningOf(backfill *openmatch.Backfill) *Opening {
	for _, fields := range []map[string]*anypb.Any{backfill.GetPersistentField(), backfill.GetExtensions()} {
		var extension lineupv1.BackfillExtension
		if packed := fields[BackfillKey]; packed != nil && packed.UnmarshalTo(&extension) == nil && extension.GetMatchId() != "" {
			return &Opening{Deployment: extension.GetDeployment(), MatchID: extension.GetMatchId(), BackfillObjectID: backfill.GetId(), Revision: extension.GetRevision()}
		}
	}
	return nil
}

// JoinedBackfill returns the id of the backfill that a match adds its tickets to. By Open Match's convention,
// a match that asks for a server is a new one, and its backfill is the function's own.
func JoinedBackfill(match *openmatch.Match) string {
	if match.GetAllocateGameserver() {
		return ""
	}
	return match.GetBackfill().GetId()
}

// decodeOpening goes by Match.backfill if that is set, since it is what the core has acted on.
func decodeOpening(match *openmatch.Match, named *lineupv1.ProposalExtension_Opening) *Opening {
	switch {
	case match.GetBackfill() != nil:
		return OpeningOf(match.GetBackfill())
	case named == nil:
		return nil
	}
	return &Opening{Deployment: named.GetDeployment(), MatchID: named.GetMatchId(), BackfillObjectID: named.GetBackfillId(), Revision: named.GetRevision()}
}

// encodeOpening returns the part of a lineup.v1.ProposalExtension that names the open match, if there is one.
func (p *Pool) encodeOpening(open *mmf.OpenMatch) ([]byte, error) {
	if open == nil {
		return nil, nil
	}
	opening, ok := p.openings[open.ID]
	if !ok {
		return nil, errors.New("it joins a match that is not in the pass, or that has a proposal already")
	}
	return proto.Marshal(&lineupv1.ProposalExtension{Joins: &lineupv1.ProposalExtension_Opening{
		MatchId: opening.MatchID, Revision: opening.Revision, Deployment: opening.Deployment, BackfillId: opening.BackfillObjectID,
	}})
}
