package frontend

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// ailing is a store whose Ping fails on demand.
type ailing struct {
	store.Store
	fault atomic.Pointer[error]
}

func (s *ailing) Ping(context.Context) error { return *s.fault.Load() }

func TestTroublesAreListed(t *testing.T) {
	t.Parallel()
	data := &ailing{Store: storetest.Redis(t)}
	data.fault.Store(new(error))
	r := rigOn(t, data)
	listed := func(playlist string) (lines []string) {
		r.clock.Advance(staleReport)
		for _, one := range call[*lineupv1.ListTroublesResponse](r, r.grpc, viewerKey, &lineupv1.ListTroublesRequest{Playlist: playlist}).Troubles {
			lines = append(lines, fmt.Sprintf("%v %s %.38s", one.Kind, one.Playlist, one.Message))
		}
		return lines
	}
	same(r, "at first", listed(""), nil)

	r.queue("duel", "ada")
	ticket := r.queue("pairs", "bo")
	sampler := trend.Sampler{Passes: map[string]record.Sample_Passes{"duel": record.Sample_SLOW, "pairs": record.Sample_FAILING, "casual": record.Sample_SLOW}}
	r.check(sampler.Record(r.Context(), r.options.Runner, map[string]bool{"duel": true, "pairs": true, "casual": true}))
	slow := "SLOW_FUNCTION duel The match function is slow, so players"
	same(r, "functions, where anybody waits", listed(""), []string{slow, "FAILING_FUNCTION pairs The match function is failing, or Open"})
	same(r, "one playlist's", listed("duel"), []string{slow})

	r.do(backendKey, &lineupv1.CancelTicketRequest{Id: ticket})
	r.clock.Advance(52 * time.Second)
	same(r, "with no director", listed(""), []string{"ARCHIVE  The archive is 54s behind. Matches go ", "NO_LEADER  No director has led for 1m0s, so no ma"})
	r.check(r.options.Archive.Close())
	same(r, "with the archive down", listed("")[0], "ARCHIVE  The archive does not answer. Matches g")

	data.fault.Store(new(fmt.Errorf("10.0.0.1: %w", store.ErrMemoryFull)))
	same(r, "a full store", listed(""), []string{"STORE  The store is in trouble: Redis is out "})
	data.fault.Store(new(errors.New("dial 10.0.0.1")))
	same(r, "no store", listed("duel"), []string{"STORE  The store does not answer, so nobody c"})
}

func TestOnlyOperatorsAndTheBackendMayOperate(t *testing.T) {
	t.Parallel()
	may := func(r *rig, key string) bool {
		return call[*lineupv1.Access](r, r.grpc, key, &lineupv1.GetAccessRequest{}).MayOperate
	}
	r := newRig(t)
	same(r, "a viewer, an operator, the backend and anybody",
		[]bool{may(r, viewerKey), may(r, operatorKey), may(r, backendKey), may(newRig(t, withoutAuth), "")}, []bool{false, true, true, true})
}
