package mmf

import "time"

// Ticket is a player or a party in the queue. Its players always share a side.
type Ticket struct {
	ID string
	// QueuedAt is when the search first began. A requeue keeps it.
	QueuedAt time.Time
	Players  []Player
}

// Player is one member of a ticket, as one playlist sees them. Every number is finite.
type Player struct {
	ID        string
	Rating    float64
	Deviation float64
	// Games counts the player's rated games, in all seasons. Like Streak, Placed and Tier, it is no client's word.
	Games int32
	// Streak is their run of wins, or of losses if it is below zero.
	Streak int32
	// Placed says that they have no placement games left in this season.
	Placed bool
	// Tier is the number of their tier, from 1 for the lowest. It is 0 if they have none.
	Tier int32
	// Latency has one entry for each region that the player reported, sorted by region.
	Latency    []Ping
	Attributes map[string]Attribute
	// Roles are those that the player accepts, best first. None means any.
	Roles []string
	// Avoid names the players who must not be on this player's side.
	Avoid []string
	// Opponents are those whom the player has met lately, for the playlist's NoRematch.
	Opponents []Opponent
}

// Ping is a player's round-trip time to a region.
type Ping struct {
	Region string
	Millis float64
}

// Opponent is somebody who was on another side of a recent match.
type Opponent struct {
	ID    string
	MetAt time.Time
}

// Attribute is a value that rules can match on. Only the field that Kind names is set.
type Attribute struct {
	Kind    AttributeKind
	Number  float64
	String  string
	Strings []string
	Numbers map[string]float64
}

// AttributeKind is the type of an Attribute. The zero kind is that of a missing attribute.
type AttributeKind uint8

// The kinds of attribute.
const (
	NumberAttribute AttributeKind = iota + 1
	StringAttribute
	StringListAttribute
	NumberMapAttribute
)
