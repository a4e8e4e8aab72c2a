package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// largestSide is far above any playlist's. It keeps a damaged backfill object from costing a pass its time or memory.
const largestSide = 100_000

// Read queries the pools, and reads their tickets and open matches as the playlist sees them.
// With a deployment it takes only that deployment's copies. Without one it also takes other frontends' tickets,
// and no open matches, as only Lineup's director knows what to do with joiners.
// New matches do not depend on open ones, so failing to query those is no error.
func (r *Reader) Read(ctx context.Context, pools []*openmatch.Pool, p *playlist.Playlist, deployment string) (*Pool, error) {
	if deployment == "" {
		return r.readTickets(ctx, pools, p, deployment)
	}
	board := noticeBoard{playlist: p, deployment: deployment, newest: map[string]object{}}
	var (
		reading   sync.WaitGroup
		openFault error
	)
	reading.Go(func() { openFault = board.read(ctx, r.query, pools) })
	pool, err := r.readTickets(ctx, pools, p, deployment)
	reading.Wait()
	if err != nil {
		return nil, err
	}
	pool.OpenFault, pool.openings = openFault, make(map[string]Opening, len(board.newest))
	pool.Malformed, pool.FirstFault = pool.Malformed+board.malformed, cmp.Or(pool.FirstFault, board.firstFault)
	for id, a := range board.newest {
		pool.Open, pool.openings[id] = append(pool.Open, a.open), a.Opening
	}
	return pool, nil
}

type object struct {
	Opening
	open *mmf.OpenMatch
}

// noticeBoard gathers the newest backfill object of each of one playlist's open matches.
type noticeBoard struct {
	playlist   *playlist.Playlist
	deployment string
	newest     map[string]object
	malformed  int
	firstFault error
}

func (b *noticeBoard) read(ctx context.Context, query grpc.ClientConnInterface, pools []*openmatch.Pool) error {
	for _, pool := range pools {
		stream, err := openmatch.NewQueryServiceClient(query).QueryBackfills(ctx, &openmatch.QueryBackfillsRequest{Pool: pool}, grpc.MaxCallRecvMsgSize(maxPage))
		if err == nil {
			err = Receive(stream, func(page *openmatch.QueryBackfillsResponse) {
				for _, backfill := range page.GetBackfills() {
					b.add(backfill)
				}
			})
		}
		if err != nil {
			return fmt.Errorf("query the backfills of pool %q: %w", pool.GetName(), err)
		}
	}
	return nil
}

func (b *noticeBoard) add(backfill *openmatch.Backfill) {
	if !slices.Contains(backfill.GetSearchFields().GetTags(), PlaylistTag(b.deployment, b.playlist.ID)) {
		return
	}
	a, err := b.decode(backfill)
	if err != nil {
		b.malformed++
		b.firstFault = cmp.Or(b.firstFault, fmt.Errorf("backfill %q: %w", backfill.GetId(), err))
		return
	}
	if rival, ok := b.newest[a.MatchID]; !ok || cmp.Or(cmp.Compare(a.Revision, rival.Revision), cmp.Compare(a.BackfillObjectID, rival.BackfillObjectID)) > 0 {
		b.newest[a.MatchID] = a
	}
}

func (b *noticeBoard) decode(backfill *openmatch.Backfill) (object, error) {
	var sent lineupv1.BackfillExtension
	switch packed := backfill.GetExtensions()[BackfillKey]; {
	case packed == nil || packed.UnmarshalTo(&sent) != nil:
		return object{}, errors.New("it has no " + BackfillKey + " extension that can be decoded")
	case sent.GetDeployment() != b.deployment || sent.GetPlaylist() != b.playlist.ID:
		return object{}, fmt.Errorf("it belongs to playlist %q of deployment %q", sent.GetPlaylist(), sent.GetDeployment())
	}
	open := &mmf.OpenMatch{
		ID: sent.GetMatchId(), Region: sent.GetRegion(), OpenedAt: sent.GetOpenedAt().AsTime(), MaxImbalance: int(min(sent.GetMaxImbalance(), largestSide)),
		Attributes: decodeAttributes(sent.GetAttributes()), Departed: sent.GetDeparted(), Sides: make([]mmf.OpenSide, len(sent.GetSides())),
	}
	for i, side := range sent.GetSides() {
		open.Sides[i] = decodeOpenSide(side)
	}
	opening := Opening{Deployment: b.deployment, MatchID: open.ID, BackfillObjectID: backfill.GetId(), Revision: sent.GetRevision()}
	return object{opening, open}, checkOpenMatch(open)
}

func decodeOpenSide(sent *lineupv1.BackfillExtension_Side) mmf.OpenSide {
	side := mmf.OpenSide{Name: sent.GetName(), Size: int(sent.GetSize()), MinSize: int(sent.GetMinSize()), Optional: sent.GetOptional(), Wanted: int(sent.GetWanted())}
	tickets := make([]mmf.Ticket, len(sent.GetParties()))
	for i, party := range sent.GetParties() {
		tickets[i] = mmf.Ticket{ID: party.GetTicketId(), Players: make([]mmf.Player, len(party.GetPlayers()))}
		for j, player := range party.GetPlayers() {
			tickets[i].Players[j] = decodeSeated(player)
		}
		side.Tickets = append(side.Tickets, &tickets[i])
	}
	return side
}

func decodeSeated(sent *lineupv1.BackfillExtension_Player) mmf.Player {
	player := mmf.Player{
		ID: sent.GetId(), Rating: sent.GetRating(), Deviation: sent.GetDeviation(),
		Games: sent.GetGames(), Streak: sent.GetStreak(), Placed: sent.GetPlaced(), Tier: sent.GetTier(),
		Attributes: decodeAttributes(sent.GetAttributes()), Roles: sent.GetRoles(), Avoid: sent.GetAvoid(),
	}
	for _, met := range sent.GetOpponents() {
		player.Opponents = append(player.Opponents, mmf.Opponent{ID: met.GetId(), MetAt: met.GetMetAt().AsTime()})
	}
	return player
}

func decodeAttributes(sent []*lineupv1.TicketExtension_Attribute) map[string]mmf.Attribute {
	if len(sent) == 0 {
		return nil
	}
	attributes := make(map[string]mmf.Attribute, len(sent))
	for _, attribute := range sent {
		var decoded mmf.Attribute
		switch value := attribute.GetValue().(type) {
		case *lineupv1.TicketExtension_Attribute_Number:
			decoded = mmf.Attribute{Kind: mmf.NumberAttribute, Number: value.Number}
		case *lineupv1.TicketExtension_Attribute_Text:
			decoded = mmf.Attribute{Kind: mmf.StringAttribute, String: value.Text}
		case *lineupv1.TicketExtension_Attribute_Texts:
			decoded = mmf.Attribute{Kind: mmf.StringListAttribute, Strings: value.Texts.GetValues()}
		case *lineupv1.TicketExtension_Attribute_Numbers:
			decoded = mmf.Attribute{Kind: mmf.NumberMapAttribute, Numbers: value.Numbers.GetValues()}
		}
		attributes[attribute.GetName()] = decoded
	}
	return attributes
}
