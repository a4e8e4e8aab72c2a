package playlist

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/config/document"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

var ruleTypes = map[string]ruleset.Type{
	"distance": ruleset.Distance, "distanceRule": ruleset.Distance,
	"comparison": ruleset.Comparison, "comparisonRule": ruleset.Comparison,
	"latency": ruleset.Latency, "latencyRule": ruleset.Latency,
	"collection": ruleset.Collection, "batchDistance": ruleset.BatchDistance, "compound": ruleset.Compound,
	"absoluteSort": ruleset.AbsoluteSort, "distanceSort": ruleset.DistanceSort,
}

// expressionLike is loose, so that a misspelt expression is refused, and not taken for plain text that nobody has.
var expressionLike = regexp.MustCompile(`(?i)teams\s*\[|\]\s*\.\s*player`)

// ruleReader builds one rule. Its keys are read in order, and each may rely on those before it.
type ruleReader struct {
	*setReader
	rule        ruleset.Rule
	v           value
	aggregation ruleset.Aggregation
}

func (s *setReader) readRule(v value) {
	r := &ruleReader{setReader: s, v: v}
	r.rule.Type = ruleTypes[v.get("type").node.Text]
	name, kind := expressionName(&r.rule.Name), required(ruleType())
	if r.rule.Type == "" && v.node.Kind == document.Block {
		// Without its type there is no telling which of its other keys are right.
		name.read(v.get("name"))
		kind.read(v.get("type"))
	} else {
		block(append([]field{{"name", name}, {"type", kind}, description()}, r.fields()...)).read(v)
	}
	if r.rule.Enforced = !r.rule.Sorts(); v.sound() {
		r.checkLimits()
	}
	s.set.Rules = append(s.set.Rules, r.rule)
}

func ruleType() codec {
	return reader(func(v value) {
		if !v.given() {
			v.faultf("is missing; it is required")
		} else if _, known := ruleTypes[v.node.Text]; !known {
			v.refuseFor(&ruleset.UnknownError{What: "type of rule", Name: v.node.Text, Known: slices.Sorted(maps.Keys(ruleTypes))})
		}
	})
}

func (r *ruleReader) fields() []field {
	rule := &r.rule
	numeric := field{"partyAggregation", aggregation(&r.aggregation, ruleset.Number)}
	measurements, reference := field{"measurements", required(reader(r.readMeasurements))}, field{"referenceValue", reader(r.readReference)}
	limits := make([]field, 0, 2)
	for _, l := range limitsOf(rule) {
		limits = append(limits, field{l.key, l.codec()})
	}
	switch rule.Type {
	case ruleset.Distance:
		return append(limits, numeric, measurements, field{reference.key, required(reference.codec)})
	case ruleset.Comparison:
		return []field{{"operation", required(choice(&rule.Operation, "=", "!=", "<", "<=", ">", ">="))}, numeric, measurements, reference}
	case ruleset.Collection:
		return append(limits, field{"operation", required(choice(&rule.Operation, ruleset.Common, ruleset.Contains, ruleset.SharedWith))},
			field{"partyAggregation", aggregation(&r.aggregation, ruleset.StringList)}, measurements, reference)
	case ruleset.Latency:
		rule.Aggregation = ruleset.Mean
		var from string
		return append(limits, field{"partyAggregation", aggregation(&rule.Aggregation, ruleset.Number)},
			field{"distanceReference", choice(&from, "min", "avg").then(func(value) { rule.FromMean = from == "avg" })})
	case ruleset.BatchDistance:
		return append(limits, numeric, field{"batchAttribute", required(r.attribute(r.measureEveryone, ruleset.Number, ruleset.String))})
	case ruleset.Compound:
		return []field{{"statement", required(reader(r.readStatement))}}
	default:
		return append(r.sortFields(), numeric, field{"sortAttribute", required(r.attribute(r.sortOn, ruleset.Number, ruleset.NumberMap))})
	}
}

func (r *ruleReader) sortFields() []field {
	var direction, key string
	return []field{
		{"sortDirection", required(choice(&direction, "ascending", "descending").then(func(value) { r.rule.Sort.Descending = direction == "descending" }))},
		{"mapKey", choice(&key, "minValue", "maxValue").then(func(value) { r.rule.Sort.ByHighest = key == "maxValue" })},
	}
}

func (r *ruleReader) sortOn(attribute int) {
	r.rule.Sort.Column = r.set.ColumnFor(attribute, r.aggregation)
	switch key, isMap := r.v.get("mapKey"), r.set.Attributes[attribute].Kind == ruleset.NumberMap; {
	case !key.sound():
	case isMap && !key.given():
		key.faultf("is missing; a sort on a %s needs minValue or maxValue", ruleset.NumberMap)
	case !isMap && key.given():
		key.faultf("counts only in a sort on a %s", ruleset.NumberMap)
	}
}

func (r *ruleReader) measureEveryone(attribute int) {
	e := &ruleset.Expr{Func: ruleset.Flatten, Arg: &ruleset.Expr{Leaf: ruleset.AttributeLeaf, Attribute: r.set.Attributes[attribute].Name}}
	if err := r.set.Bind(e, r.aggregation); err != nil {
		r.v.refuseFor(err)
	}
	r.rule.Measurements = []*ruleset.Expr{e}
}

// expression returns nil after a fault, its own or in what it depends on.
func (r *ruleReader) expression(v value, aggregation ruleset.Aggregation) *ruleset.Expr {
	if v.node.Kind != document.Scalar {
		v.refuse("an expression, such as avg(teams[*].players.attributes[skill])")
		return nil
	}
	e, err := ruleset.ParseExpr(v.node.Text)
	if err == nil && !r.declared() {
		v.markUnsound()
		return nil
	}
	if err == nil {
		err = r.set.Bind(e, aggregation)
	}
	if err != nil {
		v.refuseFor(err)
		return nil
	}
	return e
}

// hasReference is false for the empty text that PGOS leaves in an unused key.
func (r *ruleReader) hasReference() bool {
	reference := r.v.get("referenceValue")
	unused := reference.node.Kind == document.Scalar && reference.node.Text == "" && r.root.has("version")
	return reference.given() && !unused
}

func (r *ruleReader) readMeasurements(v value) {
	items := v.items()
	if v.node.Kind != document.List {
		items = []value{v}
	}
	if len(items) == 0 || len(items) > maxMeasurements {
		v.faultf("has %d expressions; it must have from 1 to %d", len(items), maxMeasurements)
		return
	}
	// If a party's members all stood for one value, no party could ever be all different.
	aggregation, allDifferent := r.aggregation, r.rule.Operation == "!=" && !r.hasReference()
	if allDifferent && aggregation == "" {
		aggregation = ruleset.Each
	}
	for _, item := range items {
		if e := r.expression(item, aggregation); e != nil && r.checkMeasurement(item, e) {
			path := e.Path()
			path.OncePerParty = allDifferent && path.Leaf == ruleset.AttributeLeaf && r.set.Columns[path.Column].Aggregation != ruleset.Each
			r.rule.Measurements = append(r.rule.Measurements, e)
		}
	}
}

func (r *ruleReader) checkMeasurement(v value, e *ruleset.Expr) bool {
	rule, element, needs := &r.rule, e.Shape.Element, ""
	ordered := rule.Type == ruleset.Distance || strings.ContainsAny(rule.Operation, "<>")
	switch {
	case rule.Type == ruleset.Collection && element != ruleset.Strings:
		needs = "a collection rule needs strings"
	case rule.Operation == ruleset.Common && e.Shape.Depth < 2:
		needs = "an intersection needs lists of strings, such as each player's " + string(ruleset.StringList)
	case ordered && element != ruleset.Numbers:
		needs = strings.TrimSpace("a "+string(rule.Type)+prefixed(" with ", rule.Operation)) + " needs numbers"
	case element != ruleset.Numbers && element != ruleset.Strings:
		needs = "a comparison needs numbers or strings, such as their count()"
	case rule.Type == ruleset.Comparison && e.Shape.Owned:
		needs = "a comparison takes single values; use a collection rule for a " + string(ruleset.StringList)
	case len(rule.Measurements) > 0 && element != rule.Measurements[0].Shape.Element:
		needs = "the first measurement is of " + string(rule.Measurements[0].Shape.Element)
	default:
		return true
	}
	v.faultf("%s is %s, and %s", e, e.Shape, needs)
	return false
}

func (r *ruleReader) readReference(v value) {
	rule := &r.rule
	switch {
	case !r.v.get("measurements").sound() || !r.v.get("operation").sound() || !r.hasReference():
	case rule.Operation == ruleset.Common:
		v.faultf("has no meaning in an intersection; did you mean the operation %s?", ruleset.SharedWith)
	case !expressionLike.MatchString(v.node.Text):
		rule.Constant = ruleset.Schedule{readConstant(v, rule)}
	default:
		if rule.Reference = r.expression(v, r.aggregation); rule.Reference != nil {
			r.checkReference(v, rule.Reference)
		}
	}
}

func (r *ruleReader) checkReference(v value, e *ruleset.Expr) {
	needs := ""
	switch element := r.rule.Measurements[0].Shape.Element; {
	case r.rule.Operation == ruleset.SharedWith:
		if e.Shape.Element != ruleset.Strings || e.Shape.Depth != 1 {
			needs = "one list of strings; flatten() or set_intersection() makes one"
		}
	case element == ruleset.Strings:
		needs = "plain text, as the measurements are strings"
	case e.Shape.Depth > 0:
		needs = "one number; a function such as avg(flatten()) or max() makes one"
	}
	if needs != "" {
		v.faultf("%s is %s; it must be %s", e, e.Shape, needs)
	}
}

// readConstant takes its type from the rule's measurements, since published files quote their numbers.
func readConstant(v value, rule *ruleset.Rule) ruleset.Step {
	var step ruleset.Step
	switch {
	case rule.Measurements[0].Shape.Element == ruleset.Numbers:
		valueNumber(&step.Number).read(v)
	case rule.Operation == ruleset.SharedWith && v.node.Kind == document.List:
		list(&step.Texts, maxValueItems, plainText).read(v)
		step.Texts = append([]string{}, step.Texts...)
	default:
		step.Texts = make([]string, 1)
		plainText(&step.Texts[0]).read(v)
	}
	return step
}

func plainText(target *string) codec {
	return valueText(target).then(func(v value) {
		if expressionLike.MatchString(*target) {
			v.refuse("plain text; an expression cannot stand in a list or in an expansion")
		}
	})
}

func (r *ruleReader) readStatement(v value) {
	if v.node.Kind != document.Scalar {
		v.refuse("a statement, such as or(SameMap, not(SameMode))")
		return
	}
	if slices.ContainsFunc(r.set.Rules, func(earlier ruleset.Rule) bool { return earlier.Name == "" }) {
		v.markUnsound() // it may mean the rule whose name is at fault
		return
	}
	statement, err := r.set.ParseStatement(v.node.Text)
	if err != nil {
		v.refuseFor(err)
		return
	}
	r.rule.Statement = statement
	for at := range statement.Rules {
		r.set.Rules[at].Enforced = false
	}
}

// checkLimits refuses a rule that says nothing, and a key that the rest of the rule leaves without meaning.
func (r *ruleReader) checkLimits() {
	rule, v := &r.rule, r.v
	var keys []string
	limited := false
	for _, l := range limitsOf(rule) {
		keys, limited = append(keys, l.key), limited || *l.schedule != nil
	}
	ofStrings := rule.Type == ruleset.BatchDistance && rule.Measurements[0].Shape.Element == ruleset.Strings
	needsReference := rule.Type == ruleset.Distance || rule.Operation == ruleset.Contains || rule.Operation == ruleset.SharedWith || strings.ContainsAny(rule.Operation, "<>")
	switch {
	case ofStrings && limited:
		v.get("maxDistance").faultf("has no meaning for a string, which must simply be the same for everybody")
	case !ofStrings && !limited && keys != nil:
		v.faultf("sets no limit; it needs %s", oneOf(keys))
	case needsReference && !r.hasReference():
		v.get("referenceValue").faultf("is missing; this rule needs something to hold its measurements against")
	case rule.Min.Floor(0) > rule.Max.Ceiling(0):
		v.get(keys[0]).faultf("is %s; it must be at most %s (%s)", rule.Min.Describe(""), keys[1], rule.Max.Describe(""))
	case v.get("distanceReference").given() && rule.Max == nil:
		v.get("distanceReference").faultf("counts only with maxDistance")
	}
}
