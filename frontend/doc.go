// Package frontend exports nothing: the lineup command runs the frontend, whose code is in internal/services/frontend.
// A program calls it through package client, and can serve the operator's pages beside it with package console.
package frontend
