// Package openmatch is the wire protocol of Open Match 1.8, declared here so that Lineup needs none of its code.
//
// The proto package, names and field numbers are Open Match's own, so a program cannot link both this package
// and Open Match's generated code. Only adapters should import it: a match function works on the types in mmf.
package openmatch
