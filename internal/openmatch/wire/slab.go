package wire

// slab hands out many short slices from few allocations. It holds what has not been handed out yet.
type slab[T any] []T

// take returns n zero values that no other slice shares, or nil for none.
func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if len(*s) < n {
		*s = make([]T, max(n, 256))
	}
	taken := (*s)[:n:n]
	*s = (*s)[n:]
	return taken
}
