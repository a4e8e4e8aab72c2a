package playlist

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/lineup-mm/lineup/internal/config/document"
)

// MaxRoles is the most roles that a playlist may have.
const MaxRoles = 8

// Role is Count seats on each team, for players who accept it.
type Role struct {
	Name  string
	Count int
}

func (p *Playlist) rolesCodec() codec {
	return codec{
		form: namesTo(func() codec { return integer(new(int), 1, maxTeamSize) }),
		read: func(v value) {
			eachEntry(v, MaxRoles, "the seats of each role on a team, such as {tank: 1, damage: 2, support: 2}", func(name string, count value) {
				role := Role{}
				label(maxNameLength)(&role.Name).read(count.saying(name))
				integer(&role.Count, 1, maxTeamSize).read(count)
				p.Roles = append(p.Roles, role)
			})
		},
		write: func() json.RawMessage {
			if len(p.Roles) == 0 {
				return nil
			}
			members := make([]string, len(p.Roles))
			for i, role := range p.Roles {
				members[i] = string(formatText(role.Name)) + ":" + strconv.Itoa(role.Count)
			}
			return json.RawMessage("{" + strings.Join(members, ",") + "}")
		},
	}
}

// saying returns the same place with other text in it.
func (v value) saying(text string) value {
	v.node = &document.Node{Kind: document.Scalar, Line: v.line, Text: text}
	return v
}

func (p *Playlist) checkRoles(v value) {
	roles := v.get("roles")
	if !roles.sound() {
		return
	}
	if len(p.Roles) == 0 && p.AutofillAfter > 0 {
		v.get("autofill_after").faultf("needs roles, and this playlist has none")
	}
	if len(p.Roles) == 0 || !v.get("teams").sound() || !v.get("ruleset").sound() {
		return
	}
	seats := 0
	for _, role := range p.Roles {
		seats += role.Count
	}
	for _, group := range p.Teams {
		if group.Size != seats {
			roles.faultf("add up to %d seats, and the team %s has %d; they must make up each team exactly", seats, quote(group.Name), group.Size)
			return
		}
	}
}
