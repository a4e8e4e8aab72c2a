package storetest_test

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy stands between a store and its Redis on loopback, and fails on cue.
type proxy struct {
	url string
	// onReply, if set, runs in place of passing on the next reply to a script, and then that connection is cut.
	onReply atomic.Pointer[func()]
	// onRequest, if set, is handed the next call of a script, which Redis does not get, and then that connection is cut.
	onRequest atomic.Pointer[func(request []byte)]
	// era goes up to silence the connections that are open, without closing them.
	era atomic.Int64
}

func startProxy(t *testing.T, target string) *proxy {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &proxy{url: "redis://" + listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if err != nil {
				client.Close()
				continue
			}
			p.join(client, server)
		}
	}()
	return p
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (p *proxy) join(client, server net.Conn) {
	born := p.era.Load()
	cut := sync.OnceFunc(func() {
		client.Close()
		server.Close()
	})
	pass := func(from net.Conn, write writerFunc) {
		defer cut()
		_, _ = io.Copy(write, from)
	}
	var scripted atomic.Bool
	go pass(client, func(data []byte) (int, error) {
		if scripted.Store(bytes.Contains(data, []byte("evalsha"))); !scripted.Load() {
			return server.Write(data)
		}
		if hook := p.onRequest.Swap(nil); hook != nil {
			(*hook)(data)
			return 0, io.EOF
		}
		return server.Write(data)
	})
	go pass(server, func(data []byte) (int, error) {
		if p.era.Load() != born {
			return len(data), nil
		}
		if !scripted.Load() {
			return client.Write(data)
		}
		if hook := p.onReply.Swap(nil); hook != nil {
			(*hook)()
			return 0, io.EOF
		}
		return client.Write(data)
	})
}
