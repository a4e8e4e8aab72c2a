package wire

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire/slim"
)

// maxPage is far above gRPC's 4 MiB, because the core cuts pages by count and not by size.
const maxPage = 1 << 30

// Receive hands each message of a stream to each, and returns nil if the stream ends well.
func Receive[T any](stream interface{ Recv() (*T, error) }, each func(*T)) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		each(message)
	}
}

// pageCodec sends as gRPC's own codec does, and copies a page once where that would copy each ticket.
type pageCodec struct{ encoding.CodecV2 }

func (c pageCodec) Unmarshal(data mem.BufferSlice, into any) error {
	if page, ok := into.(*slim.Page); ok {
		return page.UnmarshalVTUnsafe(data.Materialize())
	}
	return c.CodecV2.Unmarshal(data, into)
}

// queryPages hands each page of a pool to each.
func queryPages(ctx context.Context, query grpc.ClientConnInterface, pool *openmatch.Pool, each func(*slim.Page)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := openmatch.NewQueryServiceClient(query).QueryTickets(ctx, &openmatch.QueryTicketsRequest{Pool: pool},
		grpc.ForceCodecV2(pageCodec{encoding.GetCodecV2(protocodec.Name)}), grpc.MaxCallRecvMsgSize(maxPage))
	if err == nil {
		err = Receive(&grpc.GenericClientStream[openmatch.QueryTicketsRequest, slim.Page]{ClientStream: stream}, each)
	}
	if err != nil {
		return fmt.Errorf("query pool %q: %w", pool.GetName(), err)
	}
	return nil
}
