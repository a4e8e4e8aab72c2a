// Package rulesets holds the rule engine and the match functions to a naive evaluator that shares no code with them,
// and roles to brute force.
//
// The tests run on the rule sets in testdata and on random ones. If LINEUP_TEST_RULESETS names a folder, they also run
// on every .json file in it. LINEUP_TEST_DEPTH multiplies the number of seeds.
package rulesets
