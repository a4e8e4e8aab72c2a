//go:build !linux

package redistest

import "syscall"

// Only Linux can tie a child's life to its parent's. Elsewhere a test that is killed leaves its server running.
func dieWithParent() *syscall.SysProcAttr { return nil }
