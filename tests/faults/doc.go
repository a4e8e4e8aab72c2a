// Package faults kills, restarts and pauses the processes of a deployment under steady traffic, and checks the
// design's six promises from what its clients saw. docs/failures.md has the method and the figures.
//
// The default is one short round. For a long run:
//
//	go test ./tests/faults -run TestFaults -v -faults.rounds 10 -faults.seed 7
package faults
