package frontend

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission/declaration"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

func (s *matchmaking) ListPlaylists(ctx context.Context, _ *lineupv1.ListPlaylistsRequest) (*lineupv1.ListPlaylistsResponse, error) {
	controls, err := s.readControls(ctx)
	if err != nil {
		return nil, err
	}
	config := s.options.Config()
	entrants, err := s.entrants(ctx, config)
	if err != nil {
		return nil, err
	}
	// The list does without ratings that are slow to come.
	brief, cancel := context.WithTimeout(ctx, unrankedPatience)
	defer cancel()
	reply := &lineupv1.ListPlaylistsResponse{}
	for _, p := range config.Playlists {
		waiting, err := s.options.Runner.Size(ctx, lifecycle.WaitingIndex(p.ID))
		if err != nil {
			return nil, err
		}
		shown := &lineupv1.Playlist{
			Id: p.ID, Description: p.Description, MaxPartySize: uint32(p.Party.MaxSize), Maps: p.Maps,
			Ranked: p.Rating.HasLeaderboard(), PlayersWaiting: uint32(waiting), PausedBecause: controls.Paused[p.ID],
			BackendOnly: p.BackendOnly, Entry: s.showEntry(brief, config, p, entrants),
		}
		showSchedule(shown, p.Schedule, s.options.Runner.Now())
		shown.TypicalWait, _ = s.waits.estimate(ctx, p.ID, func(*record.Waits_Wait) bool { return true })
		for _, side := range p.Sides() {
			shown.Teams = append(shown.Teams, &lineupv1.Playlist_Team{Name: side.Name, Size: uint32(side.Size)})
		}
		shown.Roles, shown.Attributes = s.showRoles(ctx, p, waiting), showAttributes(config, p)
		if p.AutofillAfter > 0 {
			shown.AutofillAfter = durationpb.New(p.AutofillAfter)
		}
		reply.Playlists = append(reply.Playlists, shown)
	}
	return reply, nil
}

func showSchedule(shown *lineupv1.Playlist, schedule *playlist.Schedule, now time.Time) {
	shown.Closed = !schedule.Open(now)
	if at := schedule.OpensAt(now); !at.IsZero() {
		shown.OpensAt = timestamppb.New(at)
	}
	if at := schedule.ClosesAt(now); !at.IsZero() {
		shown.ClosesAt = timestamppb.New(at)
	}
}

// showAttributes lists those that requests send, and so none that Lineup supplies.
func showAttributes(config *playlist.Config, p *playlist.Playlist) (shown []*lineupv1.Playlist_Attribute) {
	if p.RuleSet == nil {
		return nil
	}
	for _, declared := range ruleset.In(p.RuleSet).Attributes {
		attribute := &lineupv1.Playlist_Attribute{Name: declared.Name, Type: string(declared.Kind), DefaultValue: structpb.NewNullValue()}
		if declared.Default != nil {
			attribute.DefaultValue = lifecycle.ShowAttribute(declaration.Sample(declared))
		}
		if declaration.FactOf(p, &declared) == 0 {
			attribute.Trusted = trustedNamed(config, declared.Name) != nil
			shown = append(shown, attribute)
		}
	}
	return shown
}

func (s *matchmaking) ListRegions(ctx context.Context, _ *lineupv1.ListRegionsRequest) (*lineupv1.ListRegionsResponse, error) {
	controls, err := s.readControls(ctx)
	if err != nil {
		return nil, err
	}
	reply := &lineupv1.ListRegionsResponse{}
	for _, region := range s.options.Config().Regions {
		shown := &lineupv1.Region{Id: region.ID, Ping: region.Ping, DrainedBecause: controls.Drained[region.ID]}
		shown.PingUdp, shown.PingUrl = pingTargets(region.Ping)
		reply.Regions = append(reply.Regions, shown)
	}
	return reply, nil
}

func (s *matchmaking) readControls(ctx context.Context) (*record.Controls, error) {
	return runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (*record.Controls, error) { return w.Controls(), nil })
}
