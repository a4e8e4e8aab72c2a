//go:build !unix

package rig

// Without signals a test is skipped as it starts its first process, so it never reaches these.
const hasSignals = false

// Pause needs Unix.
func (*Process) Pause() {}

// Resume needs Unix.
func (*Process) Resume() {}
