package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func (m *offlinePass) printExplanation(ctx context.Context, out io.Writer, pass mmf.Pass) error {
	e, err := widening.Explain(ctx, pass, m.explain)
	if err != nil {
		return err
	}
	if m.json {
		return writeExplanationJSON(out, m.explain, e)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Ticket %q has waited %v.\n%s\n\n", m.explain, e.Waited, e.Summary())
	fmt.Fprintf(table, "Skill window\t%s\n", limitInWords(e.Window, fmt.Sprintf("%.0f ± %.0f", e.Rating, e.Window)))
	fmt.Fprintf(table, "Latency ceiling\t%s (%s)\n", limitInWords(e.Ceiling, fmt.Sprintf("%.0f ms", e.Ceiling)), regionsInWords(e.Regions))
	fmt.Fprintf(table, "Quality floor\t%.2f\n\n", e.Floor)
	fmt.Fprintf(table, "Other tickets\t%d\n", len(pass.Tickets)-1)
	for _, removal := range e.Removed {
		label := "removed by " + string(removal.Rule)
		if removal.Rule == widening.Taken {
			label = "taken by other matches"
		}
		fmt.Fprintf(table, "  %s\t%d\n", label, removal.Tickets)
	}
	fmt.Fprintf(table, "Candidates left\t%d\n", e.Candidates)
	return table.Flush()
}

func limitInWords(limit float64, words string) string {
	if finite(limit) == nil {
		return "none"
	}
	return words
}

// finite makes null of a limit that is none, since JSON has no number for that.
func finite(limit float64) *float64 {
	if math.IsInf(limit, 1) {
		return nil
	}
	return &limit
}

func regionsInWords(regions []string) string {
	switch {
	case len(regions) == 0:
		return "no region is within it"
	case regions[0] == "":
		return "no latencies reported"
	default:
		return "reaches " + strings.Join(regions, ", ")
	}
}

type breachJSON struct {
	Rule     string `json:"rule"`
	Measured string `json:"measured"`
	Allowed  string `json:"allowed"`
	// These are there when some wait changes what the rule allows.
	SetBy  widening.Waiter `json:"set_by,omitempty"`
	Waited *float64        `json:"waited,omitempty"`
}

func writeExplanationJSON(out io.Writer, ticket string, e widening.Explanation) error {
	line := struct {
		Ticket     string                `json:"ticket"`
		Waited     float64               `json:"waited"`
		Rating     float64               `json:"rating"`
		Window     *float64              `json:"window"`
		Ceiling    *float64              `json:"ceiling"`
		Regions    []string              `json:"regions"`
		Floor      float64               `json:"floor"`
		Removed    map[widening.Rule]int `json:"removed"`
		Candidates int                   `json:"candidates"`
		Blocker    widening.Rule         `json:"blocker"`
		Breach     *breachJSON           `json:"breach,omitempty"`
		Lacking    []string              `json:"lacking_roles,omitempty"`
		Outlook    widening.Outlook      `json:"outlook"`
		MatchIn    *float64              `json:"match_in"`
		Summary    string                `json:"summary"`
	}{
		Ticket: ticket, Waited: e.Waited.Seconds(), Rating: e.Rating, Window: finite(e.Window), Ceiling: finite(e.Ceiling), Floor: e.Floor,
		Regions: append([]string{}, e.Regions...), Removed: map[widening.Rule]int{}, Candidates: e.Candidates,
		Blocker: e.Blocker, Outlook: e.Outlook, Summary: e.Summary(), Lacking: e.Lacking,
	}
	if b := e.Breach; b != nil {
		line.Breach = &breachJSON{Rule: b.Rule, Measured: b.Measured, Allowed: b.Allowed}
		if b.Expands {
			line.Breach.SetBy, line.Breach.Waited = e.Whose, new(b.Waited.Seconds())
		}
	}
	for _, removal := range e.Removed {
		line.Removed[removal.Rule] = removal.Tickets
	}
	if e.Outlook == widening.MatchesNow || e.Outlook == widening.MatchesLater {
		line.MatchIn = new(e.MatchIn.Seconds())
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}
