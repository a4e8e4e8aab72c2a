package director

import "time"

// maxQuarantine is the most that a function which has recovered waits to be tried again.
const maxQuarantine = 15 * time.Second

// quarantine has the outside functions, by address, whose last fetch ran out of time or strayed from its pool.
// One that hangs holds up the whole cycle, so it is tried less and less often.
type quarantine map[string]suspect

type suspect struct {
	// term is how long its next overrun keeps it out. The first costs nothing, as it may have been another's fault.
	term  time.Duration
	until time.Time
}

// admit returns the functions to fetch from. It lets in one suspect at a time, so that an overrun is that one's own.
func (q quarantine) admit(functions []string, now time.Time) map[string]bool {
	admitted := map[string]bool{}
	var probe string
	for _, function := range functions {
		s, suspected := q[function]
		switch {
		case !suspected:
			admitted[function] = true
		case !s.until.After(now) && (probe == "" || s.until.Before(q[probe].until)):
			probe = function
		}
	}
	if probe != "" {
		admitted[probe] = true
	}
	return admitted
}

// update takes in whether each function of a cycle overran.
func (q quarantine) update(overran map[string]bool, now time.Time) {
	for function, late := range overran {
		if term := q[function].term; late {
			q[function] = suspect{until: now.Add(term), term: min(max(2*term, 2*time.Second), maxQuarantine)}
		} else {
			delete(q, function)
		}
	}
}
