package mmf

import "time"

// OpenMatch is a match that has been made already, and wants more players.
type OpenMatch struct {
	ID     string
	Region string
	// OpenedAt is when it began to want players.
	OpenedAt time.Time
	// Sides lists every team, with or without players. They are the match's own, whatever the playlist says now.
	Sides []OpenSide
	// MaxImbalance is how many more empty seats one side may be left with than another.
	MaxImbalance int
	// Attributes has the values that everybody in it must share, as rules.SharedAttributes gave them.
	Attributes map[string]Attribute
	// Departed names the players who have left it, and must not be sent back.
	Departed []string
}

// OpenSide is one team of an open match.
type OpenSide struct {
	Name string
	// Size is a full team's, and MinSize is what an optional team needs to come into play.
	Size, MinSize int
	// Optional teams count for nothing while they have no players.
	Optional bool
	// Tickets hold its seats, each with only the players who are still there, and without their latencies.
	// A player's Roles are the one that they play.
	Tickets []*Ticket
	// Wanted is how many more players it takes. That may be fewer than it has empty seats.
	Wanted int
}
