package lifecycle

import (
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/store"
)

// Partition is the part of the store that holds every matchmaking record.
const Partition = "matchmaking"

// Record keys. The key of a record that can be watched is also the topic that wakes its watchers.
const (
	ticketPrefix  = "t/"
	matchPrefix   = "m/"
	playerPrefix  = "p/"
	partyPrefix   = "y/"
	hostPrefix    = "h/"
	bookingPrefix = "b/"
	resultPrefix  = "r/"
	banPrefix     = "x/"
	erasurePrefix = "e/"
	trafficPrefix = "traffic/"

	heartbeatKey = "pulse"
	leaseKey     = "lease"
	controlsKey  = "controls"
	linesKey     = "lines"
	catalogKey   = "catalog"
	pushKey      = "push"
)

const (
	// DueIndex has each record's key under the instant of its next piece of work.
	// It is also the topic that is woken when there is work to do at once.
	DueIndex = "due"
	// CopyIndex has an entry for each searching ticket that should be visible in Open Match. See ParseEntry.
	CopyIndex = "copies"
	// BackfillObjectIndex has an entry for each backfill object that must be kept alive. See ParseEntry.
	BackfillObjectIndex = "adverts"
	// StaleIndex has the id of each live ticket that needs new ratings. Frontends lease its entries.
	StaleIndex = "stale"
	// BulkyIndex has the id of each searching ticket that is Bulky, under its Bulk.
	BulkyIndex = "bulky"
	// IDIndex has the key of each ticket and match, under the IDScore of its id.
	IDIndex = "ids"
	// RepeatIndex has an entry for each entry of a WaitingIndex that is not in its ticket's first playlist.
	RepeatIndex = "repeats"
	// FeedLog has every ticket, match and rating event, each a lineup.v1.FeedEvent. It is also their topic.
	FeedLog = "feed"
	// BacklogLog has a record.Past for each thing that the archive is still to take.
	BacklogLog = "backlog"
	// KeepingKey is a record that most steps come to read, and so is worth loading for them all.
	KeepingKey = "keeping"
)

// TicketKey returns the key of a ticket.
func TicketKey(id string) string { return ticketPrefix + id }

// MatchKey returns the key of a match.
func MatchKey(id string) string { return matchPrefix + id }

// PartyKey returns the key of a party.
func PartyKey(id string) string { return partyPrefix + id }

// HostKey returns the key of a static server.
func HostKey(address string) string { return hostPrefix + address }

// BookingKey returns the key of a static allocation.
func BookingKey(allocationKey string) string { return bookingPrefix + allocationKey }

// RunningIndex has the id of each match that runs on a static server, under its start.
func RunningIndex(address string) string { return "running/" + address }

// WaitingIndex has an entry for each player who searches in a playlist, under their queue time. See WaitingTickets.
func WaitingIndex(playlist string) string { return waitingPrefix + playlist }

// QueueTopic is woken when a playlist's WaitingIndex or its WaitsLog gains an entry.
func QueueTopic(playlist string) string { return "queue/" + playlist }

const waitingPrefix, waitsPrefix = "waiting/", "waits/"

// queueTopics returns the QueueTopic of each playlist whose queue a transaction stirs.
func queueTopics(txn store.Txn) (topics []string) {
	note := func(name, prefix string) {
		if playlist, ok := strings.CutPrefix(name, prefix); ok && !slices.Contains(topics, QueueTopic(playlist)) {
			topics = append(topics, QueueTopic(playlist))
		}
	}
	for _, change := range txn.Index {
		note(change.Index, waitingPrefix)
	}
	for _, entry := range txn.Append {
		note(entry.Log, waitsPrefix)
	}
	return topics
}

// KeptWaits is how many entries of a WaitsLog are worth keeping.
const KeptWaits = 1000

// WaitsLog has a record.Waits for each offer of a playlist that was assigned.
func WaitsLog(playlist string) string { return waitsPrefix + playlist }

// SightingsLog has a windows/record.Sighting for each ticket that came to a playlist whose traffic is measured, and for each that was late.
func SightingsLog(playlist string) string { return "sightings/" + playlist }

// WaitingTickets returns the ids of the tickets behind some entries of a WaitingIndex, taken in order.
func WaitingTickets(entries []store.Entry) []string {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i], _, _ = strings.Cut(entry.Member, "/")
	}
	return slices.Compact(ids)
}

// ParseEntry returns what an entry of the CopyIndex or the BackfillObjectIndex stands for:
// the ticket or the match, and its object in Open Match.
func ParseEntry(member string) (id, openMatchID string) {
	id, openMatchID, _ = strings.Cut(member, "/")
	return id, openMatchID
}
