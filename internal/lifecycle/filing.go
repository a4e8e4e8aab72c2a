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
	// Follows reports that the match has had a result.
	Follows bool
	// since is when the match was made or, if Lineup does not know it, when the result came.
	since int64
	// aliases are those of Facts.Erased that are no ids.
	aliases []string
	// botSides have a place and no player, so the request leaves them out.
	botSides []*lineupv1.ResultSide
	// archived is the match if only the archive has it, and otherwise nil.
	archived *record.Match
}

// File readies a result for a match that is in the store. It may name an erased player by id or by alias.
func (w *World) File(m *record.Match, request *lineupv1.RateResultRequest) (Filing, error) {
	if request.Revision > 0 && m.State == lineupv1.Match_RUNNING {
		return Filing{}, apierror.Field("revision", "is %d, and match %q has had no result", request.Revision, m.Id)
	}
	// Noting the time first lets the rating service tell, without asking the archive, that this is no late repeat.
	m.FirstResultAt = cmp.Or(m.FirstResultAt, w.now)
	request = proto.CloneOf(request)
	dropAliases(request, m.Id, w.ErasedSince(m.CreatedAt, m))
	filing, err := w.fileFor(m, request)
	if err != nil {
		return Filing{}, err
	}
	if m.Secret != "" { // Store format 1 noted neither.
		request.Facts.FirstSentAt = Timestamp(m.FirstResultAt)
	}
	// That time also closes attendance, so it must not be committed for a result that the rating service would refuse.
	return filing, result.Sent(m.Id, request.Mode, request.Sides).Check(result.Roster{})
}

// FileArchived readies a result for a match that only the archive has. It too may have ids or aliases.
func (w *World) FileArchived(archived *record.Match, request *lineupv1.RateResultRequest) (Filing, error) {
	m := asNamedIn(request, archived)
	filing, err := w.fileFor(m, proto.CloneOf(request))
	if err == nil {
		filing.recall(archived, m)
	}
	return filing, err
}

// FileUnknown readies a result for a match that Lineup did not make, or has forgotten. Reported, unless nil, is what the
// archive has of it from an earlier result.
func (w *World) FileUnknown(reported *record.Match, request *lineupv1.RateResultRequest, repeatOnly bool) Filing {
	request = proto.CloneOf(request)
	request.Facts = &lineupv1.MatchFacts{RepeatOnly: repeatOnly}
	w.addBans(request)
	filing := Filing{Request: request, since: w.now}
	if reported == nil {
		return filing
	}
	request.Facts.Erased = w.ErasedSince(reported.EndedAt, request)
	if len(reported.Sides) == 0 {
		// The archive has lost the result, and its aliases. A void names all who have not been erased.
		unnamed := without(w.ErasedSince(0, request), PlayersIn(reported)...)
		request.Facts.Erased = append(without(request.Facts.Erased, unnamed...), unnamed...)
	}
	filing.recall(reported, asNamedIn(request, reported))
	return filing
}

// asNamedIn returns a copy of a match in which the erased players whom a result names by id have their ids again.
func asNamedIn(request *lineupv1.RateResultRequest, archived *record.Match) *record.Match {
	m := proto.CloneOf(archived)
	everybody, _ := playersOf(request)
	dropAliases(m, m.Id, everybody)
	return m
}

// recall adds what the archive knows: who is erased, and which results it has. Named is the match as asNamedIn gives it.
func (f *Filing) recall(archived, named *record.Match) {
	facts := f.Request.Facts
	for i, seat := range named.Seats {
		if !seat.Erased {
			continue
		}
		if !slices.Contains(facts.Erased, seat.PlayerId) {
			facts.Erased = append(facts.Erased, seat.PlayerId)
		}
		if seat.PlayerId == archived.Seats[i].PlayerId {
			f.aliases = append(f.aliases, seat.PlayerId)
		}
	}
	if f.archived = named; len(facts.Erased) == 0 || f.Request.Revision != 0 {
		return
	}
	// With an alias in an id's place, the rating service would take a repeat for another result.
	sent := result.Sent(named.Id, f.Request.Mode, f.Request.Sides)
	sent.Sort()
	for i, filed := range named.Results {
		earlier := result.Sent(named.Id, filed.Mode, filed.Sides)
		earlier.Sort()
		if sent.Repeats(earlier.Digest(), earlier.ScoresDigest()) {
			f.Repeats = archived.Results[i].Outcome
			f.Repeats.Voided = Voided(filed)
		}
	}
}

// fileFor changes the request.
func (w *World) fileFor(m *record.Match, request *lineupv1.RateResultRequest) (_ Filing, err error) {
	filing, given := Filing{Request: request, Follows: len(m.Results) > 0, since: m.CreatedAt}, request.Sides
	request.Playlist = cmp.Or(request.Playlist, m.Playlist)
	if request.Sides, err = fillResult(m, request); err != nil {
		return Filing{}, err
	}
	for _, side := range given {
		kept := func(filled *lineupv1.ResultSide) bool { return filled.Name == side.Name }
		if !slices.ContainsFunc(request.Sides, kept) && m.Sides[sideIndex(m, side.Name)].Bots > 0 {
			filing.botSides = append(filing.botSides, side)
		}
	}
	if request.Facts, err = CheckResult(m, request); err != nil {
		return Filing{}, err
	}
	request.Facts.Erased = w.ErasedSince(m.CreatedAt, request)
	w.addBans(request)
	return filing, nil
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
