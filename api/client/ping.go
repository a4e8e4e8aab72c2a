package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

const (
	probes = 3
	// udpWait is for one datagram. httpWait is for all of a region's requests, the first of which pays for the connection.
	udpWait  = 700 * time.Millisecond
	httpWait = 3 * time.Second
)

// MeasureRegions pings every region at once, and returns the best round trip to each in milliseconds. It leaves out
// one that does not answer, which takes up to about 5 s. The figures go to the player's party, and with later tickets and party calls.
func (p *Player) MeasureRegions(ctx context.Context) (map[string]float64, error) {
	listing, err := retry(ctx, p.life, p.client, p.client.Matchmaking.ListRegions, &lineupv1.ListRegionsRequest{})
	if err != nil {
		return nil, err
	}
	latency, err := during(ctx, p.life, func(ctx context.Context) (*map[string]float64, error) {
		return new(pingAll(ctx, listing.Regions)), ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	p.latency = maps.Clone(*latency)
	p.mu.Unlock()
	if len(*latency) == 0 {
		return *latency, nil
	}
	status, err := p.readStatus(ctx)
	if err != nil {
		return nil, err
	}
	return *latency, p.updateMember(ctx, status.Party)
}

func pingAll(ctx context.Context, regions []*lineupv1.Region) map[string]float64 {
	var mu sync.Mutex
	var pings sync.WaitGroup
	latency := map[string]float64{}
	for _, region := range regions {
		pings.Go(func() {
			best, answered := pingUDP(ctx, region.PingUdp)
			if !answered {
				best, answered = pingHTTP(ctx, region.PingUrl)
			}
			if answered {
				mu.Lock()
				defer mu.Unlock()
				latency[region.Id] = float64(best) / float64(time.Millisecond)
			}
		})
	}
	pings.Wait()
	return latency
}

func fastest(probe func() bool) (best time.Duration, answered bool) {
	for range probes {
		began := time.Now()
		if probe() {
			if took := time.Since(began); !answered || took < best {
				best, answered = took, true
			}
		}
	}
	return best, answered
}

func pingUDP(ctx context.Context, address string) (time.Duration, bool) {
	ctx, cancel := context.WithTimeout(ctx, probes*udpWait)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "udp", address)
	if err != nil {
		return 0, false
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return fastest(func() bool {
		// Each has its own bytes, so that a late echo is not taken for the next one's.
		sent, echo := []byte(rand.Text()), make([]byte, 64)
		_ = conn.SetDeadline(time.Now().Add(udpWait)) // It fails only once the write does too.
		if _, err := conn.Write(sent); err != nil {
			return false
		}
		for {
			if n, err := conn.Read(echo); err != nil || bytes.Equal(echo[:n], sent) {
				return err == nil
			}
		}
	})
}

func pingHTTP(ctx context.Context, url string) (time.Duration, bool) {
	ctx, cancel := context.WithTimeout(ctx, httpWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, false
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	defer transport.CloseIdleConnections()
	return fastest(func() bool {
		response, err := transport.RoundTrip(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // A body that is read leaves the connection for the next probe.
		return response.StatusCode < http.StatusInternalServerError
	})
}
