package director

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

const (
	// passInterval paces direct passes as the registration interval of Open Match's chart paces cycles.
	passInterval = 250 * time.Millisecond
	// slowPass is the time past which a function would add too much to its neighbours' waits.
	slowPass = passInterval * 7 / 5
	// probation is how many quick passes in a row let a slow playlist back into the cycle.
	probation = 20
	// A late cycle that comes within relapse of the last doubles the passes that its playlists owe, up to maxOwed.
	relapse = 2 * time.Minute
	maxOwed = 240
)

// schedule decides which playlists are in Open Match's cycle, and which have their function called directly.
// It is safe for concurrent use, and is told the time.
//
// The core answers every fetch of a cycle at once, when its slowest function is done, so a late cycle does not say
// whose fault it was. All its playlists therefore leave, and each is timed alone: the quick come back after one pass,
// and the slow stay out. While a cycle is overdue, those that cannot be at fault do not wait for its end.
type schedule struct {
	mu    sync.Mutex
	lanes map[string]*lane
	// members are the playlists of the cycle in flight, which began at began.
	members []*playlist.Playlist
	began   time.Time
	// usual is how long a cycle takes through no function's fault, as under a long registration interval. Zero is unknown.
	usual time.Duration
	// term is what the last late cycle, at lateAt, made its playlists owe.
	term   int
	lateAt time.Time
}

// lane is what is known of one playlist.
type lane struct {
	// owed is how many quick direct passes stand between it and the cycle.
	owed int
	// slow is set from a slow pass until it owes none.
	slow bool
	// holds counts the work that its next pass must wait for: a direct pass, or the renewal of its copies.
	holds int
	// next is the earliest that a direct pass may begin.
	next time.Time
	// unreachableUntil keeps it in the cycle, however slow, because only the core may be able to reach its function.
	unreachableUntil time.Time
}

// outcome is how a direct pass went.
type outcome struct {
	took                 time.Duration
	unreachable, strayed bool
}

func (s *schedule) lane(playlistID string) *lane {
	if s.lanes == nil {
		s.lanes = map[string]*lane{}
	}
	if s.lanes[playlistID] == nil {
		s.lanes[playlistID] = &lane{}
	}
	return s.lanes[playlistID]
}

// forget drops what is known of the playlists that a config lacks.
func (s *schedule) forget(config *playlist.Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.lanes, func(id string, l *lane) bool { return l.holds == 0 && config.Playlist(id) == nil })
}

// inCycle returns those of some playlists that belong in the next cycle.
func (s *schedule) inCycle(playlists []*playlist.Playlist) []*playlist.Playlist {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(playlists), func(p *playlist.Playlist) bool { return s.lane(p.ID).owed > 0 || s.lane(p.ID).holds > 0 })
}

func (s *schedule) cycleBegan(members []*playlist.Playlist, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members, s.began = members, now
}

// cycleEnded takes the playlists of a late cycle out of the next.
func (s *schedule) cycleEnded(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	members, late, took := s.members, s.overdue(now), now.Sub(s.began)
	if s.members = nil; !late {
		s.usual = min(s.usual, took)
		return
	}
	if now.Sub(s.lateAt) > relapse {
		s.term = 0
	}
	// If no playlist turns out to be slow, this is simply how long the core takes.
	s.usual, s.lateAt, s.term = took, now, min(max(2*s.term, 1), maxOwed)
	for _, p := range members {
		if l := s.lane(p.ID); now.After(l.unreachableUntil) {
			l.owed = max(l.owed, s.term)
		} else {
			s.usual = 0
		}
	}
}

func (s *schedule) overdue(now time.Time) bool {
	return len(s.members) > 0 && now.Sub(s.began) > max(s.usual, passInterval)*3/2
}

// direct returns those of some playlists that are due a direct pass, if anybody waits in them.
func (s *schedule) direct(playlists []*playlist.Playlist, now time.Time) (due []*playlist.Playlist) {
	s.mu.Lock()
	defer s.mu.Unlock()
	overdue := s.overdue(now)
	for _, p := range playlists {
		l := s.lane(p.ID)
		if (l.owed > 0 || overdue && !s.suspect(p)) && l.holds == 0 && !now.Before(l.next) && now.After(l.unreachableUntil) {
			due = append(due, p)
		}
	}
	return due
}

// suspect reports whether the cycle in flight may be waiting for a playlist, whose function a second call would only slow further.
func (s *schedule) suspect(p *playlist.Playlist) bool {
	member := slices.ContainsFunc(s.members, func(m *playlist.Playlist) bool { return m.ID == p.ID })
	return member && (isOutside(p) || !slices.ContainsFunc(s.members, isOutside))
}

func isOutside(p *playlist.Playlist) bool {
	_, _, outside := p.FunctionAddress()
	return outside
}

// stepAside keeps a playlist that has more proposals than servers out of the next cycle. There the evaluator would give
// its tickets to matches that are not made, in place of those that other playlists could start.
func (s *schedule) stepAside(playlistID string, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.lane(playlistID); now.After(l.unreachableUntil) {
		l.owed = max(l.owed, 2) // The pass in hand pays off one.
	}
}

// hold adds to a playlist's holds, or takes from them.
func (s *schedule) hold(playlistID string, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lane(playlistID).holds += change
}

// passed takes in a direct pass, and reports whether it is news that the playlist is slow.
func (s *schedule) passed(playlistID string, began time.Time, o outcome) (newlySlow bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lane(playlistID)
	l.next = began.Add(passInterval)
	switch {
	case o.unreachable:
		l.owed, l.unreachableUntil, s.usual = 0, began.Add(o.took+maxQuarantine), 0
	case o.strayed:
		// Taking other playlists' tickets harms them from anywhere, so it rests as it would in the cycle.
		l.owed, l.next = max(l.owed, 1), began.Add(o.took+maxQuarantine)
	case o.took > slowPass:
		if newlySlow = !l.slow; newlySlow {
			s.usual = 0
		}
		l.owed, l.slow = max(l.owed, probation), true
	case l.owed > 0:
		l.owed--
	}
	l.slow = l.slow && l.owed > 0
	return newlySlow
}

func (s *schedule) isSlow(playlistID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lane(playlistID).slow
}
