//go:build !linux

package rig

import (
	"net"
	"syscall"
	"testing"
)

// Outside Linux, a test binary that is killed leaves its processes running.
func tiedToParent() *syscall.SysProcAttr { return nil }

// Address returns a loopback address that is free now. Only Linux can also keep it free.
func Address(tb testing.TB) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	check(tb, err)
	defer listener.Close()
	return listener.Addr().String()
}
