package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/agones"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/director/allocator/webhook"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/lifecycle/staticallocator"
	"github.com/lineup-mm/lineup/internal/services/director"
)

func newAllocator(l *runner.Runner, spec *playlist.Allocator, log logrus.FieldLogger) (allocator.Allocator, error) {
	switch spec.Type {
	case playlist.NoAllocator, playlist.ListenAllocator: // the life cycle itself finds a hosting player
		return none.Allocator{}, nil
	case playlist.StaticAllocator:
		return staticallocator.New(l, spec), nil
	case playlist.AgonesAllocator:
		return agones.New(spec, log)
	case playlist.WebhookAllocator:
		return webhook.New(spec, log)
	}
	return nil, fmt.Errorf("this version has no allocator of type %q", spec.Type)
}

// allocatorFaults says which of the allocators in use cannot be set up here, for want of a certificate or a secret.
func allocatorFaults(config *playlist.Config, log logrus.FieldLogger) []error {
	var specs []*playlist.Allocator
	users := map[*playlist.Allocator][]string{}
	for _, p := range config.Playlists {
		spec := config.AllocatorOf(p.ID)
		if users[spec] == nil && (spec.Type == playlist.AgonesAllocator || spec.Type == playlist.WebhookAllocator) {
			specs = append(specs, spec)
		}
		users[spec] = append(users[spec], p.ID)
	}
	var faults []error
	for _, spec := range specs {
		if _, err := newAllocator(nil, spec, log); err != nil {
			faults = append(faults, fmt.Errorf("the %s allocator of %s cannot be set up: %w", spec.Type, strings.Join(users[spec], ", "), err))
		}
	}
	return faults
}

// setupFaults adds that of the push, which the director reports itself.
func setupFaults(config *playlist.Config, log logrus.FieldLogger) []error {
	faults := allocatorFaults(config, log)
	if config.Push != nil {
		if err := director.CheckPush(config.Push, log); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

// reportAllocatorFaults logs the allocators' faults in the first config and in each later one, until ctx ends.
// They stop nothing: other playlists may be sound, and each match tries the setup again.
func reportAllocatorFaults(ctx context.Context, config func() *playlist.Config, log logrus.FieldLogger) error {
	var checked *playlist.Config
	for {
		if current := config(); current != checked {
			checked = current
			for _, fault := range allocatorFaults(current, log) {
				log.WithError(fault).Error("Matches will get no server until an allocator is mended")
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
	}
}
