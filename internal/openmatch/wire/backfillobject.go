package wire

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission/declaration"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// The search fields that only backfill objects have. docs/functions.md lists them.
const (
	matchIDField    = "match_id"
	regionField     = "region"
	openSeatsField  = "open_seats"
	openSeatsPrefix = "open_seats."
	openedAtField   = "opened_at"
)

// maxBackfillObject bounds a backfill object's extension, and leaves room in the core's 4 MiB for a match that carries it.
const maxBackfillObject = 1 << 20

// EncodeBackfillObject returns the Backfill object, with no id, that shows an open match to passes.
func EncodeBackfillObject(deployment string, p *playlist.Playlist, open *mmf.OpenMatch, revision uint64) (*openmatch.Backfill, error) {
	extension := &lineupv1.BackfillExtension{MatchId: open.ID, Revision: revision, Deployment: deployment, Playlist: p.ID}
	// An outside function's proposal overwrites the extensions, but never this.
	persistent, err := extend(BackfillKey, extension)
	if err != nil {
		return nil, err
	}
	extension.Region, extension.OpenedAt = open.Region, timestamppb.New(open.OpenedAt)
	extension.MaxImbalance, extension.Attributes = uint32(open.MaxImbalance), encodeAttributes(open.Attributes)
	extension.Departed = open.Departed
	shorten(p, extension, encodeSides(extension, open))
	extensions, err := extend(BackfillKey, extension)
	if err != nil {
		return nil, err
	}
	return &openmatch.Backfill{SearchFields: backfillObjectFields(deployment, p, open), Extensions: extensions, PersistentField: persistent}, nil
}

func backfillObjectFields(deployment string, p *playlist.Playlist, open *mmf.OpenMatch) *openmatch.SearchFields {
	fields := &openmatch.SearchFields{
		Tags:       []string{DeploymentTag(deployment), PlaylistTag(deployment, p.ID)},
		DoubleArgs: map[string]float64{openedAtField: unixSeconds(open.OpenedAt)},
		StringArgs: map[string]string{matchIDField: open.ID, regionField: open.Region},
	}
	for _, side := range open.Sides {
		fields.DoubleArgs[openSeatsField] += float64(side.Wanted)
		fields.DoubleArgs[openSeatsPrefix+side.Name] = float64(side.Wanted)
	}
	if skill, ok := rules.MatchRating(p, open); ok {
		fields.DoubleArgs[ratingPrefix+p.ID] = skill
	}
	for name, attribute := range open.Attributes {
		offerAttribute(fields, name, attribute)
	}
	return fields
}

// encodeSides returns the players that it has put in the extension.
func encodeSides(extension *lineupv1.BackfillExtension, open *mmf.OpenMatch) (players []*lineupv1.BackfillExtension_Player) {
	cannotJoin := membersOf(open)
	for _, side := range open.Sides {
		encoded := &lineupv1.BackfillExtension_Side{
			Name: side.Name, Size: uint32(side.Size), MinSize: uint32(side.MinSize), Optional: side.Optional, Wanted: uint32(max(side.Wanted, 0)),
		}
		for _, t := range side.Tickets {
			party := &lineupv1.BackfillExtension_Party{TicketId: t.ID}
			for i := range t.Players {
				party.Players = append(party.Players, encodeSeated(&t.Players[i], cannotJoin))
			}
			encoded.Parties, players = append(encoded.Parties, party), append(players, party.GetPlayers()...)
		}
		extension.Sides = append(extension.Sides, encoded)
	}
	return players
}

// membersOf returns the players who are in the match, or have been.
func membersOf(open *mmf.OpenMatch) map[string]bool {
	members := map[string]bool{}
	for _, id := range open.Departed {
		members[id] = true
	}
	for _, side := range open.Sides {
		for _, t := range side.Tickets {
			for i := range t.Players {
				members[t.Players[i].ID] = true
			}
		}
	}
	return members
}

func encodeSeated(player *mmf.Player, cannotJoin map[string]bool) *lineupv1.BackfillExtension_Player {
	encoded := &lineupv1.BackfillExtension_Player{
		Id: player.ID, Rating: player.Rating, Deviation: player.Deviation, Attributes: encodeAttributes(player.Attributes), Roles: player.Roles,
		Games: player.Games, Streak: player.Streak, Placed: player.Placed, Tier: player.Tier,
		Avoid: slices.DeleteFunc(slices.Clone(player.Avoid), func(id string) bool { return cannotJoin[id] }),
	}
	for _, met := range player.Opponents {
		if !cannotJoin[met.ID] {
			encoded.Opponents = append(encoded.Opponents, &lineupv1.TicketExtension_Opponent{Id: met.ID, MetAt: timestamppb.New(met.MetAt)})
		}
	}
	return encoded
}

// shorten leaves out what matters least until the extension fits. The director judges joiners by the whole match.
func shorten(p *playlist.Playlist, extension *lineupv1.BackfillExtension, players []*lineupv1.BackfillExtension_Player) {
	undeclared := func(attribute *lineupv1.TicketExtension_Attribute) bool {
		return !declaration.Declares(p, attribute.GetName())
	}
	for _, strip := range []func(*lineupv1.BackfillExtension_Player){
		func(p *lineupv1.BackfillExtension_Player) { p.Attributes = slices.DeleteFunc(p.Attributes, undeclared) },
		func(p *lineupv1.BackfillExtension_Player) { p.Roles = p.Roles[:min(len(p.Roles), 1)] },
		func(p *lineupv1.BackfillExtension_Player) { p.Opponents = nil },
		func(p *lineupv1.BackfillExtension_Player) { p.Avoid = nil },
		func(p *lineupv1.BackfillExtension_Player) { p.Attributes = nil },
		func(p *lineupv1.BackfillExtension_Player) { p.Roles = nil },
	} {
		if proto.Size(extension) <= maxBackfillObject {
			return
		}
		for _, player := range players {
			strip(player)
		}
	}
	for len(extension.GetDeparted()) > 0 && proto.Size(extension) > maxBackfillObject {
		extension.Departed = extension.GetDeparted()[len(extension.GetDeparted())/8+1:]
	}
}
