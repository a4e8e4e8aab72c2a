package none_test

import (
	"context"
	"fmt"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
)

func ExampleAllocator() {
	server, err := none.Allocator{}.Allocate(context.Background(), allocator.Request{Key: "k1", Attempt: 1})
	fmt.Printf("%q %v\n", server.Connection, err)
	// Output: "" <nil>
}
