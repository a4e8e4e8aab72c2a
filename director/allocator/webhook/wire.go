package webhook

import (
	"github.com/lineup-mm/lineup/director/allocator/internal/matchjson"
)

// The types of call.
const (
	allocateType = "allocate"
	releaseType  = "release"
)

// envelope is what every call starts with.
type envelope struct {
	Type string `json:"type"`
	Key  string `json:"key"`
}

type allocateCall struct {
	envelope
	Attempt int             `json:"attempt"`
	Match   matchjson.Match `json:"match"`
}

type releaseCall struct {
	envelope
	MatchID string `json:"match_id"`
	Region  string `json:"region"`
	Server  server `json:"server,omitzero"`
	Used    bool   `json:"used"`
}

type server struct {
	ID         string `json:"id"`
	Connection string `json:"connection"`
}

type failure struct {
	Error string `json:"error"`
}
