package manual

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced    = regexp.MustCompile("(?ms)^```.*?^```")
	link      = regexp.MustCompile(`\]\(([^):]+)\)`) // with no scheme
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
	goTest    = regexp.MustCompile("go test [^`#\n]*")
	selector  = regexp.MustCompile(`-(run|bench) (\w+)`)
	folder    = regexp.MustCompile(`\./[\w/]*\w`)
)

// read returns the text of each file that a pattern matches, by its path from the repository's root.
func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("there is no %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return texts
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	t.Chdir("../..")
	return read(t, "*.md", "docs/*.md")
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (slugs []string) {
	for _, found := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return slugs
}

func TestLinksLeadSomewhereAndTheREADMEToEveryPage(t *testing.T) {
	all := pages(t)
	listed := map[string]bool{"README.md": true}
	for from, text := range all {
		for _, found := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			path, anchor, _ := strings.Cut(found[1], "#")
			to := from
			if path != "" {
				to = filepath.Join(filepath.Dir(from), path)
			}
			if _, err := os.Stat(to); err != nil {
				t.Errorf("%s: %v", from, err)
			} else if anchor != "" && !slices.Contains(anchors(all[to]), anchor) {
				t.Errorf("%s: %s has no heading #%s", from, to, anchor)
			}
			listed[to] = listed[to] || from == "README.md"
		}
	}
	for page := range all {
		if !listed[page] {
			t.Errorf("the README has no link to %s", page)
		}
	}
}

// A selector that matches nothing passes in silence, so a reader would not see that it is stale.
func TestTheTestsAndBenchmarksThatPagesNameExist(t *testing.T) {
	for page, text := range pages(t) {
		for _, command := range goTest.FindAllString(text, -1) {
			if strings.Contains(command, "...") {
				continue
			}
			sources := slices.Collect(maps.Values(read(t, folder.FindString(command)+"/*_test.go")))
			for _, found := range selector.FindAllStringSubmatch(command, -1) {
				kind := map[string]string{"run": "Test", "bench": "Benchmark"}[found[1]]
				declared := regexp.MustCompile(`(?m)^func ` + kind + `\w*` + strings.TrimPrefix(found[2], kind))
				if !slices.ContainsFunc(sources, declared.MatchString) {
					t.Errorf("%s: %s: there is no such %s", page, command, kind)
				}
			}
		}
	}
}
