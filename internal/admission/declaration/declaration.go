// Package declaration answers what a rule set declares and what its rules read.
package declaration

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
)

var kinds = [...]ruleset.Kind{
	mmf.NumberAttribute: ruleset.Number, mmf.StringAttribute: ruleset.String,
	mmf.StringListAttribute: ruleset.StringList, mmf.NumberMapAttribute: ruleset.NumberMap,
}

// KindOf spells an attribute's kind as a rule set does. It is empty for a missing attribute.
func KindOf(kind mmf.AttributeKind) ruleset.Kind {
	if int(kind) >= len(kinds) {
		return ""
	}
	return kinds[kind]
}

// AttributesOf returns the attributes that the playlist's rule set declares, if it has one.
func AttributesOf(p *playlist.Playlist) []ruleset.Attribute {
	if p.RuleSet == nil {
		return nil
	}
	return ruleset.In(p.RuleSet).Attributes
}

// Declares reports whether the playlist's rule set has an attribute of that name or key.
func Declares(p *playlist.Playlist, name string) bool {
	return slices.ContainsFunc(AttributesOf(p), func(a ruleset.Attribute) bool { return a.Name == name || a.Key == name && name != "" })
}

// Sample returns a value that an attribute may have: its default, or else the zero of its type.
func Sample(declared ruleset.Attribute) (value mmf.Attribute) {
	if d := declared.Default; d != nil {
		value = mmf.Attribute{Number: d.Number, String: d.String, Strings: d.Strings, Numbers: d.Numbers}
	}
	value.Kind = mmf.AttributeKind(slices.Index(kinds[:], declared.Kind))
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
	return set.AnyWithin(rule, func(r *ruleset.Rule) bool {
		if len(r.Measurements) == 0 {
			return such(&ruleset.Expr{Leaf: ruleset.IDLeaf})
		}
		return r.Reference != nil && such(r.Reference.Path()) ||
			slices.ContainsFunc(r.Measurements, func(e *ruleset.Expr) bool { return such(e.Path()) })
	})
}

// FactOf returns the fact that a declared attribute stands for in a playlist, or zero if players send it.
func FactOf(p *playlist.Playlist, declared *ruleset.Attribute) ruleset.Fact {
	if declared.Name == p.RatingAttribute {
		return ruleset.Rating
	}
	return declared.Fact
}

// FactNamed is FactOf for the name of an attribute, which need not be declared.
func FactNamed(p *playlist.Playlist, name string) ruleset.Fact {
	declared := AttributesOf(p)
	if at := slices.IndexFunc(declared, func(a ruleset.Attribute) bool { return a.Name == name }); at >= 0 {
		return FactOf(p, &declared[at])
	}
	return 0
}

// Supply returns a fact about one of a ticket's players.
func Supply(fact ruleset.Fact, t *mmf.Ticket, player int) mmf.Attribute {
	value := mmf.Attribute{Kind: mmf.NumberAttribute}
	switch own := &t.Players[player]; fact {
	case ruleset.PartySize:
		value.Number = float64(len(t.Players))
	case ruleset.Games:
		value.Number = float64(own.Games)
	case ruleset.Streak:
		value.Number = float64(own.Streak)
	case ruleset.Placed:
		if own.Placed {
			value.Number = 1
		}
	case ruleset.Rating:
		value.Number = own.Rating
	case ruleset.Deviation:
		value.Number = own.Deviation
	case ruleset.Tier:
		value.Number = float64(own.Tier)
	}
	return value
}
