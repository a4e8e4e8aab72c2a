package none_test

import (
	"testing"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/allocatortest"
	"github.com/lineup-mm/lineup/director/allocator/none"
)

func TestContract(t *testing.T) {
	allocatortest.Run(t, func(*testing.T) allocatortest.Host {
		return allocatortest.Host{New: func() allocator.Allocator { return none.Allocator{} }}
	})
}
