package localcore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/openmatch"
)

var (
	errClosed     = errors.New("the core is stopping")
	errOverran    = errors.New("it ran past the proposal collection interval")
	errRepeatedID = errors.New("a match id was repeated")
)

// call is one FetchMatches. Its cycle owns it until done is closed.
type call struct {
	ctx     context.Context
	request *openmatch.FetchMatchesRequest
	done    chan struct{}

	proposals []*openmatch.Match
	// accepted are to be delivered, and err is to follow them.
	accepted []*openmatch.Match
	err      error
}

// listening is false for a call that will receive nothing, although its proposals still count and can become pending.
func (c *call) listening() bool {
	return c.ctx.Err() == nil && !errors.Is(c.err, errRepeatedID)
}

// cycles runs one cycle at a time: calls join it, their functions run, and the evaluator chooses among all the proposals.
type cycles struct {
	options Options
	pool    *pool
	plugins *plugins
	joins   chan *call
	stopped chan struct{}
}

func newCycles(options Options, pool *pool, plugins *plugins) *cycles {
	return &cycles{options: options, pool: pool, plugins: plugins, joins: make(chan *call), stopped: make(chan struct{})}
}

// fetch takes part in a cycle. It may return both matches and an error.
func (s *cycles) fetch(ctx context.Context, request *openmatch.FetchMatchesRequest) ([]*openmatch.Match, error) {
	c := &call{ctx: ctx, request: request, done: make(chan struct{})}
	select {
	case s.joins <- c:
	case <-s.stopped:
		return nil, errClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-c.done:
		return c.accepted, c.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *cycles) run(ctx context.Context) {
	defer close(s.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-s.joins:
			calls := s.collect(ctx, first)
			s.settle(ctx, calls)
			s.pool.sweep()
			for _, c := range calls {
				close(c.done)
			}
		}
	}
}

// collect takes calls for the registration interval, and returns them when their functions have ended.
func (s *cycles) collect(ctx context.Context, first *call) []*call {
	ctx, cutOff := context.WithCancelCause(ctx)
	defer cutOff(nil)
	overrun := s.options.Clock.AfterFunc(s.options.RegistrationInterval+s.options.ProposalCollectionInterval, func() { cutOff(errOverran) })
	defer overrun.Stop()
	registration := s.options.Clock.NewTimer(s.options.RegistrationInterval)
	defer registration.Stop()

	var (
		calls     []*call
		functions sync.WaitGroup
	)
	for next := first; next != nil; {
		c := next
		if !slices.ContainsFunc(calls, func(earlier *call) bool { return earlier.ctx.Err() == nil }) {
			calls = nil // A cycle that everybody has left is void, and its proposals with it.
		}
		calls = append(calls, c)
		functions.Go(func() { s.propose(ctx, c) })
		select {
		case next = <-s.joins:
		case <-registration.Chan():
			next = nil
		case <-ctx.Done():
			next = nil
		}
	}
	functions.Wait()
	return calls
}

// propose runs a call's function. The proposals that came before a failure still count.
func (s *cycles) propose(cycle context.Context, c *call) {
	ctx, cancel := context.WithCancel(cycle)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	seen := map[string]bool{}
	err := s.plugins.runFunction(ctx, c.request, func(proposal *openmatch.Match) error {
		if seen[proposal.GetMatchId()] {
			return fmt.Errorf("%w: %q", errRepeatedID, proposal.GetMatchId())
		}
		seen[proposal.GetMatchId()] = true
		c.proposals = append(c.proposals, proposal)
		return nil
	})
	if err != nil {
		c.err = fmt.Errorf("the match function failed: %w", cmp.Or(context.Cause(cycle), err))
	}
}

// settle has the proposals evaluated and gives each call its share.
func (s *cycles) settle(ctx context.Context, calls []*call) {
	ctx, cancel := whileAnyListens(ctx, calls)
	defer cancel()
	if ctx.Err() != nil {
		failAll(calls, errClosed) // If it is the callers who have gone, nobody reads this.
		return
	}
	if err := s.evaluate(ctx, calls); err != nil {
		s.options.Log.WithFields(logrus.Fields{"error": err, "calls": len(calls)}).Debug("a cycle failed")
		failAll(calls, err)
		return
	}
	for _, c := range calls {
		if c.listening() {
			s.applyBackfills(c)
		} else {
			c.accepted = nil
		}
	}
}

func failAll(calls []*call, err error) {
	for _, c := range calls {
		if c.accepted = nil; c.listening() {
			c.err = errors.Join(c.err, err)
		}
	}
}

// whileAnyListens ends when the last caller gives up, which is the only limit on an evaluator's time.
func whileAnyListens(ctx context.Context, calls []*call) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	var listeners []context.Context
	for _, c := range calls {
		if c.listening() {
			listeners = append(listeners, c.ctx)
		}
	}
	if len(listeners) == 0 {
		cancel()
	}
	go func() {
		defer cancel()
		for _, listener := range listeners {
			select {
			case <-listener.Done():
			case <-ctx.Done():
			}
		}
	}()
	return ctx, cancel
}

// evaluate makes each match pending as it is accepted, so a later failure leaves its tickets hidden.
func (s *cycles) evaluate(ctx context.Context, calls []*call) error {
	type origin struct {
		match *openmatch.Match
		call  *call
	}
	var proposals []*openmatch.Match
	undecided := map[string]origin{}
	for _, c := range calls {
		for _, match := range c.proposals {
			if _, taken := undecided[match.GetMatchId()]; taken {
				return fmt.Errorf("two match functions used the match id %q", match.GetMatchId())
			}
			undecided[match.GetMatchId()] = origin{match, c}
			proposals = append(proposals, match)
		}
	}
	err := s.plugins.evaluate(ctx, s.options.Evaluator, proposals, func(matchID string) error {
		from, ok := undecided[matchID]
		if !ok {
			return fmt.Errorf("it returned the match id %q, which is unknown or was returned already", matchID)
		}
		delete(undecided, matchID)
		s.pool.hold(ticketIDs(from.match))
		from.call.accepted = append(from.call.accepted, from.match)
		return nil
	})
	if err != nil {
		return fmt.Errorf("the evaluator failed: %w", err)
	}
	return nil
}

// applyBackfills drops a match whose backfill is stale. One that has expired ends the call, and strands the matches after it.
func (s *cycles) applyBackfills(c *call) {
	accepted := c.accepted
	c.accepted = nil
	for _, match := range accepted {
		var err error
		if match.GetBackfill() != nil {
			err = s.pool.applyBackfill(match)
		}
		switch {
		case err == nil:
			c.accepted = append(c.accepted, match)
		case !errors.Is(err, errStale):
			c.err = fmt.Errorf("the backfill of match %q failed: %w", match.GetMatchId(), err)
			return
		}
	}
}
