package mmftest_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/mmftest"
)

func ExampleCheck() {
	fives := playlist.New("fives", playlist.TeamGroup{Count: 2, Size: 5})
	fmt.Println(mmftest.Check(context.Background(), fifo.New(), fives))
	// Output: <nil>
}

// spoilt is fifo with a fault added to its result.
type spoilt func(context.Context, mmf.Pass, []mmf.Proposal) ([]mmf.Proposal, error)

func (s spoilt) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	proposals, _ := fifo.New().Match(ctx, pass)
	return s(ctx, pass, proposals)
}

func inEach(spoil func(*mmf.Proposal)) spoilt {
	return func(_ context.Context, _ mmf.Pass, proposals []mmf.Proposal) ([]mmf.Proposal, error) {
		for i := range proposals {
			spoil(&proposals[i])
		}
		return proposals, nil
	}
}

func TestCatchesEachBrokenPromise(t *testing.T) {
	type result = []mmf.Proposal
	for want, function := range map[string]spoilt{
		"made no match":          func(context.Context, mmf.Pass, result) (result, error) { return nil, nil },
		"an earlier proposal":    func(_ context.Context, _ mmf.Pass, r result) (result, error) { return append(r, r...), nil },
		"context that has ended": func(ctx context.Context, _ mmf.Pass, r result) (result, error) { return r, ctx.Err() },
		"panicked":               func(_ context.Context, _ mmf.Pass, r result) (result, error) { return r[:1], nil },
		"changed the pass": func(_ context.Context, pass mmf.Pass, r result) (result, error) {
			slices.Reverse(pass.Tickets)
			return r, nil
		},
		"\"moon\"": inEach(func(p *mmf.Proposal) { p.Region = "moon" }),
		"not one of the pass's own, or": inEach(func(p *mmf.Proposal) {
			if p.Joins != nil {
				p.Joins = new(*p.Joins)
			}
		}),
		"its anchor":       inEach(func(p *mmf.Proposal) { p.Anchor = nil }),
		"its quality":      inEach(func(p *mmf.Proposal) { p.Quality = math.NaN() }),
		"playlist's order": inEach(func(p *mmf.Proposal) { slices.Reverse(p.Sides) }),
		"the pass's own":   inEach(func(p *mmf.Proposal) { p.Sides[0].Tickets[0] = new(*p.Sides[0].Tickets[0]) }),
	} {
		if err := mmftest.Check(t.Context(), function); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAFunctionMayIgnoreOpenMatches(t *testing.T) {
	var ignores spoilt = func(ctx context.Context, pass mmf.Pass, _ []mmf.Proposal) ([]mmf.Proposal, error) {
		pass.Open = nil
		return fifo.New().Match(ctx, pass)
	}
	if err := mmftest.Check(t.Context(), ignores); err != nil {
		t.Error(err)
	}
}
