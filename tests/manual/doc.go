// Package manual holds the Markdown pages to the repository: their links lead somewhere, and the tests that they name exist.
package manual
