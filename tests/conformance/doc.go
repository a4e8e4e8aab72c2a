// Package conformance states the behaviours of Open Match that Lineup relies on, as tests.
//
// They run on the local core, or on the core at LINEUP_TEST_OPEN_MATCH. docs/open-match.md has the other settings.
package conformance
