package storetest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lineup-mm/lineup/internal/store"
)

// awkward names would run into each other if a back end joined or matched them carelessly.
var awkward = []string{
	"a", "A", "ab", "a:b", "a\x00", "a\x00b", "{a}", "a}r:a", "a%7Dr:a", "}", "*", "a*", "a?", "[a]", `a\`, "a\r\nb", "é", "\xff\xfe", " ", "1", "01",
}

var edgeScores = []float64{
	-inf, inf, 0, math.Copysign(0, -1), 1, 1, 1, -1, 0.1, 0.1 + 1e-16, 1.0 / 3, 1 << 53, 1<<53 + 2, 1.7e18, -1.7e18,
	1767225600.123456, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64,
}

// trial makes the same random calls on a partition and on its model.
type trial struct {
	*rand.Rand
	partition store.Partition
	model     *model
	sent      []store.Txn
}

func testAgainstModel(t *testing.T, s store.Store) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var trials []*trial
	for _, name := range []string{"a", "a}r:a", "a%7Dr:a", "*\n\x00{"} {
		trials = append(trials, &trial{Rand: random, partition: s.Partition(name), model: newModel()})
	}
	for step := range 400 {
		r := trials[random.IntN(len(trials))]
		r.commit(t)
		r.readRecords(t)
		r.useIndex(t)
		r.useLog(t)
		if t.Failed() {
			t.Fatalf("differs from the model at step %d", step)
		}
	}
}

func (r *trial) name() string   { return awkward[r.IntN(len(awkward))] }
func (r *trial) group() string  { return awkward[4+r.IntN(3)] }
func (r *trial) score() float64 { return edgeScores[r.IntN(len(edgeScores))] }
func (r *trial) value() []byte  { return []byte(r.name() + r.name())[r.IntN(3):] }

func (r *trial) change() store.IndexChange { return entry(r.group(), r.name(), r.score()) }

func some[T any](r *trial, most int, one func() T) []T {
	items := make([]T, r.IntN(most+1))
	for i := range items {
		items[i] = one()
	}
	return items
}

func (r *trial) txn() store.Txn {
	if len(r.sent) > 0 && r.IntN(8) == 0 {
		return r.sent[len(r.sent)-1-r.IntN(min(len(r.sent), 4))]
	}
	txn := store.Txn{
		Version: store.Version(r.Uint64() | 1),
		Expect: some(r, 2, func() store.Expect {
			key := r.name()
			if r.IntN(6) == 0 {
				return store.Expect{Key: key, Version: r.model.records[r.name()].Version}
			}
			return store.Expect{Key: key, Version: r.model.records[key].Version}
		}),
		Put:     some(r, 3, func() store.Put { return store.Put{Key: r.name(), Value: r.value()} }),
		Delete:  some(r, 1, r.name),
		Index:   some(r, 5, r.change),
		Unindex: some(r, 2, r.change),
		Append:  some(r, 2, func() store.Append { return store.Append{Log: r.group(), Value: r.value()} }),
		Wake:    some(r, 2, r.name),
	}
	if r.IntN(20) == 0 {
		txn.DropIndex = []string{r.group()}
	}
	r.sent = append(r.sent, txn)
	return txn
}

func (r *trial) commit(t *testing.T) {
	t.Helper()
	var want []bool
	txns := some(r, 4, func() store.Txn {
		txn := r.txn()
		want = append(want, r.model.commit(txn))
		return txn
	})
	equal(t, "applied", commit(t, r.partition, txns...), want)
}

func (r *trial) readRecords(t *testing.T) {
	t.Helper()
	keys := some(r, 8, r.name)
	var want []store.Record
	for _, key := range keys {
		want = append(want, r.model.records[key])
	}
	equal(t, fmt.Sprintf("Get(%q)", keys), get(t, r.partition, keys...), want)
	prefix := r.name()[r.IntN(2):]
	equal(t, fmt.Sprintf("Keys(%q)", prefix), keysOf(t, r.partition, prefix), r.model.keys(prefix))
}

func (r *trial) useIndex(t *testing.T) {
	t.Helper()
	query := whole(r.group())
	if r.IntN(2) == 0 {
		query.Lowest, query.Highest = r.score(), r.score()
	}
	count, err := r.partition.Count(t.Context(), query.Index, query.Lowest, query.Highest)
	must(t, err)
	equal(t, fmt.Sprintf("Count(%+v)", query), count, len(r.model.entries(query)))

	query.Descending, query.Limit, query.Offset = r.IntN(2) == 0, r.IntN(2)*r.IntN(8), r.IntN(2)*r.IntN(6)
	if all := r.model.entries(whole(query.Index)); len(all) > 0 && r.IntN(3) == 0 {
		query.After = &all[r.IntN(len(all))]
	} else if r.IntN(2) == 0 {
		query.After = &store.Entry{Member: r.name(), Score: r.score()}
	}
	equal(t, fmt.Sprintf("Range(%+v after %+v)", query, query.After), entries(t, r.partition, query), r.model.entries(query))

	member := r.name()
	rank, found, err := r.partition.Rank(t.Context(), query.Index, member)
	must(t, err)
	wantRank, wantFound := r.model.rank(query.Index, member)
	equal(t, "Rank", rank, wantRank)
	equal(t, "Rank's found", found, wantFound)

	if r.IntN(3) == 0 {
		due, until, limit := r.score(), r.score(), r.IntN(4)
		leased, err := r.partition.Lease(t.Context(), query.Index, due, until, limit)
		must(t, err)
		equal(t, "Lease", leased, r.model.lease(query.Index, due, until, limit))
	}
}

func (r *trial) useLog(t *testing.T) {
	t.Helper()
	log := r.group()
	number := func() uint64 {
		if r.IntN(12) == 0 {
			return math.MaxUint64
		}
		return r.Uint64N(r.model.logs[log].Last + 3)
	}
	if r.IntN(4) == 0 {
		through := number()
		must(t, r.partition.TrimLog(t.Context(), log, through))
		r.model.trimLog(log, through)
	}
	after, limit := number(), []int{0, 1, 3, math.MaxInt}[r.IntN(4)]
	page, err := r.partition.ReadLog(t.Context(), log, after, limit)
	must(t, err)
	equal(t, fmt.Sprintf("ReadLog(after %d, limit %d)", after, limit), page, r.model.readLog(log, after, limit))
}
