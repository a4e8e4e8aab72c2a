// Package e2e tests Lineup from outside, as its users meet it: real processes, the public API and the config file.
//
// The tests run on `lineup serve` with its file, and on the five services with Redis and `lineup core`.
// To run them on a real Open Match core, whose evaluator is set to 127.0.0.1:50508:
//
//	LINEUP_TEST_OPEN_MATCH=127.0.0.1:50504 go test -p 1 ./tests/...
//
// LINEUP_TEST_EVALUATOR_PORT names another port.
package e2e
