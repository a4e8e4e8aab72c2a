//go:build !linux

package coretest

import (
	"net"
	"testing"
)

// FreeAddress returns a loopback address that nothing listens on now. Only Linux can also keep it free.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	check(tb, err)
	defer listener.Close()
	return listener.Addr().String()
}
