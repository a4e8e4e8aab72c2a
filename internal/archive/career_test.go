package archive_test

import (
	"fmt"
	"testing"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

func TestCareers(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		s := newSite(t, newURL(t))
		chainsTies(s)
		endsCooldownsEarly(s)
	})
}

func chainsTies(s *site) {
	moved := func(from, to float64) *lineupv1.RatingChange {
		return &lineupv1.RatingChange{PlayerId: "ada", Before: &lineupv1.RatingValues{Rating: from}, After: &lineupv1.RatingValues{Rating: to}}
	}
	// A result's time is finer than a correction's, so it can seem the later of the two.
	result := func(id string, second int, from, to float64) *record.Past {
		past := won(id, 0, second, "ada", "bo")
		past.At, past.GetResult().Outcome.Players = past.At+300, []*lineupv1.RatingChange{moved(from, to)}
		return past
	}
	refund := func(id string, second int, from, to float64) *record.Past {
		return corrected(lineupv1.Correction_REFUND, id, 0, second, moved(from, to))
	}
	void := func(id string, second int, from, to float64) *record.Past {
		return corrected(lineupv1.Correction_VOID, id, 0, second, moved(from, to))
	}
	s.write(result("a", 10, 1, 2),
		refund("d", 20, 2, 3), refund("b", 20, 3, 4), refund("e", 20, 4, 5), refund("c", 20, 5, 6),
		result("f", 30, 6, 7), refund("f", 30, 7, 8),
		result("h", 40, 8, 9), result("g", 40, 9, 10), void("g", 40, 10, 9),
		result("i", 50, 9, 11))
	for size := range int32(12) {
		var got []float64
		for token := ""; len(got) < 20; {
			found, next, err := s.RatingChanges(s.Context(), "ada", []string{"duel"}, s.page(size+1, token))
			s.check(err)
			for _, c := range found {
				got = append(got, c.Entry.After.Rating)
			}
			if token = next; token == "" {
				break
			}
		}
		s.same(fmt.Sprint("in pages of ", size+1), []string{fmt.Sprint(got)}, "[11 9 10 9 8 7 6 5 4 3 2]")
	}
}

func endsCooldownsEarly(s *site) {
	lift := func(second int, playerID string) *record.Past {
		past := ban(fmt.Sprint("act-", second), second, playerID, "sorry")
		past.GetAct().Action = lineupv1.Act_LIFT_COOLDOWN
		return past
	}
	// Each is given for 60 s.
	s.write(cooldown(100, "ada"), lift(110, "bo"), ban("ban", 120, "ada", "rude"), lift(170, "ada"),
		cooldown(200, "ada"), cooldown(210, "ada"), lift(220, "ada"), cooldown(230, "ada"))
	found, _, err := s.Cooldowns(s.Context(), "ada", s.page(10, ""))
	s.check(err)
	var got []string
	for _, c := range found {
		line := c.At.AsTime().Sub(epoch).String()
		if c.LiftedAt != nil {
			line += fmt.Sprint(" lifted after ", c.LiftedAt.AsTime().Sub(c.At.AsTime()))
		}
		if c.ReplacedAt != nil {
			line += fmt.Sprint(" replaced after ", c.ReplacedAt.AsTime().Sub(c.At.AsTime()))
		}
		got = append(got, line)
	}
	s.same("cooldowns", got, "3m50s", "3m30s lifted after 10s", "3m20s replaced after 10s", "1m40s")
}
