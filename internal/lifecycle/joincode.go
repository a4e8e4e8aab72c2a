package lifecycle

import (
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	joinCodePrefix = "c/"
	// A code is 40 bits, in Crockford's base 32, which has no two signs that look alike.
	joinCodeSigns  = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	joinCodeLength = 8
)

// UnknownJoinCode refuses a code that no party has.
var UnknownJoinCode = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_JOIN_CODE"}

func (w *World) joinCode(code string) *record.JoinCode {
	return load[record.JoinCode](w, joinCodePrefix+code, write)
}

// CreateJoinCode gives a party a code. One that it has is kept unless renew is set, so that a retry is safe.
func (w *World) CreateJoinCode(partyID, by string, renew bool) (*record.Party, error) {
	party, err := w.partyLedBy(partyID, by)
	if err != nil || party.JoinCode != "" && !renew {
		return party, err
	}
	code := w.drawJoinCode()
	for w.joinCode(code).PartyId != "" {
		code = w.drawJoinCode()
	}
	w.dropJoinCode(party)
	party.JoinCode, w.joinCode(code).PartyId = code, party.Id
	w.tellParty(party, &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_CODE_CHANGED})
	return party, nil
}

func (w *World) drawJoinCode() string {
	code := make([]byte, joinCodeLength)
	for i := range code {
		code[i] = joinCodeSigns[w.random().Uint64()%uint64(len(joinCodeSigns))]
	}
	return string(code)
}

// DeleteJoinCode withdraws a party's code, if it has one.
func (w *World) DeleteJoinCode(partyID, by string) (*record.Party, error) {
	party, err := w.partyLedBy(partyID, by)
	if err == nil {
		w.withdrawJoinCode(party)
	}
	return party, err
}

func (w *World) withdrawJoinCode(party *record.Party) {
	if party.JoinCode != "" {
		w.dropJoinCode(party)
		w.tellParty(party, &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_CODE_CHANGED})
	}
}

func (w *World) dropJoinCode(party *record.Party) {
	if party.JoinCode != "" {
		w.joinCode(party.JoinCode).Reset()
		party.JoinCode = ""
	}
}

// JoinPartyByCode is JoinParty with a code, as a person types it, for an invitation.
func (w *World) JoinPartyByCode(typed string, joiner *lineupv1.Player) (*record.Party, error) {
	id := w.joinCode(strings.Map(readJoinCodeSign, typed)).PartyId
	if id == "" {
		return nil, UnknownJoinCode.Errorf("no party has that code; it may have been renewed or withdrawn")
	}
	party := w.Party(id)
	if slices.Contains(party.Kicked, hashOf(joiner.Id)) && !slices.Contains(party.Invited, joiner.Id) {
		return nil, NotInvited.Errorf("player %q was kicked from that party, and needs an invitation", joiner.Id)
	}
	return party, w.addMember(party, joiner, lineupv1.PartyEvent_JOINED)
}

func readJoinCodeSign(typed rune) rune {
	switch sign := unicode.ToUpper(typed); {
	case unicode.In(sign, unicode.White_Space, unicode.Dash, unicode.Cf):
		return -1
	case sign == 'O':
		return '0'
	case sign == 'I', sign == 'L':
		return '1'
	default:
		return sign
	}
}

// keepOut notes a member who is being kicked. The list is bounded, and the code goes with anybody whom it forgets.
func (w *World) keepOut(party *record.Party, playerID string) {
	if !Includes(party.Members, playerID) {
		return
	}
	if len(party.Kicked) >= LargestParty {
		w.withdrawJoinCode(party)
		party.Kicked = nil
	}
	party.Kicked = append(party.Kicked, hashOf(playerID))
}
