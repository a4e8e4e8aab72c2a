package poolfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
)

type ticketLine struct {
	ID      string       `json:"id"`
	Waited  float64      `json:"waited"`
	Players []playerLine `json:"players"`
}

type playerLine struct {
	ID         string                     `json:"id"`
	Rating     *float64                   `json:"rating"`
	Deviation  *float64                   `json:"deviation"`
	Games      float64                    `json:"games"`
	Streak     float64                    `json:"streak"`
	Tier       float64                    `json:"tier"`
	Latency    map[string]*float64        `json:"latency"`
	Attributes map[string]json.RawMessage `json:"attributes"`
	Roles      []string                   `json:"roles"`
	Avoid      []string                   `json:"avoid"`
	// Opponents gives the seconds since the player last met each.
	Opponents map[string]*float64 `json:"opponents"`
	// These two matter only after a pass.
	MapVetoes []string `json:"map_vetoes"`
	CanHost   bool     `json:"can_host"`
}

const (
	knownKeys = "a ticket has id, waited and players, and a player has id, rating, deviation, games, streak, tier, latency, attributes, roles, avoid, opponents, map_vetoes and can_host"
	oneALine  = "each line must be one whole ticket, such as " + `{"id":"t1","waited":12.5,"players":[{"id":"ada","rating":1512}]}`
)

// notFinite is how Python and JavaScript spell the numbers that JSON lacks, with the key before it if there is one.
var notFinite = regexp.MustCompile(`(?:"([^"]*)"\s*:\s*)?([-+]?(?i:nan|inf(?:inity)?))\s*[,}\]]`)

// parser keeps one decoder for as long as the lines are good, because a new one costs more than a line.
type parser struct {
	text    bytes.Reader
	decoder *json.Decoder
}

func (p *parser) parse(text []byte) (ticketLine, error) {
	line, err := p.decode(text)
	if err != nil {
		// Only a new decoder counts its columns from the start of the line, and a failed one is of no more use.
		_, err = new(parser).decode(text)
		p.decoder = nil
	}
	return line, err
}

func (p *parser) decode(text []byte) (ticketLine, error) {
	var line ticketLine
	if text[0] != '{' {
		return line, errors.New("is not a JSON object; " + oneALine)
	}
	if p.decoder == nil {
		p.decoder = json.NewDecoder(&p.text)
		p.decoder.DisallowUnknownFields()
	}
	p.text.Reset(text)
	start := p.decoder.InputOffset()
	if err := p.decoder.Decode(&line); err != nil {
		return line, inPlainWords(err, text)
	}
	if int(p.decoder.InputOffset()-start) < len(text) {
		return line, errors.New("has more after the ticket's closing brace; " + oneALine)
	}
	return line, nil
}

func inPlainWords(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := int(syntax.Offset)
		for _, found := range notFinite.FindAllSubmatchIndex(text, -1) {
			if found[4] < at && at <= found[5] {
				key := text[max(found[2], 0):max(found[3], 0)]
				return fmt.Errorf("%s is %s; it must be a finite number", cmp.Or(string(key), "a value"), text[found[4]:found[5]])
			}
		}
		return fmt.Errorf("is not valid JSON at column %d: %w", at, err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has a JSON %s where it needs %s", mistyped.Field, mistyped.Value, describe(mistyped.Type))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("ends in the middle of a ticket; " + oneALine)
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("has the unknown key %s; %s", key, knownKeys)
	}
	return err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Float64:
		return "a finite number, without quotes"
	case reflect.String:
		return "a string, in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
