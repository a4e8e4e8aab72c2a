package matchfile

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var wholeDecimal = regexp.MustCompile(`^\d+\.0$`)

// doubtsAboutIDs warns of ids that were probably not meant as they are written. They are never changed,
// because they must stay the ids that the game will send.
func (c *collector) doubtsAboutIDs() (warnings []string) {
	for _, column := range []struct {
		field field
		ids   iter.Seq[string]
	}{{matchID, maps.Keys(c.byID)}, {playerID, maps.Keys(c.playerIDs)}} {
		ids := slices.Sorted(column.ids)
		if len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !wholeDecimal.MatchString(id) }) {
			warnings = append(warnings, fmt.Sprintf("every %s ends in .0, like %q; ids are text, so that is not the same as %q",
				fieldNames[column.field], ids[0], strings.TrimSuffix(ids[0], ".0")))
		}
	}

	var lookalikes []string
	first := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(c.playerIDs)) {
		look := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(id)), ".")
		if other, seen := first[look]; seen {
			lookalikes = append(lookalikes, fmt.Sprintf("%+q and %+q", other, id))
		}
		first[look] = id
	}
	if len(lookalikes) > 0 {
		warnings = append(warnings, fmt.Sprintf("the ids %s look alike, and are rated as two players (pairs like it: %d)", lookalikes[0], len(lookalikes)))
	}
	return warnings
}

// doubtsAboutRows warns of what a file with a row for each match leaves unsaid.
func (c *collector) doubtsAboutRows() (warnings []string) {
	if len(c.unplayed) > 0 {
		warnings = append(warnings, fmt.Sprintf("line %d: the match has no scores, and is left out (matches like it: %d)", c.unplayed[0], len(c.unplayed)))
	}
	if !c.head.has(playedAt) {
		warnings = append(warnings, "there is no played_at column, so the matches count as played now, from the top row down; name one with --column played_at=HEADER")
	}
	if !c.head.has(playedAt) && !c.head.has(matchID) {
		warnings = append(warnings, "with neither dates nor match ids, replay tells new games from old only by counting them: add new rows to this same file")
	}
	return warnings
}
