// Package servers tests allocation, seats and backfill from outside, with real processes on both set-ups.
//
// It runs on a real Open Match core as package e2e does. LINEUP_TEST_PENDING_TIMEOUT then gives that core's
// pendingReleaseTimeout, and the cases that must outlast it are skipped unless it is short.
package servers
