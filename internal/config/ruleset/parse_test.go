package ruleset_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

func declarations() *ruleset.Set {
	return &ruleset.Set{
		Attributes: []ruleset.Attribute{{Name: "skill", Kind: ruleset.Number}, {Name: "game mode", Kind: ruleset.String}, {Name: "maps", Kind: ruleset.StringList}},
		Teams:      []ruleset.Team{{Name: "red", Count: 1}, {Name: "dark-blue", Count: 2, Digits: 3}},
		Rules:      []ruleset.Rule{{Name: "A", Type: ruleset.Latency}, {Name: "b-2", Type: ruleset.Latency}, {Name: "or", Type: ruleset.Latency}, {Name: "Sort", Type: ruleset.AbsoluteSort}},
	}
}

var expressions = []struct{ text, plain, shape string }{
	{"count(teams[*])", "", "one number"},
	{"count (teams[ * ].players)", "count(teams[*].players)", "a list of numbers"},
	{"teams[red].players[playerid]", "teams[red].players[playerId]", "a list of strings"},
	{"teams[dark-blue].players.playerAttributes[ game mode ]", "teams[dark-blue].players.attributes[game mode]", "lists of strings"},
	{"AVG(teams[dark-blue_002].players.attributes[skill])", "avg(teams[dark-blue_002].players.attributes[skill])", "one number"},
	{"max(stddev(teams[red, dark-blue_001].players.attributes[skill]))", "max(stddev(teams[red,dark-blue_001].players.attributes[skill]))", "one number"},
	{"teams[*].players.attributes[maps]", "", "lists of lists of strings"},
	{"set_intersection(flatten(teams[*].players.attributes[maps]))", "", "a list of strings"},
}

func TestAnExpressionHasOneSpellingAndOneType(t *testing.T) {
	for _, c := range expressions {
		e, err := ruleset.ParseExpr(c.text)
		if err == nil {
			err = declarations().Bind(e, "")
		}
		if c.plain == "" {
			c.plain = c.text
		}
		if err != nil || e.String() != c.plain || e.Shape.String() != c.shape {
			t.Errorf("%s: got %v (%v), want %s, which is %s", c.text, e, err, c.plain, c.shape)
		}
	}
}

func spell(set *ruleset.Set, s *ruleset.Statement) string {
	if s.Operator == "" {
		return set.Rules[s.Rule].Name
	}
	var operands []string
	for _, operand := range s.Operands {
		operands = append(operands, spell(set, operand))
	}
	return s.Operator + "(" + strings.Join(operands, ",") + ")"
}

// FuzzParsers gives the same text to all three. Each must refuse it in one line, or read what it can write and read again.
func FuzzParsers(f *testing.F) {
	for _, c := range expressions {
		f.Add(c.text)
	}
	for _, text := range []string{"or(and(A, b-2), not(or))", "XOR(A,A,A)", "not(A,Sort)", "rules[A, b-2].maxLatency", "teams[*].minPlayers", "", "min(min(", "teams[é\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, err := range []error{rereadExpression(t, text), rereadStatement(t, text), rereadTarget(t, text)} {
			if err != nil && (strings.ContainsAny(err.Error(), "\r\n") || !utf8.ValidString(err.Error())) {
				t.Errorf("the error is not one line of text: %q", err)
			}
		}
	})
}

func rereadExpression(t *testing.T, text string) error {
	e, err := ruleset.ParseExpr(text)
	if err != nil {
		return err
	}
	again, err := ruleset.ParseExpr(e.String())
	if diff := cmp.Diff(e, again); diff != "" {
		t.Errorf("%s reads back otherwise (%v):\n%s", e, err, diff)
	}
	if err := declarations().Bind(e, ""); err != nil {
		return err
	}
	if e.Shape.Depth < 0 || e.Shape.Depth > 3 || (e.Shape.Depth == 0 && e.Shape.Element != ruleset.Numbers) || len(e.Path().Sides) == 0 {
		t.Errorf("%s has the type %#v, over the sides %v", e, e.Shape, e.Path().Sides)
	}
	return nil
}

func rereadStatement(t *testing.T, text string) error {
	set := declarations()
	statement, err := set.ParseStatement(text)
	if err != nil {
		return err
	}
	again, err := set.ParseStatement(spell(set, statement))
	if diff := cmp.Diff(statement, again); diff != "" || slices.ContainsFunc(slices.Collect(statement.Rules), func(at int) bool { return set.Rules[at].Sorts() }) {
		t.Errorf("%s names a sort, or reads back otherwise (%v):\n%s", spell(set, statement), err, diff)
	}
	return nil
}

func rereadTarget(t *testing.T, text string) error {
	target, err := ruleset.ParseTarget(text)
	if err != nil {
		return err
	}
	kind, names := "rules", "*"
	if target.Teams {
		kind = "teams"
	}
	if target.Names != nil {
		names = strings.Join(target.Names, ",")
	}
	again, err := ruleset.ParseTarget(kind + "[" + names + "]." + target.Property)
	if diff := cmp.Diff(target, again); diff != "" || err != nil || target.Property == "" || slices.Contains(target.Names, "") {
		t.Errorf("%+v has a blank, or reads back otherwise (%v):\n%s", target, err, diff)
	}
	return nil
}
