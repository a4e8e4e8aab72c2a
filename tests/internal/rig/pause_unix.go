//go:build unix

package rig

import "syscall"

const hasSignals = true

// Pause freezes the process with SIGSTOP.
func (p *Process) Pause() {
	p.t.Helper()
	p.signal(syscall.SIGSTOP)
}

// Resume lets a paused process go on.
func (p *Process) Resume() {
	p.t.Helper()
	p.signal(syscall.SIGCONT)
}
