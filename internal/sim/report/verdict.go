package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// verdict has a paragraph for each run against the first. With three or more, it begins with those that beat all the others.
func verdict(runs []Run, duration time.Duration) (paragraphs []string) {
	if len(runs) > 2 {
		paragraphs = append(paragraphs, leaders(runs, duration))
	}
	for _, r := range runs[1:] {
		paragraphs = append(paragraphs, compare(r, runs[0], duration).inWords())
	}
	return paragraphs
}

func leaders(runs []Run, duration time.Duration) string {
	// A run that matches nobody may have the shortest waits, and is no use.
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Matches == 0 })
	var sentences []string
	for _, r := range runs {
		var best []string
		for _, m := range measures {
			holdsOut := func(other Run) bool {
				return other.Result != r.Result && compare(r, other, duration).of(m).finding != better
			}
			if len(runs) > 1 && !slices.ContainsFunc(runs, holdsOut) {
				best = append(best, m.name)
			}
		}
		if len(best) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s has the best %s.", r.Name, list(best)))
		}
	}
	return cmp.Or(strings.Join(sentences, " "), "No run is clearly better than all the others at anything.")
}

func (c comparison) inWords() string {
	run, base := c.run.Name, c.base.Name
	switch {
	case c.run.Matches == 0 && c.base.Matches == 0:
		return fmt.Sprintf("Neither %s nor %s made a match.", run, base)
	case c.run.Matches == 0:
		return fmt.Sprintf("%s made no match, and %s did.", run, base)
	case c.base.Matches == 0:
		return fmt.Sprintf("%s made no match, and %s did.", base, run)
	}
	gains, costs, unknown, pays := c.topics(better), c.topics(worse), c.names(tooFew), c.whoPays()
	var sentences []string
	switch {
	case gains != "" && costs != "":
		sentences = append(sentences, fmt.Sprintf("Against %s, %s has %s, but %s.", base, run, gains, costs))
	case gains+costs != "":
		sentences = append(sentences, fmt.Sprintf("Against %s, %s has %s.", base, run, gains+costs))
	case len(c.names(alike)) == 0:
		return fmt.Sprintf("The run is too short to tell %s from %s. Give a longer --duration, or more tickets.", run, base)
	default:
		sentences = append(sentences, fmt.Sprintf("%s and %s do not clearly differ in %s.", run, base, join(c.names(alike), "or")))
	}
	switch {
	case pays != "":
		sentences = append(sentences, pays)
	case costs != "":
		sentences = append(sentences, "No rating band, party size or region clearly pays more than the rest.")
	case gains != "":
		sentences = append(sentences, "No rating band, party size or region clearly pays for it.")
	}
	if len(unknown) > 0 {
		sentences = append(sentences, fmt.Sprintf("The run is too short to compare %s.", join(unknown, "or")))
	}
	return strings.Join(sentences, " ")
}

func (c comparison) names(f finding) (names []string) {
	for _, m := range measures {
		if c.of(m).finding == f {
			names = append(names, m.name)
		}
	}
	return names
}

// topics says in what the run is better, or worse, with the figures.
func (c comparison) topics(f finding) string {
	var topics []string
	figures := map[string][]string{}
	for _, m := range measures {
		if c.of(m).finding != f {
			continue
		}
		topic := m.better
		if f == worse {
			topic = m.worse
		}
		if figures[topic] == nil {
			topics = append(topics, topic)
		}
		figures[topic] = append(figures[topic], fmt.Sprintf("%s %s against %s", m.name, m.write(m.of(c.run)), m.write(m.of(c.base))))
	}
	for i, topic := range topics {
		topics[i] += " (" + strings.Join(figures[topic], "; ") + ")"
	}
	return list(topics)
}

// whoPays names, for each measure, the groups that lose more by it than others do.
func (c comparison) whoPays() string {
	const mostOfAKind = 3
	var sentences []string
	for _, m := range measures {
		if m.ofTickets == nil {
			continue
		}
		var named []string
		label, others := m.name+" ", 0
		for _, k := range kinds {
			for i, p := range c.payers(m, k) {
				if i >= mostOfAKind {
					others++
					continue
				}
				named, label = append(named, fmt.Sprintf("%s (%s%s against %s)", p.who, label, m.write(p.now), m.write(p.before))), ""
			}
		}
		if others > 0 {
			named = append(named, fmt.Sprintf("%d more of the groups in the tables", others))
		}
		switch {
		case len(named) == 0:
		case c.of(m).finding == worse:
			sentences = append(sentences, fmt.Sprintf("Those who clearly pay more than the average, with %s, are %s.", m.worse, list(named)))
		default:
			sentences = append(sentences, fmt.Sprintf("Those who clearly pay, with %s, are %s.", m.worse, list(named)))
		}
	}
	return strings.Join(sentences, " ")
}

func list(items []string) string { return join(items, "and") }

func join(items []string, word string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + word + " " + items[last]
	}
	return strings.Join(items, "")
}
