// Package spelling guesses which known name a mistyped one was meant to be.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work that a user's text can cause.
const longest = 128

// Nearest returns the choice that word is most likely a slip for, or "". Case does not count.
func Nearest(word string, choices []string) string {
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", min(max(2, len(word)/3)+1, len(word))
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice[:min(len(choice), 2*longest)])); distance < least {
			best, least = choice, distance
		}
	}
	return best
}
