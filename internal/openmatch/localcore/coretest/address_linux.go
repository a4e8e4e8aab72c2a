package coretest

import (
	"fmt"
	"syscall"
	"testing"
)

// FreeAddress returns a loopback address that nothing listens on, and that is the test's own until it ends.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	// Linux hands out no port that a socket is bound to, yet lets a listener share it with one that never listens.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	check(tb, err)
	tb.Cleanup(func() { _ = syscall.Close(socket) })
	check(tb, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	check(tb, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	bound, err := syscall.Getsockname(socket)
	check(tb, err)
	return fmt.Sprintf("127.0.0.1:%d", bound.(*syscall.SockaddrInet4).Port)
}
