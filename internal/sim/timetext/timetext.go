// Package timetext writes durations as a person would type them.
package timetext

import (
	"strconv"
	"strings"
	"time"
)

// Short leaves out the units that are zero: 1h, not 1h0m0s. A flag takes the result.
func Short(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	return strings.Replace(text, "h0m", "h", 1)
}

// Days also counts whole days, which only the config file takes: 14d, not 336h.
func Days(d time.Duration) string {
	const day = 24 * time.Hour
	if d < day {
		return Short(d)
	}
	text := strconv.Itoa(int(d/day)) + "d"
	if d%day > 0 {
		text += Short(d % day)
	}
	return text
}
