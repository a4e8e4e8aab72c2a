package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
	"github.com/lineup-mm/lineup/mmf/fifo"
)

func TestPluginServesOverTLSFromItsOwnConfigAndStopsCleanly(t *testing.T) {
	ca := tlstest.NewCA(t)
	pair := ca.Issue("127.0.0.1")
	dial := func(address string) *grpc.ClientConn {
		conn := must(rpc.Dial(address, &tls.Config{RootCAs: ca.Pool()}, grpc.WithDefaultCallOptions(grpc.WaitForReady(true))))
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	core := localcore.New(localcore.Options{})
	defer core.Close()
	coreServer := rpc.NewServer(coretest.Quiet(), &tls.Config{Certificates: []tls.Certificate{pair.Certificate}})
	defer coreServer.Stop()
	core.Register(coreServer)
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	go coreServer.Serve(listener) //nolint:errcheck // A failure shows in the calls below.

	config := filepath.Join(t.TempDir(), "lineup.yaml")
	if err := os.WriteFile(config, []byte("playlists: [{id: duel, teams: {count: 2, size: 1}}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	address := coretest.FreeAddress(t)
	t.Setenv("LINEUP_OM_QUERY", listener.Addr().String())
	t.Setenv("LINEUP_LISTEN", "the flag wins")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() {
		args := []string{"plugin", "--listen", address, "--config", config, "--tls-cert", pair.CertFile, "--tls-key", pair.KeyFile, "--tls-ca", ca.File}
		stopped <- run(ctx, fifo.New(), args, io.Discard)
	}()

	r := &rig{TB: t, core: dial(listener.Addr().String()), function: openmatch.NewMatchFunctionClient(dial(address))}
	a, b := r.create(&openmatch.Ticket{}), r.create(&openmatch.Ticket{})
	wantTickets(t, must(r.run(&openmatch.MatchProfile{Name: "duel", Pools: []*openmatch.Pool{{}}})), a.GetId(), b.GetId())
	stop()
	if err := <-stopped; err != nil {
		t.Errorf("stopped with %v", err)
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for cause, args := range map[string][]string{
		"--lisen":     {"--lisen", ":1"},
		`"stray"`:     {"stray"},
		"--listen":    {"--listen", "127.0.0.1"},
		"--log-level": {"--log-level", "loud"},
		"together":    {"--tls-key", missing},
		"--tls-cert":  {"--tls-cert", missing, "--tls-key", missing},
		"--tls-ca":    {"--tls-ca", missing},
		missing:       {"--config", missing},
	} {
		if err := run(t.Context(), fifo.New(), append([]string{"plugin"}, args...), io.Discard); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error with %s", args, err, cause)
		}
	}
}

func TestHelpListsTheFlags(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), fifo.New(), []string{"plugin", "--help"}, &out); !errors.Is(err, pflag.ErrHelp) || !strings.Contains(out.String(), "127.0.0.1:50502") {
		t.Errorf("got %v and %q", err, out.String())
	}
}
