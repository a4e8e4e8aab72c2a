// Package sdk runs one set of scenarios against each language's client, with a real `lineup serve` behind a faulty proxy.
//
// A language registers a driver: a program that holds one client and uses only its public API. It reads one JSON command
// a line, runs each without waiting for earlier ones, and at the end of its input closes the client and exits with 0.
// It writes one JSON object a line:
//
//	{"id": 1, "do": "invite", "player_id": "owl"}                      a command
//	{"id": 1, "ok": {"party_id": "..."}}                               its reply, or
//	{"id": 1, "error": {"reason": "NOT_LEADER", "metadata": {}}}
//	{"event": "party", "party_id": "...", "members": ["fox", "owl"]}   a callback
//
// The Go driver, in the folder driver, has every command and event. A language whose tools are missing is skipped,
// unless LINEUP_TEST_SDKS=1. To run one scenario:
//
//	go test ./tests/sdk -run TestScenarios/go/backfill
package sdk
