package document

import (
	"regexp"
	"time"
)

// maxPart keeps the sum of the days and the rest from overflowing.
const maxPart = 36500 * 24 * time.Hour

var daysPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?)d(\d.*)?$`)

// Duration reads Go's forms, with days allowed in front, as in 14d or 1d12h.
func Duration(text string) (time.Duration, bool) {
	parts := daysPattern.FindStringSubmatch(text)
	if parts == nil {
		d, err := time.ParseDuration(text)
		return d, err == nil
	}
	daysAsHours, err := time.ParseDuration(parts[1] + "h")
	if err != nil || daysAsHours > maxPart/24 {
		return 0, false
	}
	rest, err := time.ParseDuration("0s" + parts[2])
	return 24*daysAsHours + rest, err == nil && rest <= maxPart
}
