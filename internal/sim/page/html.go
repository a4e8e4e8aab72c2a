package page

import (
	_ "embed" // for the template and its style
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(pageCSS) },
		"plot":    newPlot,
		"bars":    newBars,
		"pieces":  pieces,
		"percent": func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
	}).Parse(pageHTML))
})

// WriteHTML writes the page as one file with no script.
func (p *Page) WriteHTML(out io.Writer) error { return pageTemplate().Execute(out, p) }

// pieces cuts a name after each slash and underscore, which are where a long one should wrap.
func pieces(name string) (all []string) {
	for _, part := range strings.SplitAfter(name, "/") {
		all = append(all, strings.SplitAfter(part, "_")...)
	}
	return all
}

// plot is a chart in shares of its own width and height. Its lines stretch with the window, and its words do not.
type plot struct {
	XTicks, YTicks []tick
	Series         []plotted
}

type plotted struct {
	Series
	// Path joins the points, in a box of 100 by 100.
	Path string
	Dots []dot
}

type dot struct {
	Point
	Label string
}

func newPlot(c Chart) plot {
	x, y, series := c.settle()
	drawn := plot{XTicks: x.ticks(), YTicks: y.ticks()}
	for _, s := range series {
		own := plotted{Series: s}
		var path []string
		for _, p := range s.Points {
			at := Point{x.at(p.X), y.at(p.Y)}
			switch {
			case s.Style == Rule:
				path = append(path, fmt.Sprintf("%.2f,0 %[1]f,100", 100*at.X))
			case s.Style == Dots, s.Style == Mark, len(s.Points) == 1:
				own.Dots = append(own.Dots, dot{at, fmt.Sprintf("%s: %s %s, %s %s", s.Name, Figure(p.X), c.X.Unit, Figure(p.Y), c.Y.Unit)})
			default:
				path = append(path, fmt.Sprintf("%.2f,%.2f", 100*at.X, 100-100*at.Y))
			}
		}
		own.Path = strings.Join(path, " ")
		drawn.Series = append(drawn.Series, own)
	}
	return drawn
}

type category struct {
	Name string
	Bars []bar
}

type bar struct {
	Series
	Length float64
	Label  string
}

func newBars(c Chart) []category {
	categories, longest := make([]category, len(c.Categories)), 1e-9
	for _, s := range c.Series {
		for _, p := range s.Points {
			longest = max(longest, p.Y)
		}
	}
	for i, name := range c.Categories {
		categories[i].Name = name
	}
	for _, s := range c.Series {
		for _, p := range s.Points {
			own := &categories[int(p.X)]
			own.Bars = append(own.Bars, bar{s, p.Y / longest, Figure(p.Y)})
		}
	}
	return categories
}
