// Package lineupv1 is the generated code of Lineup's gRPC and HTTP API.
package lineupv1
