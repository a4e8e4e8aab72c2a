// Package matchjson is a match as a webhook and an Agones game server read it.
package matchjson

import (
	"maps"
	"time"

	"github.com/lineup-mm/lineup/director/allocator"
)

// Match has no null: its lists and maps are empty instead, which spares readers in other languages a case.
type Match struct {
	ID         string            `json:"id"`
	Credential string            `json:"credential,omitempty"`
	Playlist   string            `json:"playlist"`
	Region     string            `json:"region"`
	Map        string            `json:"map"`
	MatchOn    map[string]string `json:"match_on"`
	Private    bool              `json:"private,omitempty"`
	EndsBy     time.Time         `json:"ends_by,omitzero"`
	Sides      []Side            `json:"sides"`
	// Payloads are by ticket id, so that a party's is sent once.
	Payloads map[string]string `json:"payloads"`
	// Omitted names the fields above that were emptied.
	Omitted []string `json:"omitted,omitempty"`
}

// Side is one team.
type Side struct {
	Name    string   `json:"name"`
	Players []Player `json:"players"`
	Bots    int      `json:"bots"`
}

// Player is one seat.
type Player struct {
	ID       string `json:"id"`
	TicketID string `json:"ticket_id"`
	Role     string `json:"role,omitempty"`
	Token    string `json:"token,omitempty"`
}

// Public describes a match without its credential and join tokens.
func Public(request allocator.Request) Match {
	m := Match{
		ID: request.MatchID, Playlist: request.Playlist, Region: request.Region, Map: request.Map, EndsBy: request.EndsBy.UTC(),
		MatchOn: map[string]string{}, Sides: []Side{}, Payloads: map[string]string{}, Private: request.Private,
	}
	maps.Copy(m.MatchOn, request.MatchOn)
	for _, side := range request.Sides {
		players := make([]Player, len(side.Players))
		for i, player := range side.Players {
			players[i] = Player{ID: player.ID, TicketID: player.TicketID, Role: player.Role}
			if player.Payload != "" {
				m.Payloads[player.TicketID] = player.Payload
			}
		}
		m.Sides = append(m.Sides, Side{Name: side.Name, Players: players, Bots: side.Bots})
	}
	return m
}

// WithTokens describes a match whole.
func WithTokens(request allocator.Request) Match {
	m := Public(request)
	m.Credential = request.Credential
	for s, side := range request.Sides {
		for p, player := range side.Players {
			m.Sides[s].Players[p].Token = player.Token
		}
	}
	return m
}

// Request undoes WithTokens.
func (m Match) Request(key string, attempt int) allocator.Request {
	request := allocator.Request{
		Key: key, Attempt: attempt, Private: m.Private,
		MatchID: m.ID, Credential: m.Credential, Playlist: m.Playlist, Region: m.Region, Map: m.Map, MatchOn: m.MatchOn, EndsBy: m.EndsBy,
	}
	for _, side := range m.Sides {
		team := allocator.Side{Name: side.Name, Bots: side.Bots}
		for _, p := range side.Players {
			team.Players = append(team.Players, allocator.Player{ID: p.ID, TicketID: p.TicketID, Role: p.Role, Token: p.Token, Payload: m.Payloads[p.TicketID]})
		}
		request.Sides = append(request.Sides, team)
	}
	return request
}
