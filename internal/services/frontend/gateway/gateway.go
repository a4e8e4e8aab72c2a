// Package gateway serves the gRPC API as JSON over HTTP, in the same process and behind the same guards.
package gateway

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/rs/cors"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// Options say what to serve, and to whom.
type Options struct {
	Register    func(grpc.ServiceRegistrar)
	GuardCall   grpc.UnaryServerInterceptor
	GuardStream grpc.StreamServerInterceptor
	LargestBody int64
	CORSOrigins []string
	// Anonymous says that callers need no credential. What a browser sends for a page of any other site than those of
	// CORSOrigins is then refused.
	Anonymous bool
	// LoopbackOnly refuses a request for any host name but loopback's, as DNS rebinding would send.
	LoopbackOnly bool
}

var toJSON = protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}

// streams has the route of each streaming call. grpc-gateway would send lines of JSON, with no ids or keep-alives.
var streams = map[string]string{
	"/v1/tickets/{id}/events":        lineupv1.MatchmakingService_WatchTicket_FullMethodName,
	"/v1/players/{player_id}/events": lineupv1.MatchmakingService_WatchPlayer_FullMethodName,
	"/v1/matches/{id}/events":        lineupv1.MatchmakingService_WatchMatch_FullMethodName,
	"/v1/parties/{id}/events":        lineupv1.PartyService_WatchParty_FullMethodName,
	"/v1/servers/{address}/events":   lineupv1.GameServerService_WatchServer_FullMethodName,
	"/v1/events":                     lineupv1.FeedService_WatchFeed_FullMethodName,
}

// New returns the handler of every /v1 route.
func New(options Options) (http.Handler, error) {
	services := newServices(options)
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.JSONPb{MarshalOptions: toJSON}),
		runtime.WithErrorHandler(writeCallError),
		runtime.WithMiddlewares(keepBody),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		// A player's id may have a slash in it.
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		// Otherwise a POST with curl's default content type may be taken for a GET.
		runtime.WithDisablePathLengthFallback(),
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
	)
	ctx := context.Background()
	faults := []error{
		lineupv1.RegisterMatchmakingServiceHandlerClient(ctx, mux, lineupv1.NewMatchmakingServiceClient(services)),
		lineupv1.RegisterPartyServiceHandlerClient(ctx, mux, lineupv1.NewPartyServiceClient(services)),
		lineupv1.RegisterGameServerServiceHandlerClient(ctx, mux, lineupv1.NewGameServerServiceClient(services)),
		lineupv1.RegisterOperatorServiceHandlerClient(ctx, mux, lineupv1.NewOperatorServiceClient(services)),
		lineupv1.RegisterConsoleServiceHandlerClient(ctx, mux, lineupv1.NewConsoleServiceClient(services)),
		lineupv1.RegisterArchiveServiceHandlerClient(ctx, mux, lineupv1.NewArchiveServiceClient(services)),
		lineupv1.RegisterRatingServiceHandlerClient(ctx, mux, lineupv1.NewRatingServiceClient(services)),
	}
	// A later route takes the place of an earlier one.
	for route, method := range streams {
		faults = append(faults, mux.HandlePath(http.MethodGet, route, services.streamHandler(method)))
	}

	sites := cors.New(cors.Options{
		AllowedOrigins: options.CORSOrigins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowedHeaders: []string{"Authorization", "Content-Type", "Last-Event-ID"},
		ExposedHeaders: []string{"Retry-After"},
		MaxAge:         int(time.Hour.Seconds()),
	})
	var handler http.Handler = &front{options: options, sites: sites, next: mux}
	// To rs/cors, no origins means all of them.
	if len(options.CORSOrigins) > 0 {
		handler = sites.Handler(handler)
	}
	return handler, errors.Join(faults...)
}
