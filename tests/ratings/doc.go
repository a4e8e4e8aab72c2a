// Package ratings tests the rating service across packages: killed processes, moves between stores,
// interrupted replays, and a million players on Redis.
package ratings
