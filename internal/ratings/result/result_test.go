package result

import (
	"encoding/hex"
	"testing"
)

// Receipts keep digests for ever. If this one changed, every old result would conflict with its own repeat.
func TestTheDigestNeverChanges(t *testing.T) {
	r := Result{MatchID: "m1", Sides: []Side{
		{Place: 1, Players: []Player{{ID: "cy", Participation: 1}}},
		{Place: 2, Players: []Player{{ID: "bo", Participation: 0.5, Leaver: true}, {ID: "ada", Participation: 1}}},
	}}
	r.Sort()
	if got, want := hex.EncodeToString(r.Digest()), "935ee2e53d9f441a72d9d0eee93ecb36"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}
