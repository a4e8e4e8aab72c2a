package ruleset

import (
	"cmp"
	"fmt"
	"slices"
)

// Statement is the logic of a compound rule: an operator over operands, or else one rule.
type Statement struct {
	Operator string
	Operands []*Statement
	// Rule is an index into the set's rules.
	Rule int
}

// The operators. Xor wants exactly one of its operands.
const (
	And = "and"
	Or  = "or"
	Xor = "xor"
	Not = "not"
)

// maxStatementRules bounds the rules that one compound evaluates, with those of the compounds that it names.
const maxStatementRules = 256

// ParseStatement reads a statement over the rules that the set has so far.
func (s *Set) ParseStatement(text string) (*Statement, error) {
	scan := newScanner(text)
	statement := scan.statement(s.Rules, 1)
	if err := scan.end(); err != nil {
		return nil, err
	}
	if s.weigh(statement) > maxStatementRules {
		return nil, fmt.Errorf("it uses more than %d rules, with those inside the compounds that it names", maxStatementRules)
	}
	return statement, nil
}

func (s *scanner) statement(earlier []Rule, depth int) *Statement {
	if !s.within(depth) {
		return nil
	}
	start := s.at
	name := s.until("(),", "a rule's name or an operator")
	if !s.take("(") {
		return s.operand(earlier, name)
	}
	s.at = start
	statement := &Statement{Operator: s.word("operator", And, Or, Xor, Not)}
	for more := s.take("("); more; more = s.take(",") {
		statement.Operands = append(statement.Operands, s.statement(earlier, depth+1))
	}
	s.need(")")
	if statement.Operator == Not && len(statement.Operands) > 1 {
		s.fail(fmt.Errorf("not takes one rule, and has %d", len(statement.Operands)))
	}
	return statement
}

func (s *scanner) operand(earlier []Rule, name string) *Statement {
	at := slices.IndexFunc(earlier, func(r Rule) bool { return r.Name == name })
	switch {
	case at < 0:
		unknown := &UnknownError{What: "earlier rule", Name: name}
		for i := range earlier {
			unknown.Known = append(unknown.Known, earlier[i].Name)
		}
		s.fail(unknown)
	case earlier[at].Sorts():
		s.fail(fmt.Errorf("%q is a sort, which is neither true nor false", name))
	}
	return &Statement{Rule: at}
}

// Rules yields the index of each rule that the statement names.
func (st *Statement) Rules(yield func(int) bool) { st.each(yield) }

func (st *Statement) each(yield func(int) bool) bool {
	if st.Operator == "" {
		return yield(st.Rule)
	}
	return !slices.ContainsFunc(st.Operands, func(operand *Statement) bool { return !operand.each(yield) })
}

// AnyWithin asks of a rule, or of each one that a compound is made of.
func (s *Set) AnyWithin(r *Rule, is func(*Rule) bool) bool {
	if r.Statement == nil {
		return is(r)
	}
	for at := range r.Statement.Rules {
		if s.AnyWithin(&s.Rules[at], is) {
			return true
		}
	}
	return false
}

// Fatal returns the first of the failing rules that no match can do without, or nil. That is one which is enforced,
// or one of those that bring down an enforced compound whatever its other parts say. It never asks of a compound.
func (s *Set) Fatal(fails func(*Rule) bool) *Rule {
	for i := range s.Rules {
		if !s.Rules[i].Enforced {
			continue
		}
		if fatal := s.fatalTo(&Statement{Rule: i}, fails); fatal != nil {
			return fatal
		}
	}
	return nil
}

func (s *Set) fatalTo(statement *Statement, fails func(*Rule) bool) (fatal *Rule) {
	switch statement.Operator {
	case "":
		if r := &s.Rules[statement.Rule]; r.Statement != nil {
			return s.fatalTo(r.Statement, fails)
		} else if fails(r) {
			return r
		}
	case And:
		for _, operand := range statement.Operands {
			fatal = cmp.Or(fatal, s.fatalTo(operand, fails))
		}
	case Or, Xor:
		for _, operand := range slices.Backward(statement.Operands) {
			if fatal = s.fatalTo(operand, fails); fatal == nil {
				break
			}
		}
	}
	return fatal
}

func (s *Set) weigh(statement *Statement) (rules int) {
	for at := range statement.Rules {
		if rules++; s.Rules[at].Statement != nil {
			rules += s.weigh(s.Rules[at].Statement)
		}
	}
	return rules
}

// maxBranches bounds the passes that one "or" costs.
const maxBranches = 8

// Branches returns a stricter set for each operand of the first "or" or "xor" that a match must keep. A choice tells a
// search nothing about where to look, but each of its branches may.
func (s *Set) Branches() (branches []*Set) {
	for i := range s.Rules {
		choice := s.choiceIn(&Statement{Rule: i})
		if !s.Rules[i].Enforced || choice == nil {
			continue
		}
		for _, operand := range choice.Operands[:min(len(choice.Operands), maxBranches)] {
			branch, taken := *s, Rule{Name: s.Rules[i].Name, Type: Compound, Statement: operand, Enforced: true}
			s.classify(&taken)
			branch.Rules = append(slices.Clip(s.Rules), taken)
			branch.Plan = branch.plan()
			branches = append(branches, &branch)
		}
		break
	}
	return branches
}

func (s *Set) choiceIn(statement *Statement) (choice *Statement) {
	switch statement.Operator {
	case "":
		if inner := s.Rules[statement.Rule].Statement; inner != nil {
			return s.choiceIn(inner)
		}
	case And:
		for _, operand := range statement.Operands {
			choice = cmp.Or(choice, s.choiceIn(operand))
		}
	case Or, Xor:
		return statement
	}
	return choice
}
