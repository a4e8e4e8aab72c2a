package redisstore

import (
	"fmt"
	"time"
)

// identity tells one life of a deployment's data from the next. It is kept with the data, so it is lost and restored with it.
type identity struct {
	// born is when the store was begun, in microseconds by Redis's clock. It is zero if Redis holds no identity.
	born   int64
	origin origin
}

// origin is what is known of the time before a store was begun.
type origin string

const (
	// assumedNew was begun by a process that found Redis empty and knew of nothing earlier. Another may know better.
	assumedNew origin = "new"
	// lost stands in the place of data that is known to have existed.
	lost origin = "lost"
	// accepted is beyond doubt: an operator chose to go on with it, or it has data from a release that kept no identity.
	accepted origin = "accepted"
)

func (i identity) String() string {
	if i.born == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", i.born, i.origin)
}

func parseIdentity(text string) (i identity, ok bool) {
	_, _ = fmt.Sscanf(text, "%d %s", &i.born, &i.origin) // What it cannot read fails the comparison.
	return i, i.String() == text
}

// sighting is what one look at Redis found.
type sighting struct {
	identity
	hasFormat bool
	at        time.Time
}

// judge returns the identity that Redis should hold, given the one that this process last saw there, if any.
//
// Say that Redis is emptied under a store born at 100. A process that knew it finds nothing, and writes "200 lost".
// Or a process that has just started comes first and writes "200 new", which the other turns into "200 lost".
// A backup brings "100 new" back, and since that is no younger than what either knew, both go on.
func (seen sighting) judge(known identity) identity {
	born := max(seen.at.UnixMicro(), known.born+1)
	switch {
	case seen.born == 0 && seen.hasFormat:
		return identity{born, accepted}
	case seen.born == 0 && known.born == 0:
		return identity{born, assumedNew}
	case seen.born == 0:
		return identity{born, lost}
	case seen.origin == assumedNew && known.born != 0 && seen.born > known.born:
		return identity{seen.born, lost}
	}
	return seen.identity
}
