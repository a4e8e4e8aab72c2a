// Package ratingsvc exports nothing: the lineup command runs the rating service, whose code is in internal/services/ratingsvc.
// A program calls it through package client, or does the same arithmetic with package glicko2.
package ratingsvc
