// Package traps shows that Lineup avoids the known ways to misuse Open Match, and copes with how its core talks.
// docs/failures.md lists each trap with its test.
package traps
