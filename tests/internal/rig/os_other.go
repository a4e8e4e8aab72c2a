//go:build !linux

package rig

import "syscall"

// Outside Linux, a test binary that is killed leaves its processes running.
func tiedToParent() *syscall.SysProcAttr { return nil }
