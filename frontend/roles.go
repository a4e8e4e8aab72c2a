package frontend

import (
	"context"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
)

// However many ask and however long the queue, a playlist's roles cost one read of so many tickets so often.
const (
	mostWishes  = 200
	staleWishes = 2 * time.Second
)

// roleSet is the roles that one player accepts. None means any.
type roleSet []string

// showRoles is a courtesy, as an estimate is, so a failed read only leaves it older.
func (f *Frontend) showRoles(ctx context.Context, p *playlist.Playlist, waiting int) []*lineupv1.Playlist_Role {
	var sample []roleSet
	if len(p.Roles) > 0 && waiting > 0 {
		sample, _ = f.wishes.get(ctx, f.options.Ledger, p.ID, staleWishes, func(ctx context.Context, _ []roleSet) (read []roleSet, err error) {
			tickets, _, err := f.options.Ledger.SampleWaiting(ctx, p.ID, mostWishes)
			for _, t := range tickets {
				for _, player := range t.Players {
					read = append(read, player.Roles)
				}
			}
			return read, err
		})
	}
	return supplyOf(p.Roles, sample, waiting)
}

// supplyOf calls a role scarce when a smaller share of the players accept it than it has of the seats.
func supplyOf(roles []playlist.Role, sample []roleSet, waiting int) (shown []*lineupv1.Playlist_Role) {
	seats := 0
	for _, role := range roles {
		seats += role.Count
	}
	for _, role := range roles {
		willing := 0
		for _, accepted := range sample {
			if len(accepted) == 0 || slices.Contains(accepted, role.Name) {
				willing++
			}
		}
		shown = append(shown, &lineupv1.Playlist_Role{
			Name: role.Name, Seats: uint32(role.Count), Scarce: willing*seats < role.Count*len(sample),
			PlayersWilling: uint32((willing*waiting + len(sample)/2) / max(len(sample), 1)),
		})
	}
	return shown
}
