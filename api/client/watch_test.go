package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// collect reads to the end, and holds that an error is the last thing yielded.
func collect[N number, E interface{ GetNumber() N }](events iter.Seq2[E, error]) (numbers []uint64, last error) {
	for event, err := range events {
		switch {
		case last != nil:
			return numbers, errors.New("the loop went on after an error")
		case err != nil:
			last = err
		default:
			numbers = append(numbers, uint64(event.GetNumber()))
		}
	}
	return numbers, last
}

func TestStreamsResumeWithNoGapOrRepeat(t *testing.T) {
	const after, last = 3, 80
	seeds := uint64(8)
	if testing.Short() {
		seeds = 1
	}
	var want []uint64
	for n := uint64(after + 1); n <= last; n++ {
		want = append(want, n)
	}
	for name, read := range map[string]func(context.Context, *Client) ([]uint64, error){
		"ticket": func(ctx context.Context, c *Client) ([]uint64, error) {
			return collect(c.WatchTicket(ctx, "id", after))
		},
		"match": func(ctx context.Context, c *Client) ([]uint64, error) { return collect(c.WatchMatch(ctx, "id", after)) },
		"party": func(ctx context.Context, c *Client) ([]uint64, error) { return collect(c.WatchParty(ctx, "id", after)) },
		"feed":  func(ctx context.Context, c *Client) ([]uint64, error) { return collect(c.WatchFeed(ctx, after)) },
	} {
		for seed := range seeds {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				f := startFake(t, nil, dropping(seed, last))
				got, err := read(t.Context(), f.connect(t, Options{}))
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("got %v, %v", got, err)
				}
				if calls := f.seen(); len(calls) < 2 || calls[len(calls)-1].after <= after {
					t.Errorf("the last of %d attempts did not resume", len(calls))
				}
			})
		}
	}
}

func TestStreamChecksTheNumbers(t *testing.T) {
	for name, test := range map[string]struct {
		sent, want []uint64
		code       codes.Code
	}{
		"the oldest that is kept may be any": {sent: []uint64{7, 8}, want: []uint64{7, 8}},
		"a repeat is dropped":                {sent: []uint64{1, 2, 1, 2, 3}, want: []uint64{1, 2, 3}},
		"a gap is an error":                  {sent: []uint64{1, 3}, want: []uint64{1}, code: codes.DataLoss},
	} {
		t.Run(name, func(t *testing.T) {
			f := startFake(t, nil, func(_ *fake, c call) error {
				for _, n := range test.sent {
					c.send(n)
				}
				return nil
			})
			got, err := collect(f.connect(t, Options{}).WatchFeed(t.Context(), 0))
			if !slices.Equal(got, test.want) || status.Code(err) != test.code {
				t.Errorf("got %v, %v; want %v, %v", got, err, test.want, test.code)
			}
		})
	}
}

func TestStreamRetriesOnlyWhatMayMend(t *testing.T) {
	for refused, retried := range map[*apierror.Error]bool{
		refuse(codes.NotFound, "UNKNOWN_TICKET"):                  false,
		refuse(codes.InvalidArgument, "INVALID_FIELD"):            false,
		refuse(codes.OutOfRange, "EVENTS_EXPIRED"):                false,
		refuse(codes.PermissionDenied, "FORBIDDEN"):               false,
		refuse(codes.Unauthenticated, "INVALID_CREDENTIAL"):       false,
		refuse(codes.Unauthenticated, "TOKEN_EXPIRED"):            false,
		refuse(codes.ResourceExhausted, "BODY_TOO_LARGE"):         false,
		refuse(codes.ResourceExhausted, "RATE_LIMITED"):           true,
		refuse(codes.ResourceExhausted, "TOO_MANY_STREAMS"):       true,
		refuse(codes.Unauthenticated, "SIGNING_KEYS_UNAVAILABLE"): true,
	} {
		t.Run(refused.Reason, func(t *testing.T) {
			f := startFake(t, nil, func(_ *fake, c call) error {
				c.send(c.after + 1)
				if c.attempt == 0 {
					return refused
				}
				return nil
			})
			got, err := collect(f.connect(t, Options{Credential: "fixed"}).WatchTicket(t.Context(), "id", 0))
			want, reason := []uint64{1}, refused.Reason
			if retried {
				want, reason = []uint64{1, 2}, ""
			}
			if !slices.Equal(got, want) || Reason(err) != reason || (err == nil) != retried {
				t.Errorf("got %v, %v; want %v, %q", got, err, want, reason)
			}
		})
	}
}

func TestPausesGrowUntilAnEventArrives(t *testing.T) {
	const failures = 10
	f := startFake(t, nil, func(_ *fake, c call) error {
		if c.attempt == failures {
			c.send(1)
		}
		if c.attempt > failures {
			return nil
		}
		return apierror.Unavailable.Errorf("not yet")
	})
	var pauses []time.Duration
	c := f.connect(t, Options{OnRetry: func(_ error, pause time.Duration) { pauses = append(pauses, pause) }})
	if _, err := collect(c.WatchFeed(t.Context(), 0)); err != nil {
		t.Fatal(err)
	}
	if len(pauses) != failures+1 || pauses[failures-1] < 10*c.options.FirstPause || pauses[failures] > 2*c.options.FirstPause {
		t.Errorf("paused for %v", pauses)
	}
}

func TestStreamEndsWhenTheCallerIsDone(t *testing.T) {
	for name, test := range map[string]struct {
		// finish reports whether to stay in the loop.
		finish func(c *Client, cancel func()) bool
		ended  func(error) bool
	}{
		"break":  {func(*Client, func()) bool { return false }, func(err error) bool { return err == nil }},
		"cancel": {func(_ *Client, cancel func()) bool { cancel(); return true }, func(err error) bool { return errors.Is(err, context.Canceled) }},
		"close":  {func(c *Client, _ func()) bool { return c.Close() == nil }, func(err error) bool { return err != nil }},
	} {
		t.Run(name, func(t *testing.T) {
			f := startFake(t, nil, func(_ *fake, c call) error {
				c.send(1)
				<-c.ctx.Done()
				return nil
			})
			c := f.connect(t, Options{})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var event *lineupv1.TicketEvent
			var err error
			for event, err = range c.WatchTicket(ctx, "mine", 0) {
				if err == nil && (event.TicketId != "mine" || !test.finish(c, cancel)) {
					break
				}
			}
			<-f.seen()[0].ctx.Done()
			if !test.ended(err) || len(f.seen()) != 1 {
				t.Errorf("ended with %v after %d attempts", err, len(f.seen()))
			}
		})
	}
}
