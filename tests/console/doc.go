// Package console drives the operator's console in headless Chromium, against a real Lineup.
//
// The browser is the program that LINEUP_TEST_CHROMIUM names, and otherwise Chromium or Chrome from PATH. With
// neither the tests are skipped, and a LINEUP_TEST_CHROMIUM that does not start fails them.
// LINEUP_TEST_SCREENSHOTS names a folder for a picture of every page and state: wide and light, and narrow and dark.
package console
