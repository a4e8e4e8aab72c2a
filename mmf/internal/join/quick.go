package join

import "github.com/lineup-mm/lineup/mmf"

// fillQuickly takes the oldest candidates as if there were plenty of each size and nobody conflicted, and only then looks.
// If that fills the match it is what the full search would choose, for a fraction of the tickets read.
func (j *bySize) fillQuickly(largestParty int) bool {
	c, k, players := &j.choosing, &j.packing, j.room.Most
	c.heads = zeroed(c.heads, largestParty+1)
	draw := func(size, missing int) {
		var ok bool
		if size <= missing {
			c.heads[size], ok = c.source.Next(size)
		}
		if k.supply[size] = 0; ok {
			k.supply[size] = missing / size
		}
	}
	for size := 1; size <= largestParty; size++ {
		draw(size, players)
	}
	for missing, planned := players, false; missing > 0; {
		size := 0
		for s := 1; s <= min(missing, largestParty); s++ {
			if k.supply[s] > 0 && (size == 0 || c.heads[s].Rank < c.heads[size].Rank) {
				size = s
			}
		}
		if size == 0 {
			return false
		}
		n := len(j.parties)
		j.parties, j.chosen = append(j.parties, party{Candidate: c.heads[size], size: size}), append(j.chosen, n)
		if planned = planned && j.takeSpare(&j.parties[n], 0) || j.pack(players, packEffort); planned {
			missing -= size
			draw(size, missing)
		} else {
			j.parties, j.chosen, k.supply[size] = j.parties[:n], j.chosen[:n], 0
		}
	}
	return j.meetChosen(players, packEffort)
}

// meetChosen looks for conflicts among parties that have been seated without a look, and seats them anew if there are any.
func (j *bySize) meetChosen(players, effort int) bool {
	j.warm()
	seated, entangled := j.parties, false
	j.parties = j.parties[:0]
	for n, p := range seated {
		if !j.meet(p.Candidate) {
			return false
		}
		j.parties[n].side, entangled = p.side, entangled || j.parties[n].entangled()
	}
	return !entangled || j.pack(players, effort)
}

// warm changes no result. It reads the ids that meet is about to, so that the processor waits for them all at once.
func (j *bySize) warm() {
	for i := range j.parties {
		j.touch(j.parties[i].Ticket)
	}
	for side := range j.open.Sides {
		for _, t := range j.open.Sides[side].Tickets {
			j.touch(t)
		}
	}
}

func (j *bySize) touch(t *mmf.Ticket) {
	for i := range t.Players {
		if player := &t.Players[i]; player.ID != "" {
			j.warmed += int(player.ID[0]) + len(player.Opponents)
		}
	}
}
