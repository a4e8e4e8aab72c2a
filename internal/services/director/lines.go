package director

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
)

const (
	// probeInterval is how often the front of each line asks for a server, unless one is given back sooner.
	probeInterval = 500 * time.Millisecond
	// turnPatience is how long a line waits for one match's answer before it goes on without it.
	turnPatience = time.Second
	// shortageLingers is how long a line stays short after the last sign that it is.
	shortageLingers = 5 * time.Second
	// A line lets one more match ask at once for every so many in a row that have been served.
	servedPerLane = 8
)

// prober is what the leader has learned of the lines lately. A new leader does well enough without it.
type prober struct {
	// wake says that a server has been given back.
	wake chan struct{}

	mu sync.Mutex
	// refusedAt is when a line last heard that none is free, and shortAt when it last showed any sign of a shortage.
	refusedAt, shortAt map[lifecycle.LineID]time.Time
	// streak counts the matches that have been served since the last one that was not.
	streak map[lifecycle.LineID]int
}

func newProber() *prober {
	return &prober{
		wake: make(chan struct{}, 1), streak: map[lifecycle.LineID]int{},
		refusedAt: map[lifecycle.LineID]time.Time{}, shortAt: map[lifecycle.LineID]time.Time{},
	}
}

func (p *prober) poke() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// rivals names the lines that may want the very same servers, and so must ask in order. A static server that has no
// region is wanted by all of its allocator's lines.
func rivals(id lifecycle.LineID) lifecycle.LineID {
	if id.Kind == "" {
		id.Region = ""
	}
	return lifecycle.LineID{Fleet: id.Fleet, Region: id.Region}
}

// noteKeptOut keeps a line short while its matches may all be in their ready checks, and so ask for nothing.
// After that only the allocator can, or the gate would keep up a shortage by itself.
func (p *prober) noteKeptOut(id lifecycle.LineID, readyCheck time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.refusedAt[id]) < readyCheck {
		p.shortAt[id] = time.Now()
	}
}

// noteAnswer counts a slow success as many, since a slow allocator needs many matches to ask at once.
func (p *prober) noteAnswer(id lifecycle.LineID, served bool, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !served:
		p.refusedAt[id], p.shortAt[id] = time.Now(), time.Now()
		delete(p.streak, rivals(id))
	case took > turnPatience/10:
		p.streak[rivals(id)] += servedPerLane
	default:
		p.streak[rivals(id)]++
	}
}

// nextWave takes the turns that may go at once from the front of the others, less the asks that have been refused.
// A turn that has to wait keeps younger ones from every server that it wants.
func (p *prober) nextWave(turns []lifecycle.Turn, refused map[lifecycle.Ask]bool) (wave, later []lifecycle.Turn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ahead := map[lifecycle.LineID]int{}
	for _, turn := range turns {
		turn.Asks = slices.DeleteFunc(turn.Asks, func(ask lifecycle.Ask) bool { return refused[ask] })
		waits := slices.ContainsFunc(turn.Asks, func(ask lifecycle.Ask) bool {
			return ahead[rivals(ask.LineID)] > p.streak[rivals(ask.LineID)]/servedPerLane
		})
		for _, ask := range turn.Asks {
			ahead[rivals(ask.LineID)]++
		}
		if waits {
			later = append(later, turn)
		} else if len(turn.Asks) > 0 {
			wave = append(wave, turn)
		}
	}
	return wave, later
}

// eased returns the lines that have shown no sign of a shortage for a while. It forgets those that have closed.
func (p *prober) eased(lines []lifecycle.Line) (eased []lifecycle.Line) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shortAt, streak := map[lifecycle.LineID]time.Time{}, map[lifecycle.LineID]int{}
	for _, line := range lines {
		id := line.ID()
		at, known := p.shortAt[id]
		if !known {
			at = time.Now()
		}
		shortAt[id], streak[rivals(id)] = at, p.streak[rivals(id)]
		if time.Since(at) > shortageLingers && (line.ShortSince != 0 || len(line.Places) == 0) {
			eased = append(eased, line)
		}
	}
	p.shortAt, p.streak = shortAt, streak
	maps.DeleteFunc(p.refusedAt, func(id lifecycle.LineID, _ time.Time) bool { return shortAt[id].IsZero() })
	return eased
}

// serveLines has the leader give the matches in line their turns, oldest first, until ctx ends.
func (d *director) serveLines(ctx context.Context) {
	joined, stop := d.Runner.Partition().Watch(lifecycle.LinesTopic)
	defer stop()
	poll := time.NewTicker(probeInterval)
	defer poll.Stop()
	for refused := false; ; {
		// A match that joins a line with nothing free need not hear that again at once.
		wake := joined
		if refused {
			wake = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-d.prober.wake:
		case <-wake:
		}
		if d.leading.Load() {
			refused = d.sweep(ctx)
		}
	}
}

// sweep goes down the lines until each has heard that none is free. It reports whether any did.
func (d *director) sweep(ctx context.Context) bool {
	lines, err := d.Runner.Lines(ctx)
	if d.errlog.Failed("read the lines for servers", err) {
		return true
	}
	refused := map[lifecycle.Ask]bool{}
	wave, later := d.prober.nextWave(lifecycle.Turns(lines, d.Runner.Now()), refused)
	for len(wave) > 0 && ctx.Err() == nil {
		for _, ask := range d.runWave(wave) {
			refused[ask] = true
		}
		wave, later = d.prober.nextWave(later, refused)
	}
	for _, line := range d.prober.eased(lines) {
		d.note(ctx, func(w *lifecycle.World) { w.EaseLine(line) })
	}
	return len(refused) > 0
}

// runWave returns the asks that were refused. A turn that outlasts the patience goes on, and counts as refused everywhere.
func (d *director) runWave(wave []lifecycle.Turn) (refused []lifecycle.Ask) {
	patience, cancel := context.WithTimeout(d.running, turnPatience)
	defer cancel()
	answers := make([]chan []lifecycle.Ask, len(wave))
	for i, turn := range wave {
		answers[i] = make(chan []lifecycle.Ask, 1)
		d.errand(func(ctx context.Context) { answers[i] <- d.takeTurn(ctx, turn) })
	}
	for i, turn := range wave {
		select {
		case asks := <-answers[i]:
			refused = append(refused, asks...)
		case <-patience.Done():
			refused = append(refused, turn.Asks...)
		}
	}
	return refused
}

// takeTurn asks in one region after another, until the match has a server.
func (d *director) takeTurn(ctx context.Context, turn lifecycle.Turn) (refused []lifecycle.Ask) {
	for _, ask := range turn.Asks {
		var attempt *lifecycle.Attempt
		if d.errlog.Failed("give a match its turn", d.Runner.Apply(ctx, func(w *lifecycle.World) { attempt = w.Probe(turn.MatchID, ask.Region) })) {
			return turn.Asks
		}
		if attempt == nil {
			continue
		}
		began := time.Now()
		switch d.allocate(ctx, *attempt) {
		case lifecycle.NoneFree:
			d.prober.noteAnswer(ask.LineID, false, time.Since(began))
			refused = append(refused, ask)
		case lifecycle.Final:
		default:
			// After "try again" a server may be starting, and the match retries by itself. That is no sign of a shortage.
			d.prober.noteAnswer(ask.LineID, true, time.Since(began))
			return refused
		}
	}
	return refused
}
