package lifecycle

import (
	"cmp"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// WrongPlayers refuses a result whose players are not those of its match.
var WrongPlayers = apierror.Kind{Code: codes.InvalidArgument, Reason: "WRONG_PLAYERS"}

// CheckResult holds a result against the match that Lineup knows, and returns what the rating service should know too.
func CheckResult(m *record.Match, request *lineupv1.RateResultRequest) (*lineupv1.MatchFacts, error) {
	switch {
	case m.StartedAt == 0, m.Aborted:
		return nil, wrongState(m, "take a result")
	case request.Playlist != m.Playlist:
		return nil, apierror.Field("playlist", "match %q was played in %q, not %q", m.Id, m.Playlist, request.Playlist)
	case outgrewResults(m):
		return &lineupv1.MatchFacts{UnratedReason: tooManyPlayers, Ranked: &m.Rules.Ranked}, nil
	}
	r, err := newRoster(m, request)
	if err != nil {
		return nil, err
	}
	facts := &lineupv1.MatchFacts{Ranked: &m.Rules.Ranked, UnratedReason: r.unratedReason(), FullSizes: r.fullSizes()}
	if Friendly(m) {
		facts.UnratedReason = friendlyMatch
	}
	if m.Rules.Ranked {
		r.findLeavers(facts)
		facts.Spared = r.spared()
	}
	return facts, nil
}

// Filing is a result on its way to the rating service.
type Filing struct {
	// Request has its facts.
	Request *lineupv1.RateResultRequest
	// Repeats, unless nil, is the answer to a result that the archive has already, and that must not go further.
	Repeats *lineupv1.RateResultResponse
	// since is when the match was made or, if Lineup does not know it, when the result came.
	since int64
	// unarchived reports that the archive has the match, and lacks a revision of its result.
	unarchived func(revision uint32) bool
}

// File readies a result for a match that is in the store.
func (w *World) File(m *record.Match, request *lineupv1.RateResultRequest) (Filing, error) {
	// Noting the time first lets the rating service tell, without asking the archive, that this is no late repeat.
	m.FirstResultAt = cmp.Or(m.FirstResultAt, w.now)
	filing, err := w.fileFor(m, request)
	if err == nil && m.Secret != "" { // Store format 1 noted neither.
		filing.Request.Facts.FirstSentAt = Timestamp(m.FirstResultAt)
	}
	return filing, err
}

// FileArchived readies a result for a match that only the archive has. It may name an erased player by id or by alias.
func (w *World) FileArchived(archived *record.Match, request *lineupv1.RateResultRequest) (Filing, error) {
	m, named := proto.CloneOf(archived), map[string]string{}
	everybody, _ := playersOf(request)
	for _, id := range everybody {
		named[Alias(m.Id, id)] = id
	}
	renamePlayers(m.ProtoReflect(), func(id string) string { return cmp.Or(named[id], id) })
	filing, err := w.fileFor(m, request)
	if err != nil {
		return Filing{}, err
	}
	for _, seat := range m.Seats {
		if facts := filing.Request.Facts; seat.Erased && !slices.Contains(facts.Erased, seat.PlayerId) {
			facts.Erased = append(facts.Erased, seat.PlayerId)
		}
	}
	// With an alias in an id's place, the rating service would take a repeat for another result.
	for i, filed := range m.Results {
		same := proto.Equal(&lineupv1.MatchResult{Sides: filed.Sides}, &lineupv1.MatchResult{Sides: filing.Request.Sides})
		if same && len(filing.Request.Facts.Erased) > 0 && request.Revision == 0 {
			filing.Repeats = archived.Results[i].Outcome
			filing.Repeats.Voided = slices.ContainsFunc(filed.Corrections, func(c *lineupv1.Correction) bool { return c.Kind == lineupv1.Correction_VOID })
		}
	}
	filing.unarchived = func(revision uint32) bool { return resultOf(m, revision) == nil }
	return filing, nil
}

// FileUnknown readies a result for a match that Lineup does not know.
func (w *World) FileUnknown(request *lineupv1.RateResultRequest, repeatOnly bool) Filing {
	request = proto.CloneOf(request)
	request.Facts = &lineupv1.MatchFacts{RepeatOnly: repeatOnly}
	w.addBans(request)
	return Filing{Request: request, since: w.now}
}

func (w *World) fileFor(m *record.Match, request *lineupv1.RateResultRequest) (_ Filing, err error) {
	request = proto.CloneOf(request)
	request.Playlist = cmp.Or(request.Playlist, m.Playlist)
	if request.Sides, err = fillResult(m, request); err != nil {
		return Filing{}, err
	}
	if request.Facts, err = CheckResult(m, request); err != nil {
		return Filing{}, err
	}
	request.Facts.Erased = w.ErasedSince(m.CreatedAt, request)
	w.addBans(request)
	return Filing{Request: request, since: m.CreatedAt}, nil
}

func (w *World) addBans(request *lineupv1.RateResultRequest) {
	request.Facts.Bans = map[string]*lineupv1.Ban{}
	everybody, _ := playersOf(request)
	for _, id := range everybody[:min(len(everybody), result.MaxPlayers)] {
		if ban := w.BanOf(id); ban != nil {
			request.Facts.Bans[id] = ban
		}
	}
}
