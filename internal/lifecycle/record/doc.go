// Package record is the stored form of tickets, matches, players and parties.
package record
