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

var pageOptions = []grpc.CallOption{grpc.ForceCodecV2(pageCodec{encoding.GetCodecV2(protocodec.Name)}), grpc.MaxCallRecvMsgSize(maxPage)}

// queryTickets hands each page of a pool to each, as encoded tickets.
func queryTickets(ctx context.Context, query grpc.ClientConnInterface, pool *openmatch.Pool, each func(tickets [][]byte)) error {
	stream, err := openmatch.NewQueryServiceClient(query).QueryTickets(ctx, &openmatch.QueryTicketsRequest{Pool: pool}, pageOptions...)
	return receivePages(pool, stream, err, each)
}

// QueryIDs hands each page of a pool's ticket ids to each.
func QueryIDs(ctx context.Context, query grpc.ClientConnInterface, pool *openmatch.Pool, each func(ids [][]byte)) error {
	stream, err := openmatch.NewQueryServiceClient(query).QueryTicketIds(ctx, &openmatch.QueryTicketIdsRequest{Pool: pool}, pageOptions...)
	return receivePages(pool, stream, err, each)
}

// receivePages serves both queries, since a page of ids is encoded as a page of tickets is.
func receivePages(pool *openmatch.Pool, stream grpc.ClientStream, err error, each func([][]byte)) error {
	if err == nil {
		err = Receive(&grpc.GenericClientStream[openmatch.Pool, slim.Page]{ClientStream: stream}, func(page *slim.Page) { each(page.Tickets) })
	}
	if err != nil {
		return fmt.Errorf("query pool %q: %w", pool.GetName(), err)
	}
	return nil
}
