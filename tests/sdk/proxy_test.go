package sdk

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// fault is what a proxy does to new traffic.
type fault int

const (
	none fault = iota
	// refusing hangs up on each new connection.
	refusing
	// badGateway answers HTTP with a page, as a load balancer with no backend does, and hangs up on gRPC.
	badGateway
	// splitting passes replies on in pieces, which end inside lines and inside characters.
	splitting
)

// proxy is one client's bad network. It works on TCP, and so for HTTP and gRPC alike.
type proxy struct {
	url, grpc string
	t         testing.TB
	// refused counts the connections that were turned away. passed and swallowed count the bytes of replies.
	refused, passed, swallowed atomic.Int64

	mu    sync.Mutex
	fault fault
	pipes []*pipe
	// carriedOut, while it is set, says whether the call whose reply is to be dropped has taken effect.
	carriedOut func() bool
}

// pipe is one connection through a proxy.
type pipe struct {
	client, server net.Conn
	// reading is set while its latest request is an HTTP GET, and streaming if that is for events.
	reading, streaming, stalled atomic.Bool
}

func startProxy(tb testing.TB, frontend *rig.Process) *proxy {
	tb.Helper()
	p := &proxy{t: tb}
	p.url, p.grpc = "http://"+p.listen(frontend.HTTP, true), p.listen(frontend.GRPC, false)
	tb.Cleanup(func() { p.cut(refusing) })
	return p
}

func (p *proxy) listen(target string, isHTTP bool) string {
	p.t.Helper()
	listener, err := new(net.ListenConfig).Listen(p.t.Context(), "tcp", "127.0.0.1:0")
	must(p.t, err)
	p.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, target, isHTTP)
		}
	}()
	return listener.Addr().String()
}

// set begins a fault, and leaves the connections as they are.
func (p *proxy) set(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

func (p *proxy) has(f fault) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fault == f
}

// cut breaks every connection, and gives the next ones a fault.
func (p *proxy) cut(then fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.pipes {
		c.close()
	}
	p.fault, p.pipes, p.carriedOut = then, nil, nil
}

// stall leaves every connection open and silent for good, as a router that has forgotten them does. New ones work.
func (p *proxy) stall() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.pipes {
		c.stalled.Store(true)
	}
}

// holdStreams stalls the event streams of HTTP. Over gRPC they share a connection with the calls, so it spares those.
func (p *proxy) holdStreams() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.pipes {
		if c.streaming.Load() {
			c.stalled.Store(true)
		}
	}
}

// dropReply starts a call, lets it through, and swallows its reply. What comes before it takes effect is passed on,
// so the client may make other calls first. Those connections that have lost bytes stay silent until a cut.
func (p *proxy) dropReply(start func() call, carriedOut func() bool) call {
	p.t.Helper()
	before := p.swallowed.Load()
	p.drop(carriedOut)
	started := start()
	rig.Await(p.t, "the reply to "+started.name+" to be dropped", func() bool { return p.swallowed.Load() > before })
	return started
}

func (p *proxy) drop(carriedOut func() bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.carriedOut = carriedOut
}

func (p *proxy) drops() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.carriedOut != nil && p.carriedOut()
}

// awaitRefusals waits until the client has been turned away so many more times.
func (p *proxy) awaitRefusals(more int64) {
	p.t.Helper()
	enough := p.refused.Load() + more
	rig.Await(p.t, "the client to try again", func() bool { return p.refused.Load() >= enough })
}

func (p *proxy) serve(client net.Conn, target string, isHTTP bool) {
	c, f := p.admit(client, target)
	if c == nil {
		defer client.Close()
		if f == badGateway && isHTTP {
			answerBadGateway(client)
		}
		p.refused.Add(1)
		return
	}
	go c.pump(c.client, func(data []byte) {
		c.reading.Store(isHTTP && bytes.HasPrefix(data, []byte("GET ")))
		c.streaming.Store(c.reading.Load() && bytes.Contains(data, []byte("/events")))
		_, _ = c.server.Write(data) // The other pump notices a broken connection.
	})
	deaf := false
	c.pump(c.server, func(data []byte) {
		// Over HTTP the streams go on, so the client may hear of a call's effect and never get its reply.
		switch deaf = deaf || !c.reading.Load() && p.drops(); {
		case deaf:
			p.swallowed.Add(int64(len(data)))
		case p.has(splitting):
			writeInPieces(c.client, data)
		default:
			_, _ = c.client.Write(data)
			p.passed.Add(int64(len(data)))
		}
	})
}

// admit holds the lock throughout, so that no connection slips past a cut.
func (p *proxy) admit(client net.Conn, target string) (*pipe, fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault == refusing || p.fault == badGateway {
		return nil, p.fault
	}
	server, err := new(net.Dialer).DialContext(p.t.Context(), "tcp", target)
	if err != nil {
		return nil, refusing
	}
	c := &pipe{client: client, server: server}
	p.pipes = append(p.pipes, c)
	return c, p.fault
}

func (c *pipe) pump(from net.Conn, pass func([]byte)) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if c.stalled.Load() {
			return
		}
		if err != nil {
			c.close()
			return
		}
		pass(buffer[:n])
	}
}

func (c *pipe) close() {
	_ = c.client.Close()
	_ = c.server.Close()
}

func writeInPieces(to net.Conn, data []byte) {
	const longest = 150
	start := 0
	for i, b := range data {
		if b == '\n' || b >= utf8.RuneSelf || i-start == longest || i == len(data)-1 {
			_, _ = to.Write(data[start : i+1])
			start = i + 1
			time.Sleep(time.Millisecond) // The kernel would otherwise join the pieces again.
		}
	}
}

func answerBadGateway(client net.Conn) {
	_ = client.SetDeadline(time.Now().Add(rig.Patience))
	request, err := http.ReadRequest(bufio.NewReader(client))
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, request.Body)
	_, _ = io.WriteString(client, "HTTP/1.1 502 Bad Gateway\r\nContent-Type: text/html\r\nContent-Length: 20\r\nConnection: close\r\n\r\n<h1>Bad Gateway</h1>")
}
