// Package stored holds Lineup to the stores that earlier versions wrote. Each folder of testdata is one such store,
// and is never changed. docs/storage.md says how to add one.
package stored
