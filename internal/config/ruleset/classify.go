package ruleset

import "slices"

// classify sets a rule's Sided and Lasting. The rules before it have theirs.
func (s *Set) classify(r *Rule) {
	r.Sided = slices.ContainsFunc(r.Measurements, s.sided) || r.Reference != nil && s.sided(r.Reference)
	r.NamesCopy = slices.ContainsFunc(r.Measurements, s.namesCopy) || r.Reference != nil && s.namesCopy(r.Reference)
	if key, span := s.keyOf(r), s.spanOf(r); key != None && len(r.Measurements) == 1 {
		r.Spread = &Bound{Column: key, Limit: Schedule{{}}}
	} else if span.Factor == 1 && r.Min == nil {
		r.Spread = &span
	}
	// Values that players bring themselves stay in a match, whoever else comes. An average or a count does not.
	stay := !slices.ContainsFunc(r.Measurements, func(e *Expr) bool { return !e.raw() })
	fixed := r.Reference == nil
	switch r.Type {
	case Distance:
		r.Lasting = Lasting{Min: stay && fixed, Max: stay && fixed || s.spanOf(r).Factor == 1}
	case Comparison:
		r.Lasting.Max = stay && fixed
	case BatchDistance:
		r.Lasting.Max = true
	case Latency:
		r.Lasting.Max = true // of a distance from the mean, the judge asks only when the match is complete
	case Collection:
		if stay {
			r.Lasting = lastingCounts(r)
		}
	case Compound:
		for at := range r.Statement.Rules {
			r.Sided = r.Sided || s.Rules[at].Sided
		}
		r.Lasting.Max = s.lasts(r.Statement)
	case AbsoluteSort, DistanceSort:
	}
	if r.tightens() {
		r.Lasting = Lasting{} // a newer ticket may yet bring back a looser limit
	}
	if r.Type == Distance || r.Type == Collection {
		r.Lasting = Lasting{Min: r.Lasting.Min && r.Min != nil, Max: r.Lasting.Max && r.Max != nil}
	}
}

func lastingCounts(r *Rule) Lasting {
	owned := !slices.ContainsFunc(r.Measurements, func(e *Expr) bool { return !e.Shape.Owned })
	switch reference := r.Reference; {
	case r.Operation == Common:
		return Lasting{Min: owned}
	case r.Operation == Contains:
		return Lasting{Max: true}
	case reference == nil:
		return Lasting{Min: owned, Max: true}
	default:
		shrinks := reference.Func == SetIntersection && reference.Arg.raw() && reference.Arg.Shape.Owned
		return Lasting{Min: owned && shrinks, Max: reference.raw()}
	}
}

func (s *Set) lasts(statement *Statement) bool {
	switch statement.Operator {
	case "":
		return s.Rules[statement.Rule].Lasting.Any()
	case And:
		return slices.ContainsFunc(statement.Operands, s.lasts)
	case Or:
		return !slices.ContainsFunc(statement.Operands, func(operand *Statement) bool { return !s.lasts(operand) })
	default:
		return false
	}
}

// raw reports whether the expression is players' own values, with nothing computed from them.
func (e *Expr) raw() bool { return e.Only(Flatten) && e.Path().Leaf >= IDLeaf }

// Only reports whether the expression applies no function but these.
func (e *Expr) Only(functions ...Func) bool {
	for slices.Contains(functions, e.Func) {
		e = e.Arg
	}
	return e.Arg == nil
}

func (s *Set) sided(e *Expr) bool {
	if s.Sides() == 1 {
		return false
	}
	for ; e.Arg != nil; e = e.Arg {
		if e.Func == Flatten && s.everyTeam(e.Arg) && e.Arg.Leaf != TeamLeaf {
			return false
		}
	}
	return true
}

func (s *Set) namesCopy(e *Expr) bool {
	return slices.ContainsFunc(e.Path().Teams, func(name string) bool {
		return !slices.ContainsFunc(s.Teams, func(team Team) bool { return team.Name == name })
	})
}

// everyTeam reports whether the expression is a path through all the teams.
func (s *Set) everyTeam(e *Expr) bool { return e != nil && e.Arg == nil && len(e.Sides) == s.Sides() }

// everyone returns the column of an expression that is one list of every player's value, or else -1.
func (s *Set) everyone(e *Expr) int {
	if e == nil || !e.raw() || e.Shape.Depth != 1 {
		return -1
	}
	if path := e.Path(); s.everyTeam(path) && !path.Shape.Owned {
		return path.Column
	}
	return -1
}

// of returns the argument of an expression that applies any of the functions, or nil.
func (e *Expr) of(functions ...Func) *Expr {
	if e == nil || !slices.Contains(functions, e.Func) {
		return nil
	}
	return e.Arg
}
