package conformance

import (
	"errors"
	"io"
	"math"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
)

func TestQueryWithNoHitsSendsNothing(t *testing.T) {
	stream, err := core.QueryTickets(t.Context(), &openmatch.QueryTicketsRequest{Pool: newFixture(t).pool()})
	check(t, err)
	if page, err := stream.Recv(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v and %v, want the end of the stream", page, err)
	}
}

func TestQueryRefusesABadPool(t *testing.T) {
	f := newFixture(t)
	_, err := f.query(nil)
	wantCode(t, "no pool", err, codes.InvalidArgument)
	_, err = f.query(&openmatch.Pool{CreatedAfter: &timestamppb.Timestamp{Nanos: -1}})
	wantCode(t, "an invalid time", err, codes.InvalidArgument)
}

func TestQueryIsNeverStale(t *testing.T) {
	f := newFixture(t)
	for range 20 {
		id := f.ticket()
		f.wantVisible(id)
		_, err := core.DeleteTicket(t.Context(), &openmatch.DeleteTicketRequest{TicketId: id})
		check(t, err)
		f.wantVisible()
	}
}

func TestRangeFilters(t *testing.T) {
	f := newFixture(t)
	with := func(value float64) string {
		return f.create(&openmatch.Ticket{SearchFields: &openmatch.SearchFields{DoubleArgs: map[string]float64{"x": value}}}).GetId()
	}
	five, six, seven, infinite, nan := with(5), with(6), with(7), with(math.Inf(1)), with(math.NaN())
	f.ticket() // It lacks the key, so no range holds it.
	for _, c := range []struct {
		name     string
		min, max float64
		exclude  openmatch.DoubleRangeFilter_Exclude
		want     []string
	}{
		{"inclusive", 5, 7, openmatch.DoubleRangeFilter_NONE, []string{five, six, seven}},
		{"without min", 5, 7, openmatch.DoubleRangeFilter_MIN, []string{six, seven}},
		{"without max", 5, 7, openmatch.DoubleRangeFilter_MAX, []string{five, six}},
		{"without both", 5, 7, openmatch.DoubleRangeFilter_BOTH, []string{six}},
		{"an unset max is zero", 5, 0, openmatch.DoubleRangeFilter_NONE, nil},
		{"infinite bounds", math.Inf(-1), math.Inf(1), openmatch.DoubleRangeFilter_NONE, []string{five, six, seven, infinite}},
		{"a NaN bound", math.NaN(), 7, openmatch.DoubleRangeFilter_NONE, nil},
		{"an unknown mode", 0, 0, 9, []string{five, six, seven, infinite, nan}},
	} {
		pool := f.pool()
		pool.DoubleRangeFilters = []*openmatch.DoubleRangeFilter{{DoubleArg: "x", Min: c.min, Max: c.max, Exclude: c.exclude}}
		got, err := f.query(pool)
		check(t, err)
		wantSame(t, c.name, got, c.want...)
	}
}

func TestEveryFilterMustHold(t *testing.T) {
	f := newFixture(t)
	with := func(build string, tags ...string) string {
		return f.create(&openmatch.Ticket{SearchFields: &openmatch.SearchFields{StringArgs: map[string]string{"build": build}, Tags: tags}}).GetId()
	}
	both := with("", "ranked")
	with("7", "ranked")
	with("", "ranked/5")
	f.create(&openmatch.Ticket{SearchFields: &openmatch.SearchFields{Tags: []string{"ranked"}}})
	pool := f.pool()
	pool.TagPresentFilters = append(pool.TagPresentFilters, &openmatch.TagPresentFilter{Tag: "ranked"})
	pool.StringEqualsFilters = []*openmatch.StringEqualsFilter{{StringArg: "build"}}
	got, err := f.query(pool)
	check(t, err)
	wantSame(t, "tickets with the tag and an empty build", got, both)
}

func TestTimeBoundsAreStrict(t *testing.T) {
	f := newFixture(t)
	first, second, third := f.create(&openmatch.Ticket{}), f.ticket(), f.create(&openmatch.Ticket{})
	pool := f.pool()
	pool.CreatedAfter, pool.CreatedBefore = first.GetCreateTime(), third.GetCreateTime()
	got, err := f.query(pool)
	check(t, err)
	wantSame(t, "tickets between the first and the third", got, second)
}
