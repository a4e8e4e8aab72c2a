package director

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sirupsen/logrus"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/signedhttp"
)

// The leader pushes the feed one call at a time, so events arrive in the feed's own order. What comes during a call
// goes into the next, so a slow link makes calls larger and not more. Matching shares nothing with it but the store.

const (
	// pushInterval is the least time between calls, each of which costs a commit.
	pushInterval    = 50 * time.Millisecond
	maxPushedEvents = 2000
	firstPushPause  = 100 * time.Millisecond
	maxPushPause    = 30 * time.Second
)

var errUndelivered = errors.New("the events will be sent again")

// pusher is what a leader remembers between calls. The cursor itself is in the store.
type pusher struct {
	*director
	config *playlist.Config
	client *signedhttp.Client
	// limit is the most events in a call. A failure halves it, since a receiver may be refusing large calls or
	// running out of time on them, and a success adds an eighth.
	limit    int
	pause    time.Duration
	retryAt  time.Time
	caughtUp bool

	news         <-chan struct{}
	stopWatching func()
}

// CheckPush says why a push cannot be set up here, for want of a secret or a certificate. It calls nobody.
func CheckPush(spec *playlist.Push, log logrus.FieldLogger) error {
	_, err := newPushClient(spec, log)
	return err
}

func newPushClient(spec *playlist.Push, log logrus.FieldLogger) (*signedhttp.Client, error) {
	client, err := signedhttp.New(spec.Webhook, spec.AnswerTimeout, errUndelivered, log)
	if err != nil {
		return nil, fmt.Errorf("the push of events cannot be set up: %w", err)
	}
	return client, nil
}

func (d *director) pushFeed(ctx context.Context) {
	p := &pusher{director: d}
	defer p.follow(nil)
	// The first drop must be a rise from zero, or no alert would see it.
	d.Metrics.PushedEvents.WithLabelValues("dropped")
	every(ctx, pushInterval, func(ctx context.Context) {
		config := d.Config()
		if !d.leading.Load() {
			config = nil
		}
		if config != p.config {
			p.follow(config)
		}
		if config != nil && p.due() {
			p.attempt(ctx)
		}
	})
}

// follow starts afresh under a config, or with nil stops.
func (p *pusher) follow(config *playlist.Config) {
	if p.client != nil {
		p.client.Close()
	}
	if p.stopWatching != nil {
		p.stopWatching()
	}
	*p = pusher{director: p.director, config: config, limit: maxPushedEvents, pause: firstPushPause}
	if config != nil && config.Push != nil {
		p.news, p.stopWatching = p.Runner.Partition().Watch(lifecycle.FeedLog)
	}
	p.Metrics.PushLag.Reset()
	p.Metrics.PushBacklog.Reset()
}

func (p *pusher) due() bool {
	select {
	case <-p.news:
		p.caughtUp = false
	default:
	}
	return !p.caughtUp && !time.Now().Before(p.retryAt)
}

func (p *pusher) attempt(ctx context.Context) {
	if p.errlog.Failed("push events", p.pushNext(ctx)) {
		p.retryAt = time.Now().Add(p.pause)
		p.pause = min(2*p.pause, maxPushPause)
	} else {
		p.pause = firstPushPause
	}
}

// pushNext delivers the events that follow the cursor, and moves it.
func (p *pusher) pushNext(ctx context.Context) error {
	if p.config.Push == nil {
		err := p.Runner.Apply(ctx, (*lifecycle.World).ForgetPush)
		p.caughtUp = err == nil
		return err
	}
	cursor, events, err := p.readNext(ctx)
	if err != nil {
		return err
	}
	if p.client == nil {
		if p.client, err = newPushClient(p.config.Push, p.Log); err != nil {
			return err
		}
	}
	if p.caughtUp = len(events) == 0 && cursor.Missed == 0; p.caughtUp {
		return nil
	}
	call, err := newPushCall(cursor, events, p.config.Push.Kinds)
	if err != nil {
		return err
	}
	if call.events > 0 || cursor.Missed > 0 {
		if err := p.deliver(ctx, call); err != nil {
			p.limit = max(int(call.through-cursor.Through)/2, 1)
			return err
		}
	}
	p.limit = min(p.limit+p.limit/8+1, maxPushedEvents)
	return p.Runner.Apply(ctx, func(w *lifecycle.World) { w.Pushed(cursor, call.through) })
}

// readNext returns the cursor and the events that follow it. It also accounts for any that the feed has dropped.
func (p *pusher) readNext(ctx context.Context) (cursor *record.Push, events []*lineupv1.FeedEvent, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if cursor, err = p.pushCursor(ctx); err != nil {
		return nil, nil, err
	}
	events, last, err := p.Runner.ReadFeed(ctx, cursor.Through, p.limit)
	if err != nil {
		return nil, nil, err
	}
	gone, lag := last, time.Duration(0)
	if len(events) > 0 {
		gone, lag = events[0].Number-1, p.Runner.Now().Sub(events[0].At.AsTime())
	}
	p.Metrics.PushLag.WithLabelValues().Set(lag.Seconds())
	p.Metrics.PushBacklog.WithLabelValues().Set(float64(last - gone))
	if cursor.BeganAt != 0 && gone == cursor.Through {
		return cursor, events, nil
	}
	var dropped uint64
	if err := p.Runner.Apply(ctx, func(w *lifecycle.World) { cursor, dropped = w.SkipPushTo(gone) }); err != nil {
		return nil, nil, err
	}
	if dropped > 0 {
		p.Metrics.PushedEvents.WithLabelValues("dropped").Add(float64(dropped))
		p.Log.WithFields(logrus.Fields{"events": dropped, "through": gone}).Error("Events left the feed before they were pushed, and will never be")
	}
	if cursor.Through != gone {
		return nil, nil, fmt.Errorf("the cursor is at event %d, and the feed goes on from %d", cursor.Through, gone)
	}
	return cursor, events, nil
}

func (p *pusher) deliver(ctx context.Context, call pushCall) error {
	reply, err := p.client.Post(ctx, call.name, nil, call.body)
	if err != nil {
		return err
	}
	if reply.Status/100 != 2 {
		return p.client.Failure(reply)
	}
	p.Metrics.PushedEvents.WithLabelValues("delivered").Add(float64(call.events))
	return nil
}

func (d *director) pushCursor(ctx context.Context) (cursor *record.Push, err error) {
	err = d.Runner.Apply(ctx, func(w *lifecycle.World) { cursor = w.PushCursor() })
	return cursor, err
}

// releasedByPush returns the number of the newest event that the push does not need the feed to keep.
// A full store gives the backlog up: the cursor cannot move then, and matching needs the room.
func (d *director) releasedByPush(ctx context.Context) (uint64, error) {
	spec := d.Config().Push
	if spec == nil || d.storeFull.Load() {
		return math.MaxUint64, nil
	}
	cursor, err := d.pushCursor(ctx)
	if err != nil {
		return 0, err
	}
	page, err := d.Runner.Partition().ReadLog(ctx, lifecycle.FeedLog, 0, 0)
	if err != nil {
		return 0, err
	}
	tooOld, err := d.lastEventBefore(ctx, d.Runner.Now().Add(-lifecycle.MaxPushAge))
	return max(cursor.Through, tooOld, page.Last-min(page.Last, uint64(spec.MaxBacklog))), err
}
