// Package filter decides what belongs to an Open Match pool, as the core's Query service does.
package filter

import (
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
)

// Filter is a pool that has been checked.
type Filter struct{ pool *openmatch.Pool }

// New refuses a missing pool or an invalid time bound with InvalidArgument.
func New(pool *openmatch.Pool) (Filter, error) {
	if pool == nil {
		return Filter{}, status.Error(codes.InvalidArgument, "pool is required")
	}
	for _, bound := range []*timestamppb.Timestamp{pool.GetCreatedAfter(), pool.GetCreatedBefore()} {
		if bound != nil && !bound.IsValid() {
			return Filter{}, status.Error(codes.InvalidArgument, "the pool's created_after and created_before must be valid times")
		}
	}
	return Filter{pool}, nil
}

// Keeps reports whether a ticket or backfill is in the pool.
func (f Filter) Keeps(fields *openmatch.SearchFields, createdAt time.Time) bool {
	for _, wanted := range f.pool.GetTagPresentFilters() {
		if !slices.Contains(fields.GetTags(), wanted.GetTag()) {
			return false
		}
	}
	for _, wanted := range f.pool.GetStringEqualsFilters() {
		if value, ok := fields.GetStringArgs()[wanted.GetStringArg()]; !ok || value != wanted.GetValue() {
			return false
		}
	}
	for _, wanted := range f.pool.GetDoubleRangeFilters() {
		if value, ok := fields.GetDoubleArgs()[wanted.GetDoubleArg()]; !ok || !inRange(value, wanted) {
			return false
		}
	}
	after, before := f.pool.GetCreatedAfter(), f.pool.GetCreatedBefore()
	return (after == nil || createdAt.After(after.AsTime())) && (before == nil || createdAt.Before(before.AsTime()))
}

func inRange(value float64, bounds *openmatch.DoubleRangeFilter) bool {
	low, high := bounds.GetMin(), bounds.GetMax()
	switch bounds.GetExclude() {
	case openmatch.DoubleRangeFilter_NONE:
		return low <= value && value <= high
	case openmatch.DoubleRangeFilter_MIN:
		return low < value && value <= high
	case openmatch.DoubleRangeFilter_MAX:
		return low <= value && value < high
	case openmatch.DoubleRangeFilter_BOTH:
		return low < value && value < high
	}
	return true // As in the real core, an unknown mode asks only that the key be there.
}
