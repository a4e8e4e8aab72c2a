package install

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

const (
	monitoring = "../../install/monitoring/"
	alertCases = "testdata/alerts.yaml"
)

type ruleFile struct {
	Groups []ruleGroup `yaml:"groups"`
}

type ruleGroup struct {
	Name  string     `yaml:"name"`
	Rules []promRule `yaml:"rules"`
}

type promRule struct {
	Alert  string `yaml:"alert,omitempty"`
	Record string `yaml:"record,omitempty"`
	Expr   string `yaml:"expr"`
}

func TestAlertsFireOnTroubleAndOnlyThen(t *testing.T) {
	if testing.Short() {
		t.Skip("plays every alert through promtool")
	}
	t.Parallel()
	var alerts ruleFile
	check(t, yaml.Unmarshal([]byte(read(t, monitoring+"alerts.yaml")), &alerts))
	for _, alert := range alerts.Groups[0].Rules {
		if !strings.Contains(read(t, alertCases), `alertname="`+alert.Alert+`"`) {
			t.Errorf("%s has no case in which %s fires", alertCases, alert.Alert)
		}
	}
	newTools(t, "promtool").run("promtool", "test", "rules", alertCases)
}

func TestPrometheusTakesTheDashboardsQueries(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []promRule }
	}
	variables := strings.NewReplacer("$playlist", "duel", "$__rate_interval", "1m")
	check(t, json.Unmarshal([]byte(variables.Replace(read(t, monitoring+"dashboard.json"))), &dashboard))
	var rules []promRule
	for _, panel := range dashboard.Panels {
		rules = slices.Concat(rules, panel.Targets)
	}
	for i := range rules {
		rules[i].Record = fmt.Sprint("query", i)
	}
	text, err := yaml.Marshal(ruleFile{[]ruleGroup{{"dashboard", rules}}})
	check(t, err)
	report := newTools(t, "promtool").run("promtool", "check", "rules", write(t, filepath.Join(t.TempDir(), "rules.yaml"), string(text)))
	if len(rules) == 0 || !strings.Contains(report, fmt.Sprintf(" %d rules found", len(rules))) {
		t.Errorf("of %d queries, promtool says: %s", len(rules), report)
	}
}
