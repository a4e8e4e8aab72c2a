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
	maxWishes   = 200
	staleWishes = 2 * time.Second
)

// roleSet is the roles that one player accepts. None means any.
type roleSet []string

// showRoles is a courtesy, as an estimate is, so a failed read only leaves it older.
func (f *Frontend) showRoles(ctx context.Context, p *playlist.Playlist, waiting int) []*lineupv1.Playlist_Role {
	var sample []roleSet
	if len(p.Roles) > 0 && waiting > 0 {
		sample, _ = f.wishes.get(ctx, f.options.Runner, p.ID, staleWishes, func(ctx context.Context, _ []roleSet) (read []roleSet, err error) {
			tickets, _, err := f.options.Runner.SampleWaiting(ctx, p.ID, maxWishes)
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

// supplyOf scales a sample of the players up to the whole queue.
func supplyOf(roles []playlist.Role, sample []roleSet, waiting int) (shown []*lineupv1.Playlist_Role) {
	players := map[roleBits]int{}
	for _, accepted := range sample {
		players[accepted.among(roles)]++
	}
	scarce := scarcest(roles, players)
	for i, role := range roles {
		shown = append(shown, &lineupv1.Playlist_Role{
			Name: role.Name, Seats: uint32(role.Count), Scarce: scarce&(1<<i) != 0,
			PlayersWilling: uint32((willing(players, 1<<i)*waiting + len(sample)/2) / max(len(sample), 1)),
		})
	}
	return shown
}

// roleBits is some of a playlist's roles, by their places in its list.
type roleBits uint

func (accepted roleSet) among(roles []playlist.Role) (bits roleBits) {
	for i, role := range roles {
		if len(accepted) == 0 || slices.Contains(accepted, role.Name) {
			bits |= 1 << i
		}
	}
	return bits
}

// willing counts the players who accept any role of a group.
func willing(players map[roleBits]int, group roleBits) (count int) {
	for accepted, alike := range players {
		if accepted&group != 0 {
			count += alike
		}
	}
	return count
}

// scarcest returns the group of roles whose share of the players falls furthest short of its share of the seats.
// Two roles that the same few players accept are short together, though neither is alone. Of the groups that are
// as short, one is within all the others and so comes first: it has just the roles for which one more player would help.
func scarcest(roles []playlist.Role, players map[roleBits]int) (scarce roleBits) {
	all := roleBits(1)<<len(roles) - 1
	seatsOf := func(group roleBits) (seats int) {
		for i, role := range roles {
			seats += role.Count * int(group>>i&1)
		}
		return seats
	}
	everybody, allSeats, worst := willing(players, all), seatsOf(all), 0
	for group := range all {
		if short := seatsOf(group)*everybody - willing(players, group)*allSeats; short > worst {
			scarce, worst = group, short
		}
	}
	return scarce
}
