package ruleset

import (
	"fmt"
	"strconv"
	"strings"
)

// Describe says what a rule means, as a sentence.
func (s *Set) Describe(r *Rule) string {
	sentence := s.meaning(r)
	if note := s.partyNote(r); note != "" {
		sentence += "; " + note
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}

func (s *Set) meaning(r *Rule) string {
	switch r.Type {
	case Distance:
		return fmt.Sprintf("%s must differ from %s by %s", r.Subject(), r.against(), r.limits())
	case Comparison:
		return r.comparison()
	case Collection:
		return r.collection()
	case Latency:
		return r.latency()
	case BatchDistance:
		if name := r.Measurements[0].Path().Attribute; r.Max == nil {
			return "all players must have the same " + name
		}
		return fmt.Sprintf("the highest and the lowest %s in the match must differ by %s", r.Measurements[0].Path().Attribute, r.limits())
	case Compound:
		return "this must hold: " + s.Logic(r.Statement)
	default:
		return s.preference(r)
	}
}

// Subject names what the rule measures.
func (r *Rule) Subject() string {
	phrases := make([]string, len(r.Measurements))
	for i, e := range r.Measurements {
		phrases[i] = e.phrase()
	}
	return strings.Join(phrases, " and ")
}

func (r *Rule) against() string {
	if r.Reference != nil {
		return r.Reference.phrase()
	}
	return r.Constant.Describe("")
}

func (r *Rule) limits() string {
	var limits []string
	if r.Min != nil {
		limits = append(limits, "at least "+r.Min.Describe(""))
	}
	if r.Max != nil {
		limits = append(limits, "at most "+r.Max.Describe(""))
	}
	return strings.Join(limits, " and ")
}

// Sign puts a comparison's operation into words.
func (r *Rule) Sign() string {
	return map[string]string{"=": "equal to", "!=": "other than", "<": "below", "<=": "at most", ">": "above", ">=": "at least"}[r.Operation]
}

func (r *Rule) comparison() string {
	if r.Reference != nil || r.Constant != nil {
		return fmt.Sprintf("%s must be %s %s", r.Subject(), r.Sign(), r.against())
	}
	if r.Operation == "=" {
		return r.Subject() + " must be the same" + r.scope(2)
	}
	return r.Subject() + " must be different" + r.scope(2)
}

// scope says when a rule is judged team by team, which it is for a measurement of the given depth.
func (r *Rule) scope(depth int) string {
	if m := r.Measurements[0]; m.Shape.Depth >= depth && m.Arg == nil && m.Several {
		return ", team by team"
	}
	return ""
}

func (r *Rule) collection() string {
	depth := 2
	if r.Measurements[0].Shape.Owned {
		depth = 3
	}
	switch r.Operation {
	case Common:
		return fmt.Sprintf("the number of values common to %s must be %s%s", r.Subject(), r.limits(), r.scope(3))
	case Contains:
		return fmt.Sprintf("the number of times that %s appears in %s must be %s%s", r.against(), r.Subject(), r.limits(), r.scope(depth))
	default:
		return fmt.Sprintf("the number of values that %s shares with %s must be %s", r.Subject(), r.against(), r.limits())
	}
}

func (r *Rule) latency() string {
	var limits []string
	if r.MaxLatency != nil {
		limits = append(limits, "at most "+r.MaxLatency.Describe(" ms"))
	}
	if from := "lowest"; r.Max != nil {
		if r.FromMean {
			from = "average"
		}
		limits = append(limits, fmt.Sprintf("within %s of the match's %s", r.Max.Describe(" ms"), from))
	}
	return "each player's latency to the match's region must be " + strings.Join(limits, " and ")
}

func (s *Set) preference(r *Rule) string {
	a := s.Attributes[s.Columns[r.Sort.Column].Attribute]
	what := a.Name
	if a.Kind == NumberMap {
		what += ", under the key that the longest waiter rates " + either(r.Sort.ByHighest, "highest", "lowest") + ","
	}
	if r.Type == AbsoluteSort {
		return fmt.Sprintf("players whose %s is %s are picked first", what, either(r.Sort.Descending, "highest", "lowest"))
	}
	return fmt.Sprintf("players whose %s is %s the longest waiter's are picked first", what, either(r.Sort.Descending, "farthest from", "nearest to"))
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// Logic gives a statement as "(A and B) or C".
func (s *Set) Logic(statement *Statement) string { return s.logic(statement, true) }

func (s *Set) logic(statement *Statement, outermost bool) string {
	if statement.Operator == "" {
		return s.Rules[statement.Rule].Name
	}
	operands := make([]string, len(statement.Operands))
	for i, operand := range statement.Operands {
		operands[i] = s.logic(operand, false)
	}
	words := strings.Join(operands, " "+statement.Operator+" ")
	switch statement.Operator {
	case Not:
		return "not " + words
	case Xor:
		words = "exactly one of " + strings.Join(operands, ", ")
	}
	return either(outermost, words, "("+words+")")
}

func (s *Set) partyNote(r *Rule) string {
	aggregation := r.Aggregation
	switch {
	case r.Sorts():
		aggregation = s.Columns[r.Sort.Column].Aggregation
	case r.Measurements != nil && r.Measurements[0].Path().Leaf == AttributeLeaf:
		aggregation = s.Columns[r.Measurements[0].Path().Column].Aggregation
	}
	return map[Aggregation]string{
		Mean: "a party goes by its average", Least: "a party goes by its lowest", Greatest: "a party goes by its highest",
		Union: "a party goes by the values that any member has", Intersection: "a party goes by the values that all its members have",
	}[aggregation]
}

// phrase names what the expression measures.
func (e *Expr) phrase() string {
	path, inner := e.Path(), e.Arg
	for inner.of(Flatten) != nil {
		inner = inner.Arg
	}
	switch {
	case e.Func == Flatten:
		return e.Arg.phrase()
	case e.Func == SetIntersection:
		return "the values common to " + e.Arg.phrase() + either(e.Shape.Depth > 1, " within each team", "")
	case e.Arg == nil && e.Leaf < IDLeaf:
		return "the " + e.noun() + e.whose(" of ", "")
	case e.Arg == nil:
		return "each player's " + e.noun() + e.whose(" on ", "")
	}
	function := map[Func]string{Min: "lowest", Max: "highest", Avg: "average", Median: "median", Sum: "total", StdDev: "standard deviation of", Count: "number of"}[e.Func]
	noun := path.noun() + either(e.Func == Count && path.Leaf >= IDLeaf, " values", "")
	switch {
	case inner != path:
		return "the " + strings.TrimSuffix(function, " of") + " of " + e.Arg.phrase()
	case e.Arg.Shape.Owned:
		return "each player's " + function + " " + noun + path.whose(" on ", "")
	case e.Shape.Depth > 0:
		return "each team's " + function + " " + noun + path.whose(", among ", "")
	default:
		return "the " + function + " " + noun + path.whose(" on ", " in the match")
	}
}

func (e *Expr) noun() string { return [...]string{"teams", "players", "id", e.Attribute}[e.Leaf] }

func (e *Expr) whose(preposition, all string) string {
	if e.Teams == nil {
		return all
	}
	return preposition + either(len(e.Teams) > 1, "teams ", "team ") + strings.Join(e.Teams, " and ")
}

// Describe gives a schedule as "10 (50 after 5s, 100 after 15s)".
func (s Schedule) Describe(unit string) string {
	first, later := "any", []string(nil)
	for _, step := range s {
		if value := step.Describe() + unit; step.After == 0 {
			first = value
		} else {
			later = append(later, fmt.Sprintf("%s after %v", value, step.After))
		}
	}
	if later == nil {
		return first
	}
	return first + " (" + strings.Join(later, ", ") + ")"
}

// Describe gives the step's value.
func (s Step) Describe() string {
	if s.Texts == nil {
		return strconv.FormatFloat(s.Number, 'f', -1, 64)
	}
	quoted := make([]string, len(s.Texts))
	for i, text := range s.Texts {
		quoted[i] = strconv.Quote(text)
	}
	return either(len(quoted) == 1, strings.Join(quoted, ""), "["+strings.Join(quoted, ", ")+"]")
}
