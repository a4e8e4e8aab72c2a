package wire

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// View is a ticket as one of its playlists sees it.
type View struct {
	Playlist *playlist.Playlist
	Ticket   *mmf.Ticket
}

// EncodeCopy returns the Open Match ticket that stands for a Lineup ticket.
// The views may differ only in their players' ratings, deviations, games, streaks, placement, tiers and opponents.
func EncodeCopy(deployment string, epoch uint64, views []View) (*openmatch.Ticket, error) {
	if err := checkViews(views); err != nil {
		return nil, err
	}
	shared := views[0].Ticket
	extension := &lineupv1.TicketExtension{Id: shared.ID, Epoch: epoch, Deployment: deployment, QueuedAt: timestamppb.New(shared.QueuedAt)}
	for i := range shared.Players {
		player := encodePlayer(&shared.Players[i])
		for _, view := range views {
			player.Standings = append(player.Standings, encodeStanding(view.Playlist.ID, &view.Ticket.Players[i]))
		}
		extension.Players = append(extension.Players, player)
	}
	extensions, err := extend(TicketKey, extension)
	if err != nil {
		return nil, err
	}
	return &openmatch.Ticket{SearchFields: searchFields(deployment, views), Extensions: extensions}, nil
}

func checkViews(views []View) error {
	if len(views) == 0 {
		return errors.New("a copy needs at least one playlist")
	}
	first := views[0].Ticket
	if first.ID == "" || len(first.Players) == 0 {
		return errors.New("a copy needs a ticket id and at least one player")
	}
	samePlayer := func(a, b mmf.Player) bool { return a.ID == b.ID }
	for _, view := range views[1:] {
		if view.Ticket.ID != first.ID || !slices.EqualFunc(view.Ticket.Players, first.Players, samePlayer) {
			return fmt.Errorf("playlist %q sees another ticket or other players than %q does", view.Playlist.ID, views[0].Playlist.ID)
		}
	}
	return nil
}

func encodePlayer(player *mmf.Player) *lineupv1.TicketExtension_Player {
	encoded := &lineupv1.TicketExtension_Player{Id: player.ID, Attributes: encodeAttributes(player.Attributes), Roles: player.Roles, Avoid: player.Avoid}
	for _, ping := range player.Latency {
		encoded.Latency = append(encoded.Latency, &lineupv1.TicketExtension_Ping{Region: ping.Region, Millis: ping.Millis})
	}
	return encoded
}

func encodeStanding(playlistID string, player *mmf.Player) *lineupv1.TicketExtension_Standing {
	standing := &lineupv1.TicketExtension_Standing{
		Playlist: playlistID, Rating: player.Rating, Deviation: player.Deviation,
		Games: player.Games, Streak: player.Streak, Placed: player.Placed, Tier: player.Tier,
	}
	for _, opponent := range player.Opponents {
		standing.Opponents = append(standing.Opponents, &lineupv1.TicketExtension_Opponent{Id: opponent.ID, MetAt: timestamppb.New(opponent.MetAt)})
	}
	return standing
}

func encodeAttributes(attributes map[string]mmf.Attribute) (encoded []*lineupv1.TicketExtension_Attribute) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		encoded = append(encoded, encodeAttribute(name, attributes[name]))
	}
	return encoded
}

func encodeAttribute(name string, attribute mmf.Attribute) *lineupv1.TicketExtension_Attribute {
	encoded := &lineupv1.TicketExtension_Attribute{Name: name}
	switch attribute.Kind {
	case mmf.NumberAttribute:
		encoded.Value = &lineupv1.TicketExtension_Attribute_Number{Number: attribute.Number}
	case mmf.StringAttribute:
		encoded.Value = &lineupv1.TicketExtension_Attribute_Text{Text: attribute.String}
	case mmf.StringListAttribute:
		encoded.Value = &lineupv1.TicketExtension_Attribute_Texts{Texts: &lineupv1.TicketExtension_Texts{Values: attribute.Strings}}
	case mmf.NumberMapAttribute:
		encoded.Value = &lineupv1.TicketExtension_Attribute_Numbers{Numbers: &lineupv1.TicketExtension_Numbers{Values: attribute.Numbers}}
	}
	return encoded
}
