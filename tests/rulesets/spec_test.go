package rulesets

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/jsonc"
)

// spec is a rule set's JSON, as the naive evaluator reads it. It trusts the file to be valid.
type spec struct {
	Version          string          `json:"version,omitempty"`
	PlayerAttributes []specAttribute `json:"playerAttributes"`
	Algorithm        specAlgorithm   `json:"algorithm,omitzero"`
	Teams            []specTeam      `json:"teams"`
	Rules            []specRule      `json:"rules,omitempty"`
	Expansions       expansions      `json:"expansions,omitempty"`

	knownSides []teamCopy
}

type specAlgorithm struct {
	Strategy              string `json:"strategy,omitempty"`
	BalancedAttribute     string `json:"balancedAttribute,omitempty"`
	ExpansionAgeSelection string `json:"expansionAgeSelection,omitempty"`
}

type specAttribute struct {
	Name             string          `json:"name"`
	Type             string          `json:"type"`
	Key              string          `json:"key,omitempty"`
	Default          json.RawMessage `json:"default,omitempty"`
	PartyAggregation string          `json:"partyAggregation,omitempty"`
}

type specTeam struct {
	Name        string `json:"name"`
	MinPlayers  words  `json:"minPlayers"`
	MaxPlayers  words  `json:"maxPlayers"`
	Quantity    words  `json:"quantity,omitempty"`
	MinQuantity words  `json:"minQuantity,omitempty"`
	MaxQuantity words  `json:"maxQuantity,omitempty"`
}

type specRule struct {
	Name              string `json:"name"`
	Type              string `json:"type"`
	Measurements      words  `json:"measurements,omitempty"`
	ReferenceValue    words  `json:"referenceValue,omitempty"`
	Operation         string `json:"operation,omitempty"`
	MinDistance       words  `json:"minDistance,omitempty"`
	MaxDistance       words  `json:"maxDistance,omitempty"`
	MinCount          words  `json:"minCount,omitempty"`
	MaxCount          words  `json:"maxCount,omitempty"`
	MaxLatency        words  `json:"maxLatency,omitempty"`
	DistanceReference string `json:"distanceReference,omitempty"`
	BatchAttribute    string `json:"batchAttribute,omitempty"`
	SortAttribute     string `json:"sortAttribute,omitempty"`
	SortDirection     string `json:"sortDirection,omitempty"`
	Statement         string `json:"statement,omitempty"`
	PartyAggregation  string `json:"partyAggregation,omitempty"`
}

func readSpec(data []byte) (*spec, error) {
	var s spec
	return &s, json.Unmarshal(jsonc.ToJSON(data), &s)
}

// words is a number, a string or a list of those, as text. It is nil for a key that is left out or blank.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	*w = nil
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil {
			text = string(item)
		}
		if text != "" {
			*w = append(*w, text)
		}
	}
	return nil
}

func (w words) MarshalJSON() ([]byte, error) {
	if len(w) == 1 {
		return json.Marshal(w[0])
	}
	return json.Marshal([]string(w))
}

func (w words) numberOr(otherwise float64) float64 {
	if w == nil {
		return otherwise
	}
	n, err := strconv.ParseFloat(w[0], 64)
	if err != nil {
		panic(err)
	}
	return n
}

func (w words) isExpression() bool { return len(w) == 1 && strings.Contains(w[0], "teams[") }

type expansion struct {
	Target string `json:"target"`
	Steps  []step `json:"steps"`
}

type step struct {
	WaitTimeSeconds words `json:"waitTimeSeconds"`
	Value           words `json:"value"`
}

type expansions []expansion

// UnmarshalJSON goes key by key, since an item may repeat target and steps to mean two expansions.
func (e *expansions) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	for _, item := range items {
		var next expansion
		decoder := json.NewDecoder(bytes.NewReader(item))
		_, err := decoder.Token()
		for err == nil && decoder.More() {
			switch key, _ := decoder.Token(); key {
			case "target":
				err = decoder.Decode(&next.Target)
			case "steps":
				err = decoder.Decode(&next.Steps)
			default:
				err = decoder.Decode(new(json.RawMessage))
			}
			if next.Target != "" && next.Steps != nil {
				*e, next = append(*e, next), expansion{}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// expanded is the value of kind[name].property after a wait of so many seconds.
func (s *spec) expanded(kind, name, property string, value words, waited float64) words {
	for _, e := range s.Expansions {
		if !strings.HasPrefix(e.Target, kind) || !strings.HasSuffix(e.Target, property) {
			continue
		}
		if names := inBrackets(e.Target); names[0] != "*" && !slices.Contains(names, name) {
			continue
		}
		for _, step := range e.Steps {
			if waited >= step.WaitTimeSeconds.numberOr(0) {
				value = step.Value
			}
		}
	}
	return value
}

// inBrackets lists the names in the first pair of square brackets.
func inBrackets(text string) []string {
	names := strings.Split(text[strings.Index(text, "[")+1:strings.Index(text, "]")], ",")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names
}

// waits lists zero and every time at which something expands.
func (s *spec) waits() []float64 {
	waits := []float64{0}
	for _, e := range s.Expansions {
		for _, step := range e.Steps {
			waits = append(waits, step.WaitTimeSeconds.numberOr(0))
		}
	}
	return waits
}

func (s *spec) attribute(name string) specAttribute {
	return s.PlayerAttributes[slices.IndexFunc(s.PlayerAttributes, func(a specAttribute) bool { return a.Name == name })]
}

func (t specTeam) copies() int { return int(t.MaxQuantity.numberOr(t.Quantity.numberOr(1))) }

// teamCopy is one side of a full match.
type teamCopy struct {
	name string
	of   specTeam
	// fewest and seats are the least and the most players that it ever plays with.
	fewest, seats int
}

func (s *spec) sides() []teamCopy {
	if s.knownSides != nil {
		return s.knownSides
	}
	for _, team := range s.Teams {
		fewest, seats := math.Inf(1), 0.0
		for _, waited := range s.waits() {
			fewest = math.Min(fewest, s.expanded("teams", team.Name, "minPlayers", team.MinPlayers, waited).numberOr(0))
			seats = math.Max(seats, s.expanded("teams", team.Name, "maxPlayers", team.MaxPlayers, waited).numberOr(0))
		}
		for nth := 1; nth <= team.copies(); nth++ {
			name := ""
			if team.copies() > 1 && team.MaxQuantity != nil {
				name = fmt.Sprintf("%s_%03d", team.Name, nth)
			} else if team.copies() > 1 {
				name = fmt.Sprintf("%s_%d", team.Name, nth)
			}
			s.knownSides = append(s.knownSides, teamCopy{cmp.Or(name, team.Name), team, int(fewest), int(seats)})
		}
	}
	return s.knownSides
}

// fewestCopies is how many of a team's copies must have players after a wait.
func (s *spec) fewestCopies(team specTeam, waited float64) int {
	return int(s.expanded("teams", team.Name, "minQuantity", team.MinQuantity, waited).numberOr(float64(team.copies())))
}
