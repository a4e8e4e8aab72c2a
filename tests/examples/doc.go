// Package examples runs each config that `lineup init --example` writes, and holds it to what its comments promise.
package examples
