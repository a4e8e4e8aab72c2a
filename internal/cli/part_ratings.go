package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
)

// ratingsFlags say where the rating service is, and hold the keys that it shares with its callers.
type ratingsFlags struct {
	address string
	keys    auth.Secrets
}

func (f *ratingsFlags) register(flags *pflag.FlagSet, address string) {
	flags.StringVar(&f.address, "ratings", address, "the `ADDR` of the rating service, or of your own in its place")
	f.registerKeys(flags)
}

func (f *ratingsFlags) registerKeys(flags *pflag.FlagSet) {
	registerSecrets(flags, &f.keys, "ratings-key", "keys that the rating service takes, of which a caller sends the first")
}

func (p *process) followRatingsKeys(ctx context.Context, flags *ratingsFlags) (*auth.Authenticator, error) {
	keys, err := auth.New(ctx, auth.Options{RatingsKeys: flags.keys}, p.log)
	if err == nil {
		p.spawn(keys.Run)
	}
	return keys, err
}

func (p *process) dialRatings(ctx context.Context, flags *ratingsFlags, secure *tls.Config) (lineupv1.RatingServiceClient, error) {
	keys, err := p.followRatingsKeys(ctx, flags)
	if err != nil {
		return nil, err
	}
	sign := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if key := keys.RatingsKey(); key != "" {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key)
		}
		return invoke(ctx, method, request, reply, conn, options...)
	}
	conn, err := p.dial(flags.address, secure, grpc.WithUnaryInterceptor(sign))
	return lineupv1.NewRatingServiceClient(conn), err
}

// guardRatings returns the access rules of a rating service that has a listener of its own.
func (p *process) guardRatings(ctx context.Context, flags *ratingsFlags, listener net.Listener, checksCertificates bool) (grpc.ServerOption, error) {
	keys, err := p.followRatingsKeys(ctx, flags)
	if err != nil {
		return nil, err
	}
	if !keys.Enabled() && !checksCertificates && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		return nil, fmt.Errorf("--grpc is %s, which is not loopback, and anybody who reached it could set any rating: "+
			"give this service and the frontends the same --ratings-key, or give --internal-tls-require-client", listener.Addr())
	}
	return grpc.ChainUnaryInterceptor(ratingsvc.Guard(keys, p.log)), nil
}

// receiptsIn keeps a nil archive from becoming an interface that is not nil.
func receiptsIn(past *archive.Archive) ratingstore.Archive {
	if past == nil {
		return nil
	}
	return past
}

func (p *process) startRatings(listener net.Listener, secure *tls.Config, with ratingsvc.Options, options ...grpc.ServerOption) {
	with.Log = p.log
	service := ratingsvc.New(with)
	p.spawn(service.Run)
	p.serveGRPC(listener, secure, func(s grpc.ServiceRegistrar) { lineupv1.RegisterRatingServiceServer(s, service) }, options...)
}

// startOwnRatings starts a rating service that has no port, so that only this process can call it.
func (p *process) startOwnRatings(with ratingsvc.Options) (lineupv1.RatingServiceClient, error) {
	pipe := bufconn.Listen(256 << 10)
	p.startRatings(pipe, nil, with)
	conn, err := p.dial("passthrough:///ratings", nil, grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }))
	return lineupv1.NewRatingServiceClient(conn), err
}
