package entrant

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ruleset"
	"github.com/lineup-mm/lineup/mmf"
)

func attributesOf(p *playlist.Playlist) []ruleset.Attribute {
	if p.RuleSet == nil {
		return nil
	}
	return ruleset.In(p.RuleSet).Attributes
}

// Declares reports whether the playlist's rule set has an attribute of that name or key.
func Declares(p *playlist.Playlist, name string) bool {
	return slices.ContainsFunc(attributesOf(p), func(a ruleset.Attribute) bool { return a.Name == name || a.Key == name && name != "" })
}

// Sample returns a value that an attribute may have: its default, or else the zero of its type.
func Sample(declared ruleset.Attribute) (value mmf.Attribute) {
	if d := declared.Default; d != nil {
		value = mmf.Attribute{Number: d.Number, String: d.String, Strings: d.Strings, Numbers: d.Numbers}
	}
	for kind, spelt := range kinds {
		if spelt == declared.Kind {
			value.Kind = kind
		}
	}
	return value
}

// RuleNamed returns a rule of the set, or nil.
func RuleNamed(set *ruleset.Set, name string) *ruleset.Rule {
	if at := slices.IndexFunc(set.Rules, func(r ruleset.Rule) bool { return r.Name == name }); at >= 0 {
		return &set.Rules[at]
	}
	return nil
}

// Reads reports whether a rule, or any part of a compound, has such a path in its expressions.
// A rule that has none, such as one on latency, reads each player.
func Reads(set *ruleset.Set, rule *ruleset.Rule, such func(path *ruleset.Expr) bool) bool {
	switch {
	case rule.Statement != nil:
		for at := range rule.Statement.Rules {
			if Reads(set, &set.Rules[at], such) {
				return true
			}
		}
		return false
	case len(rule.Measurements) == 0:
		return such(&ruleset.Expr{Leaf: ruleset.IDLeaf})
	default:
		return rule.Reference != nil && such(rule.Reference.Path()) ||
			slices.ContainsFunc(rule.Measurements, func(e *ruleset.Expr) bool { return such(e.Path()) })
	}
}
