package ruleset

import "strings"

// Func is a function of the expression language.
type Func string

// The functions. All but Flatten and SetIntersection turn each innermost list into a number.
const (
	Min             Func = "min"
	Max             Func = "max"
	Avg             Func = "avg"
	Median          Func = "median"
	Sum             Func = "sum"
	Count           Func = "count"
	StdDev          Func = "stddev"
	Flatten         Func = "flatten"
	SetIntersection Func = "set_intersection"
)

// Leaf is where a path ends.
type Leaf uint8

// The ends of a path.
const (
	TeamLeaf Leaf = iota
	PlayerLeaf
	IDLeaf
	AttributeLeaf
)

// Expr is a function of another expression, or else a path.
type Expr struct {
	Func Func
	Arg  *Expr

	// Teams is nil for all of them.
	Teams     []string
	Leaf      Leaf
	Attribute string

	// Bind sets the rest.
	Shape Shape
	// Sides are the path's teams, as indexes into a full match's. Several says that it gives a list for each.
	Sides   []int
	Several bool
	Column  int
	// OncePerParty takes one value for a whole party.
	OncePerParty bool
}

// ParseExpr reads a measurement or a reference.
func ParseExpr(text string) (*Expr, error) {
	s := newScanner(text)
	e := s.expr(1)
	if err := s.end(); err != nil {
		return nil, err
	}
	return e, nil
}

func (s *scanner) expr(depth int) *Expr {
	if !s.within(depth) {
		return nil
	}
	word := s.word("function or path", "teams",
		string(Min), string(Max), string(Avg), string(Median), string(Sum), string(Count), string(StdDev), string(Flatten), string(SetIntersection))
	if word == "teams" {
		return s.path()
	}
	s.need("(")
	e := &Expr{Func: Func(word), Arg: s.expr(depth + 1)}
	s.need(")")
	return e
}

func (s *scanner) path() *Expr {
	s.need("[")
	e := &Expr{Teams: s.names("a team's name or *")}
	if !s.take(".") {
		return e
	}
	s.word("property of a team", "players")
	switch e.Leaf = PlayerLeaf; {
	case s.take("["):
		s.word("property of a player", "playerId")
		e.Leaf = IDLeaf
	case s.take("."):
		s.word("property of a player", "attributes", "playerAttributes")
		s.need("[")
		e.Leaf, e.Attribute = AttributeLeaf, s.until("[]", "an attribute's name")
	default:
		return e
	}
	s.need("]")
	return e
}

// String returns the expression in FlexMatch's spelling.
func (e *Expr) String() string {
	if e.Arg != nil {
		return string(e.Func) + "(" + e.Arg.String() + ")"
	}
	path := "teams[*]"
	if e.Teams != nil {
		path = "teams[" + strings.Join(e.Teams, ",") + "]"
	}
	return path + [...]string{"", ".players", ".players[playerId]", ".players.attributes[" + e.Attribute + "]"}[e.Leaf]
}

// Path returns the path at the bottom of the expression.
func (e *Expr) Path() *Expr {
	for e.Arg != nil {
		e = e.Arg
	}
	return e
}

// Target is what an expansion changes.
type Target struct {
	// Teams says whether Names are teams or rules. Nil names are all of them.
	Teams    bool
	Names    []string
	Property string
}

// ParseTarget reads the target of an expansion.
func ParseTarget(text string) (Target, error) {
	s := newScanner(text)
	target := Target{Teams: s.word("kind of target", "teams", "rules") == "teams"}
	s.need("[")
	target.Names = s.names("a name or *")
	s.need(".")
	target.Property = s.until("()[].,", "a property")
	return target, s.end()
}
