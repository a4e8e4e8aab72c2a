package demo

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
)

const (
	day = 24 * time.Hour
	// pastDays is how many whole days there are before today.
	pastDays = 21
	// A wave of players may come in each slot, and has played by its end. So few would never meet if they came one by one.
	slot = 20 * time.Minute
	// These two are of the busiest hour.
	waveChance, waveSize = 0.5, 22
)

// Deployment is a Lineup that has never run, and is not running.
type Deployment struct {
	Store     store.Store
	Archive   *archive.Archive
	Config    *playlist.Config
	Retention time.Duration
	Log       logrus.FieldLogger
}

// Past is what a simulated past has that is worth a look.
type Past struct {
	// Victim lost to the Cheater, and was refunded. Corrected is a match of theirs whose result was voided and filed again.
	Cheater, Victim, Corrected string
	Matches                    int
}

// past runs the life cycle's steps, the match function and the rating service on a clock of its own.
// It takes the parts of the players, the game servers, the director and the operators.
type past struct {
	Deployment
	Past
	ctx     context.Context
	cast    cast
	clock   *clockwork.FakeClock
	batched *batchedStore
	records *batch
	ratings *ratingsvc.Service
	api     api
	// agenda is in order of time.
	agenda []event
	// live has the tickets that have not ended, oldest first.
	live []*record.Ticket
	// misreport has the Victim's next duel reported with the wrong winner.
	misreport bool
	// err is the first failure. No step is taken after it.
	err error
}

type event struct {
	at time.Time
	do func()
}

// PlayThePast gives the players of Watch three weeks of history, up to now.
func PlayThePast(ctx context.Context, options Options, d Deployment, now time.Time) (Past, error) {
	screen := newScreen(options.Out, options.Colour)
	if screen.preparing(); screen.err != nil {
		return Past{}, screen.err
	}
	began := now.Truncate(day).Add(-pastDays * day)
	p := &past{
		Deployment: d, ctx: ctx, cast: newCrowd(options.Seed), clock: clockwork.NewFakeClockAt(began),
		batched: &batchedStore{Store: d.Store, partitions: map[string]*batch{}},
	}
	p.records = p.batched.batch(lifecycle.Partition)
	p.ratings = ratingsvc.New(ratingsvc.Options{Store: p.batched, Config: p.config, Clock: p.clock, Log: d.Log})
	defer p.serveAPI()()
	p.step(func(w *lifecycle.World) { w.SetArchived(true) })

	// Each day goes to the archive while the next is played.
	var archiving errgroup.Group
	archiving.SetLimit(1)
	endDay := func() {
		p.tidy()
		p.check(p.batched.flush(ctx, false))
		archiving.Go(func() error { return d.Archive.Drain(ctx, p.records.Partition) })
	}
	incidents := p.incidents()
	for at := began; p.err == nil && at.Add(slot).Before(now); at = at.Add(slot) {
		p.moveTo(at)
		if at.Sub(began)%day == 0 {
			endDay()
		}
		if incident := incidents[at.Sub(began)]; incident != nil {
			p.operate(incident)
			p.runAgenda()
		}
		if busy := busyness(at); p.cast.dice.share() < waveChance*busy {
			p.wave(p.cast.dice.pick("duel", "duel", "duel", playlistID, playlistID, playlistID, "casual"), busy)
		}
		p.runAgenda()
	}
	p.moveTo(now)
	endDay()
	if err := cmp.Or(p.err, archiving.Wait()); err != nil {
		return Past{}, fmt.Errorf("simulate the past: %w", err)
	}
	return p.Past, nil
}

// busyness is 1 at 19:00 UTC, and a quarter of that twelve hours later.
func busyness(at time.Time) float64 {
	hours := at.Sub(at.Truncate(day)).Hours()
	return 0.625 + 0.375*math.Cos((hours-19)/24*2*math.Pi)
}

func (p *past) config() *playlist.Config { return p.Config }

func (p *past) check(err error) { p.err = cmp.Or(p.err, err, p.ctx.Err()) }

// must keeps the error of a call whose answer is of no interest.
func (p *past) must(_ fmt.Stringer, err error) { p.check(err) }

func (p *past) moveTo(at time.Time) { p.clock.Advance(max(at.Sub(p.clock.Now()), 0)) }

func (p *past) after(wait time.Duration, do func()) {
	at := p.clock.Now().Add(wait)
	i, _ := slices.BinarySearchFunc(p.agenda, at, func(e event, at time.Time) int { return cmp.Or(e.at.Compare(at), -1) })
	p.agenda = slices.Insert(p.agenda, i, event{at, do})
}

func (p *past) runAgenda() {
	for len(p.agenda) > 0 && p.err == nil {
		next := p.agenda[0]
		p.agenda = p.agenda[1:]
		p.moveTo(next.at)
		next.do()
	}
}

// step commits a step of the life cycle. Unlike a runner it has every record at hand, and a seed that repeats.
func (p *past) step(step func(*lifecycle.World)) {
	inputs := lifecycle.Inputs{
		Now: p.clock.Now(), Retention: p.Retention, Config: p.Config,
		Read: func(key string) (store.Record, bool) { return p.records.record(key), true },
	}
	binary.BigEndian.PutUint64(inputs.Seed[:], p.cast.dice.bits())
	w := lifecycle.NewWorld(inputs)
	step(w)
	txn, err := w.Changes()
	if p.check(cmp.Or(w.Err(), err)); p.err != nil {
		return
	}
	txn.Version = store.NewVersion()
	_, err = p.records.Commit(p.ctx, txn)
	p.check(err)
	for _, put := range txn.Put {
		if id, isTicket := strings.CutPrefix(put.Key, lifecycle.TicketKey("")); isTicket {
			p.follow(w.ReadTicket(id))
		}
	}
}

// follow keeps live in step with a ticket that has changed.
func (p *past) follow(t *record.Ticket) {
	if i := slices.IndexFunc(p.live, func(known *record.Ticket) bool { return known.Id == t.Id }); i >= 0 {
		p.live[i] = t
	} else {
		p.live = append(p.live, t)
	}
	p.live = slices.DeleteFunc(p.live, func(t *record.Ticket) bool { return !lifecycle.Live(t) })
}

// tidy gives servers back, and has the store forget what is over.
func (p *past) tidy() {
	for _, key := range p.records.keys() {
		p.step(func(w *lifecycle.World) {
			effects := w.Reconcile(key)
			for _, release := range effects.Releases {
				w.Released(effects.Match.Id, release, false)
				w.Reconcile(key)
			}
		})
	}
}
