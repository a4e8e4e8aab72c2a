package auth

import "strings"

// Role is a kind of caller. Roles are distinct bits, so several OR-ed together are a set.
type Role uint8

// The roles.
const (
	Backend      Role = 1 << iota // the studio's own services
	Server                        // a game server
	Viewer                        // a dashboard, or somebody who only reads
	Player                        // a game client
	MatchServer                   // a game server, with the credential of one match
	StaticServer                  // a game server, with a key for its own address
	Frontend                      // a frontend, as it calls the rating service
	Operator                      // a viewer who may also use the controls
)

var roleNames = [...]string{"backend", "server", "viewer", "player", "match's server", "static server", "ratings", "operator"}

// String names the role, or the members of a set as in "backend|viewer".
func (r Role) String() string {
	var names []string
	for bit, name := range roleNames {
		if r&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, "|")
}

// Caller is who made a request.
type Caller struct {
	Role Role
	// Operator is set for a Viewer with an operator's key. That is no Role of its own, so that whatever is kept from
	// a viewer is kept from them too.
	Operator bool
	// PlayerID is set for a Player, and for nobody else.
	PlayerID string
	// Scope is all that a MatchServer or a StaticServer may act on: the match's id, or the server's address.
	Scope string
	// Name is safe to log: the player's id, or the role and a fingerprint of the key, as in "server:9f86d081".
	// A player's id may look like either, so key limits by the whole Caller.
	Name string
}

// Rights returns the roles whose calls the caller may make.
func (c Caller) Rights() Role {
	if c.Operator {
		return c.Role | Operator
	}
	return c.Role
}
