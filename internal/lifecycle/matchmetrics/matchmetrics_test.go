package matchmetrics

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/platform/metrics"
)

var (
	metricName = regexp.MustCompile(`lineup_[a-z_]+`)
	// labelUse finds the labels that a line groups by, selects on or shows.
	labelUse = regexp.MustCompile(`by \(([a-z, ]+)\)|[{ ]([a-z]+)=~?\\?"`)
)

func allDeclared() map[string][]string {
	process := metrics.New()
	New(process)
	return process.Declared()
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryMetricAndLabelThatIsNamedExists(t *testing.T) {
	declared := allDeclared()
	for _, path := range []string{"install/monitoring/alerts.yaml", "install/monitoring/dashboard.json"} {
		found := 0
		for line := range strings.Lines(read(t, path)) {
			for _, name := range metricName.FindAllString(line, -1) {
				found++
				labels, exists := declared[name]
				if !exists {
					t.Errorf("%s names %s, which does not exist", path, name)
				}
				for _, use := range labelUse.FindAllStringSubmatch(line, -1) {
					for label := range strings.SplitSeq(use[1]+use[2], ", ") {
						if exists && !slices.Contains(labels, label) {
							t.Errorf("%s uses the label %s with %s, which has %v", path, label, name, labels)
						}
					}
				}
			}
		}
		if found == 0 {
			t.Errorf("%s names no metric", path)
		}
	}
}

func TestEveryMetricIsOnTheDashboardAndInTheManual(t *testing.T) {
	histogramPart := regexp.MustCompile(`_(bucket|sum|count)$`)
	for _, path := range []string{"install/monitoring/dashboard.json", "docs/operating.md"} {
		text := read(t, path)
		for name := range allDeclared() {
			if name = histogramPart.ReplaceAllString(name, ""); !strings.Contains(text, name) {
				t.Errorf("%s lacks %s", path, name)
			}
		}
	}
}
