package coalesce

import "golang.org/x/sync/errgroup"

// maxAtOnce is enough calls in flight to fill a round trip that they share.
const maxAtOnce = 512

// Each calls work for all the items, many at once, and returns the first error.
func Each[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(maxAtOnce)
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}
