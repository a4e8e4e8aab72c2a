package localcore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// maxMessage is the most that the real core receives, and cannot be configured there.
const maxMessage = 4 << 20

// plugins makes the core's calls out, over one connection for each address.
type plugins struct {
	tls *tls.Config

	mu sync.Mutex
	// conns is nil once closed.
	conns map[string]*grpc.ClientConn
}

func newPlugins(tlsConfig *tls.Config) *plugins {
	return &plugins{tls: tlsConfig, conns: map[string]*grpc.ClientConn{}}
}

func (p *plugins) dial(address string) (*grpc.ClientConn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conns == nil {
		return nil, errClosed
	}
	if conn := p.conns[address]; conn != nil {
		return conn, nil
	}
	conn, err := rpc.Dial(address, p.tls,
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second, PermitWithoutStream: true}))
	if err == nil {
		p.conns[address] = conn
	}
	return conn, err
}

func (p *plugins) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
}

// runFunction hands each of a function's proposals to each, until either fails.
func (p *plugins) runFunction(ctx context.Context, request *openmatch.FetchMatchesRequest, each func(*openmatch.Match) error) error {
	config := request.GetConfig()
	if config.GetType() != openmatch.FunctionConfig_GRPC {
		return fmt.Errorf("the local core calls only GRPC functions, not %v ones", config.GetType())
	}
	// As in the real core, the host is not bracketed.
	conn, err := p.dial(fmt.Sprintf("%s:%d", config.GetHost(), config.GetPort()))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := openmatch.NewMatchFunctionClient(conn).Run(ctx, &openmatch.RunRequest{Profile: request.GetProfile()})
	if err != nil {
		return err
	}
	return drain(stream, func(response *openmatch.RunResponse) error { return each(response.GetProposal()) })
}

// evaluate sends the proposals to the evaluator, and hands each id that it accepts to each, until either fails.
func (p *plugins) evaluate(ctx context.Context, address string, proposals []*openmatch.Match, each func(matchID string) error) error {
	conn, err := p.dial(address)
	if err != nil {
		return err
	}
	var sender sync.WaitGroup
	defer sender.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := openmatch.NewEvaluatorClient(conn).Evaluate(ctx)
	if err != nil {
		return err
	}
	sender.Go(func() {
		for _, proposal := range proposals {
			if stream.Send(&openmatch.EvaluateRequest{Match: proposal}) != nil {
				return // Recv has the cause.
			}
		}
		_ = stream.CloseSend() // It never fails.
	})
	return drain(stream, func(response *openmatch.EvaluateResponse) error { return each(response.GetMatchId()) })
}

func drain[T any](stream interface{ Recv() (*T, error) }, each func(*T) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(message)
		}
		if err != nil {
			return err
		}
	}
}
