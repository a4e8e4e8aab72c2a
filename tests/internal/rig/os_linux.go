package rig

import (
	"fmt"
	"syscall"
	"testing"
)

func tiedToParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// Address returns a loopback address that is the test's own until it ends, even while nothing listens there.
func Address(tb testing.TB) string {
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
