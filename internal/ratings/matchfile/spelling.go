package matchfile

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

var (
	// The groups are hour, minute, second, fraction, am or pm, and the sign, hours and minutes of an offset.
	timeOfDay = regexp.MustCompile(`(?:t|\b)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt)?` +
		`\s*(?:([+-])(\d{1,2})(?::?(\d\d))?\b(?:\s+[a-z]{3,5}\b|\s+\(.*\))?)?`)
	basicISO = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)`)
)

// spelling is a written date taken apart.
type spelling struct {
	parts [3]string
	// order is empty when the date does not show which part is which.
	order string
	clock time.Duration
	// zone is UTC unless the date gives an offset.
	zone *time.Location
}

func parseSpelling(text string) (spelling, bool) {
	s := spelling{zone: time.UTC}
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if !strings.Contains(text, ":") {
		text = basicISO.ReplaceAllString(text, "$1-$2-$3 $4:$5:$6")
	}
	if found := timeOfDay.FindStringSubmatch(text); found != nil {
		if !s.setClock(found[1:]) {
			return s, false
		}
		text = strings.Replace(text, found[0], " ", 1)
	}

	var parts []string
	monthAt := -1
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,./-年月日", r) }) {
		if number := withoutOrdinal(word); number != "" && len(number) <= 4 && strings.TrimFunc(number, unicode.IsDigit) == "" {
			parts = append(parts, number)
		} else if month := monthNamed(word); month > 0 && monthAt < 0 {
			monthAt, parts = len(parts), append(parts, strconv.Itoa(month))
		} else if !isFiller(word) {
			return s, false
		}
	}
	if len(parts) != len(s.parts) {
		return s, false
	}
	s.parts = [3]string(parts)
	switch {
	case len(parts[0]) == 4:
		s.order = "ymd"
	case monthAt == 0:
		s.order = "mdy"
	case monthAt == 1:
		s.order = "dmy"
	}
	return s, monthAt < 2
}

func (s *spelling) setClock(groups []string) bool {
	hour, minute, second := atoi(groups[0]), atoi(groups[1]), atoi(groups[2])
	if half := groups[4]; half != "" {
		if hour > 12 {
			return false
		}
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	millis := atoi((groups[3] + "000")[:3])
	s.clock = time.Duration(((hour*60+minute)*60+second)*1000+millis) * time.Millisecond
	offset := (atoi(groups[6])*60 + atoi(groups[7])) * 60
	if groups[5] == "-" {
		offset = -offset
	}
	if offset != 0 {
		s.zone = time.FixedZone("", offset)
	}
	return hour < 24 && minute < 60 && second <= 60 && atoi(groups[6]) <= 14
}

func (s spelling) fits(order string) bool {
	_, ok := s.read(order)
	return ok
}

// read returns the time that the spelling means if its parts are in the given order.
func (s spelling) read(order string) (time.Time, bool) {
	part := func(letter byte) string { return s.parts[strings.IndexByte(order, letter)] }
	year, month, day := atoi(part('y')), time.Month(atoi(part('m'))), atoi(part('d'))
	if len(part('y')) == 2 {
		// As in POSIX: 69 is 1969, and 68 is 2068.
		year = 1969 + (year+31)%100
	}
	at := time.Date(year, month, day, 0, 0, 0, 0, s.zone)
	return at.Add(s.clock).UTC(), year >= 1000 && year < 3000 && at.Month() == month && at.Day() == day
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

// isFiller reports whether a word adds nothing to a date. A zone's name, such as CST, is not filler:
// it could mean several offsets, so it makes the date unreadable.
func isFiller(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return word == "at" || word == "of" || word == "utc"
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

// atoi reads digits, and gives 0 for none.
func atoi(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
