// Package examples holds example config files.
package examples

import _ "embed" // for Default

// Default is the config that Lineup runs on when it is given no file.
//
//go:embed default.yaml
var Default string
