package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/internal/services/beacon"
)

// beaconIdleTimeout keeps a connection for the few requests of one measurement, so that only the first pays for the handshake.
const beaconIdleTimeout = 30 * time.Second

func beaconCommand(log *logrus.Logger) *cobra.Command {
	var address, status string
	var secure tlsFlags
	cmd := &cobra.Command{
		Use:   "beacon",
		Short: "Run the echo against which clients measure their latency to a region",
		Long: "Run a UDP and HTTP echo on one port. Put one beside each region's game servers, and give its address as\n" +
			"the region's ping. It needs no config, store or key, and never answers with more than it got.",
		Example: "  lineup beacon --listen :7770",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runProcess(cmd.Context(), log, func(p *process) error {
				secure.log = log
				public, err := secure.public()
				if err != nil {
					return err
				}
				if err := p.startBeacon("--listen", address, public); err != nil {
					return err
				}
				return p.serveStatus("--metrics", status)
			})
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:7770", "answer UDP, HTTP and the probes at this `ADDR`")
	cmd.Flags().StringVar(&status, "metrics", "", "serve /metrics and the probes at this `ADDR`, which is not for the public")
	secure.registerPublic(cmd.Flags())
	return cmd
}

func (p *process) startBeacon(flag, address string, tlsConfig *tls.Config) error {
	listener, err := p.listen("beacon", flag, address)
	if err != nil {
		return err
	}
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(listener.Addr().(*net.TCPAddr).AddrPort()))
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	echo := beacon.New(p.metrics)
	p.spawn(func(ctx context.Context) error { return echo.ServeUDP(ctx, conn) })
	p.serveHTTP(listener, tlsConfig, beaconIdleTimeout, p.withProbes(echo))
	return nil
}
