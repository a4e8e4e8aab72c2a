package cli

import (
	"context"
	"errors"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
)

const troubleInterval = time.Second

func (p *process) openStore(ctx context.Context, flags *storeFlags) (store.Store, error) {
	s, err := flags.open(ctx, p.log)
	if err != nil {
		return nil, err
	}
	p.needs = append(p.needs, need{"the store", s.Ping})
	p.onStop(func() {
		if err := s.Close(); err != nil {
			p.log.WithError(err).Warn("cannot close the store")
		}
	})
	p.spawn(func(ctx context.Context) error {
		var trouble *store.Trouble
		for ticks := time.Tick(troubleInterval); ; {
			trouble = p.reportTrouble(ctx, s, trouble)
			select {
			case <-ctx.Done():
				return nil
			case <-ticks:
			}
		}
	})
	return s, nil
}

// reportTrouble returns the trouble that the store is in, if any. It sets the gauge, and logs a change.
func (p *process) reportTrouble(ctx context.Context, s store.Store, before *store.Trouble) *store.Trouble {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	err := s.Ping(ctx)
	trouble, named := errors.AsType[*store.Trouble](err)
	switch {
	case err != nil && !named:
		return before // A store that is out of reach may be in the same trouble still.
	case trouble == before:
	case named:
		p.log.WithError(err).Error("the store is in trouble")
	default:
		p.log.Info("the store is sound again")
	}
	for _, kind := range store.Troubles {
		level := 0.0
		if kind == trouble {
			level = 1
		}
		p.metrics.StoreTrouble.WithLabelValues(kind.Kind).Set(level)
	}
	return trouble
}

// joinStore gives Open Match's client the store's time, and holds the two against each other: copies in the pool
// prove that a store which looks new has been used. It must come before anything is written.
func (p *process) joinStore(ctx context.Context, s store.Store, l *runner.Runner, openMatch *omclient.Client) error {
	openMatch.Now = l.Now
	shared, isRedis := s.(*redisstore.Store)
	if !isRedis {
		return nil
	}
	return shared.Corroborate(ctx, lifecycle.Partition, func() bool {
		ctx, cancel := context.WithTimeout(ctx, readyTimeout)
		defer cancel()
		copies, err := openMatch.CopyIDs(ctx)
		if err != nil {
			p.log.WithError(err).Debug("cannot ask Open Match whether the store is really new")
		}
		return len(copies) > 0
	})
}
