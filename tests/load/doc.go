// Package load measures a deployment beside a bare Open Match loop, and tests the operator's view of one under traffic.
package load
