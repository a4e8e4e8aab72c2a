package ruleset

import (
	"fmt"
	"slices"
)

// Element is what an expression's innermost values are.
type Element string

// The elements.
const (
	Numbers Element = "numbers"
	Strings Element = "strings"
	Players Element = "players"
	Teams   Element = "teams"
)

// Shape is the type of an expression.
type Shape struct {
	Element Element
	// Depth is 0 for one value, 1 for a list, 2 for a list of lists, and at most 3.
	Depth int
	// Owned says that each innermost list is one player's attribute.
	Owned bool
}

func (s Shape) String() string {
	if s.Depth == 0 {
		return "one number"
	}
	return [...]string{1: "a list of ", 2: "lists of ", 3: "lists of lists of "}[s.Depth] + string(s.Element)
}

// Bind resolves the expression's names and checks its types, for a rule with the given party aggregation.
func (s *Set) Bind(e *Expr, aggregation Aggregation) error {
	if e.Arg == nil {
		return s.bindPath(e, aggregation)
	}
	if err := s.Bind(e.Arg, aggregation); err != nil {
		return err
	}
	of := e.Arg.Shape
	switch e.Func {
	case Flatten:
		e.Shape = Shape{Element: of.Element, Depth: max(of.Depth-1, 1), Owned: of.Owned && of.Depth > 2}
	case SetIntersection:
		if of.Element != Strings || of.Depth < 2 {
			return fmt.Errorf("set_intersection takes lists of strings, and %s is %s", e.Arg, of)
		}
		e.Shape = Shape{Element: Strings, Depth: of.Depth - 1}
	default:
		if e.Func != Count && of.Element != Numbers {
			return fmt.Errorf("%s takes numbers, and %s is %s", e.Func, e.Arg, of)
		}
		e.Shape = Shape{Element: Numbers, Depth: max(of.Depth-1, 0)}
	}
	return nil
}

func (s *Set) bindPath(e *Expr, aggregation Aggregation) (err error) {
	if e.Sides, err = s.sidesNamed(e.Teams); err != nil {
		return err
	}
	e.Several, e.Shape.Depth = e.Teams == nil || len(e.Sides) > 1, 1
	if e.Several && e.Leaf != TeamLeaf {
		e.Shape.Depth++
	}
	switch e.Leaf {
	case TeamLeaf:
		e.Shape.Element = Teams
	case PlayerLeaf:
		e.Shape.Element = Players
	case IDLeaf:
		e.Shape.Element, e.Column = Strings, s.ColumnFor(PlayerIDs, Each)
	case AttributeLeaf:
		at, err := s.FindAttribute(e.Attribute)
		if err != nil {
			return err
		}
		e.Shape.Element, e.Column = Strings, s.ColumnFor(at, aggregation)
		switch s.Attributes[at].Kind {
		case Number:
			e.Shape.Element = Numbers
		case StringList:
			e.Shape.Depth, e.Shape.Owned = e.Shape.Depth+1, true
		case NumberMap:
			return fmt.Errorf("%q is a %s, which only a sort can use", e.Attribute, NumberMap)
		case String:
		}
	}
	return nil
}

// FindAttribute is AttributeNamed, with an error for a name that is not declared.
func (s *Set) FindAttribute(name string) (int, error) {
	if at := s.AttributeNamed(name); at >= 0 {
		return at, nil
	}
	unknown := &UnknownError{What: "attribute", Name: name}
	for _, a := range s.Attributes {
		unknown.Known = append(unknown.Known, a.Name)
	}
	return 0, unknown
}

// sidesNamed takes a team's name for all its copies, and a copy's name for that one.
func (s *Set) sidesNamed(names []string) ([]int, error) {
	var sides []int
	var known []string
	found, side := map[string]bool{}, 0
	for _, team := range s.Teams {
		known = append(known, team.Name)
		for nth := 1; nth <= team.Count; nth, side = nth+1, side+1 {
			if names == nil {
				sides = append(sides, side)
			} else if own := SideName(team.Name, nth, team.Count, team.Digits); slices.Contains(names, team.Name) || slices.Contains(names, own) {
				sides, found[team.Name], found[own] = append(sides, side), true, true
			}
		}
	}
	for _, name := range names {
		if !found[name] {
			return nil, &UnknownError{"team", name, known}
		}
	}
	return sides, nil
}
