package conformance

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// longestWait is the longest pendingReleaseTimeout of a real core that a case will sit out.
const longestWait = 10 * time.Second

// core is the core under test. Cases take turns on it, since they all share its one evaluator.
var core struct {
	openmatch.FrontendServiceClient
	openmatch.BackendServiceClient
	openmatch.QueryServiceClient

	conn           *grpc.ClientConn
	function       *openmatch.FunctionConfig
	pendingTimeout time.Duration
	// clock is nil for a real core.
	clock *steeredClock
}

func TestMain(m *testing.M) {
	if err := connect(); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
	m.Run()
}

func connect() (err error) {
	address, pluginPort := os.Getenv("LINEUP_TEST_OPEN_MATCH"), "0"
	if address != "" {
		pluginPort = cmp.Or(os.Getenv("LINEUP_TEST_EVALUATOR_PORT"), "50508")
	}
	if core.pendingTimeout, err = time.ParseDuration(cmp.Or(os.Getenv("LINEUP_TEST_PENDING_TIMEOUT"), "1m")); err != nil {
		return fmt.Errorf("LINEUP_TEST_PENDING_TIMEOUT: %w", err)
	}
	plugins, err := serve(pluginPort, func(server grpc.ServiceRegistrar) {
		openmatch.RegisterMatchFunctionServer(server, &scripts)
		openmatch.RegisterEvaluatorServer(server, &scripts)
	})
	if err != nil {
		return fmt.Errorf("serve the evaluator: %w", err)
	}
	core.function = &openmatch.FunctionConfig{Host: plugins.IP.String(), Port: int32(plugins.Port)}
	if address == "" {
		core.clock = &steeredClock{Clock: clockwork.NewRealClock()}
		local := localcore.New(localcore.Options{
			Evaluator: plugins.String(), RegistrationInterval: 10 * time.Millisecond, PendingReleaseTimeout: core.pendingTimeout, Clock: core.clock,
		})
		listening, err := serve("0", local.Register)
		if err != nil {
			return err
		}
		address = listening.String()
	}
	if core.conn, err = rpc.Dial(address, nil); err != nil {
		return err
	}
	core.FrontendServiceClient = openmatch.NewFrontendServiceClient(core.conn)
	core.BackendServiceClient = openmatch.NewBackendServiceClient(core.conn)
	core.QueryServiceClient = openmatch.NewQueryServiceClient(core.conn)
	return awaitFirstCycle()
}

func serve(port string, register func(grpc.ServiceRegistrar)) (*net.TCPAddr, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+port)
	if err != nil {
		return nil, err
	}
	server := rpc.NewServer(logrus.StandardLogger(), nil)
	register(server)
	go server.Serve(listener) //nolint:errcheck // It serves until the process ends.
	return listener.Addr().(*net.TCPAddr), nil
}

// awaitFirstCycle gives a real core time to redial an evaluator that was away. Its backoff grows to two minutes.
func awaitFirstCycle() error {
	ctx, cancel := context.WithTimeout(context.Background(), 150*time.Second)
	defer cancel()
	var last error
	for retry := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-retry {
		if _, last = fetch(ctx, proposing()); last == nil {
			return nil
		}
	}
	return fmt.Errorf("no cycle succeeded; is the core's evaluator %s:%d? %w", core.function.GetHost(), core.function.GetPort(), last)
}
