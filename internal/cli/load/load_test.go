package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestRunAccountsForEveryTicket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := Run(t.Context(), Plan{Rate: 10, Duration: 10300 * time.Millisecond, Patience: time.Minute}, func(ctx context.Context, n int, assigned func()) error {
			switch n {
			case 100:
				return ErrRefused
			case 101:
				return errors.New("broken")
			case 102:
				<-ctx.Done()
				return ctx.Err()
			}
			time.Sleep(time.Duration(n+1) * 10 * time.Millisecond)
			assigned()
			return nil
		})
		want := Report{
			Made: 103, Assigned: 100, Refused: 1, Failed: 1, Unfinished: 1, FirstFailure: "broken",
			P50: 0.5, P90: 0.9, P99: 0.99, Max: 1, Throughput: 100 / 10.9,
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestASlowMatchmakerDoesNotSlowTheLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		oneAtATime := make(chan struct{}, 1)
		got := Run(t.Context(), Plan{Rate: 10, Duration: 10 * time.Second, Patience: time.Minute}, func(_ context.Context, _ int, assigned func()) error {
			oneAtATime <- struct{}{}
			time.Sleep(200 * time.Millisecond)
			<-oneAtATime
			assigned()
			return nil
		})
		if math.Abs(got.Throughput-5) > 1e-6 || math.Abs(got.Max-10.1) > 1e-6 {
			t.Errorf("got %+v, want 5 a second and a longest wait of 10.1 s", got)
		}
	})
}

func TestARunFailsIfATicketDoesOrNoneIsAssigned(t *testing.T) {
	for report, want := range map[Report]string{
		{Made: 3, Assigned: 1, Refused: 1, Unfinished: 1}:         "<nil>",
		{Made: 3, Assigned: 1, Failed: 2, FirstFailure: "broken"}: "2 tickets failed, the first with: broken",
		{Made: 3, Refused: 1, Unfinished: 2}:                      "no ticket was assigned: of 3 made, 1 were refused and 2 were still waiting",
	} {
		if got := fmt.Sprint(report.Err()); got != want {
			t.Errorf("%+v: got %s, want %s", report, got, want)
		}
	}
}
