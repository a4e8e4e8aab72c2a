package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/page"
)

// differences lists the keys in which the runs' playlists differ, with their defaults filled in.
func differences(runs []Run) []page.Section {
	const most = 40
	if len(runs) < 2 {
		return nil
	}
	settings, all := make([]map[string]string, len(runs)), map[string]string{}
	for i, r := range runs {
		settings[i] = map[string]string{}
		flatten(settings[i], "", r.Settings.Encode())
		maps.Copy(all, settings[i])
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		return !slices.ContainsFunc(settings, func(own map[string]string) bool { return own[key] != settings[0][key] })
	})
	table := &table{Table: page.Table{Labels: 3, Header: []string{"Key", "Run", "Value"}}}
	for _, key := range keys[:min(len(keys), most)] {
		for i, r := range runs {
			table.add(key, r, cmp.Or(settings[i][key], "–"))
		}
	}
	if len(keys) > most {
		table.Add(fmt.Sprintf("and %d more", len(keys)-most), "", "")
	}
	section := page.Section{Heading: "What differs", Text: "The playlists are the same in every key."}
	if len(keys) > 0 {
		section.Text, section.Tables = "The playlists' keys, with defaults filled in.", []page.Table{table.Table}
	}
	return []page.Section{section}
}

// flatten puts each value of a JSON document under its path. A list with no objects in it is one value.
func flatten(into map[string]string, path string, value json.RawMessage) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	var text string
	switch {
	case json.Unmarshal(value, &members) == nil:
		if path != "" {
			path += "."
		}
		for key, member := range members {
			flatten(into, path+key, member)
		}
	case json.Unmarshal(value, &items) == nil && (len(items) == 0 || bytes.HasPrefix(items[0], []byte("{"))):
		for i, item := range items {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), item)
		}
	case json.Unmarshal(value, &text) == nil:
		into[path] = text
	default:
		into[path] = string(value)
	}
}

// ramps shows how each run's limits loosen, over the waits that nearly all of its tickets had.
func ramps(runs []Run) []page.Section {
	longest := 1.0
	for _, r := range runs {
		longest = max(longest, r.P99Wait)
	}
	section := page.Section{Heading: "Ramps", Text: "How each limit loosens as a ticket waits. Runs with the same ramp share one line."}
	table := newTable(runs, "Ramp", "Start", "Per second", "Limit")
	for _, kind := range []struct {
		y  page.Axis
		of func(*playlist.Playlist) (ramp playlist.Ramp, target time.Duration)
	}{
		{page.Axis{Title: "Skill window", Unit: "points"}, func(p *playlist.Playlist) (playlist.Ramp, time.Duration) { return p.Skill.Ramp, p.Skill.TargetWait }},
		{page.Axis{Title: "Quality floor"}, func(p *playlist.Playlist) (playlist.Ramp, time.Duration) { return p.Quality, 0 }},
		{page.Axis{Title: "Latency ceiling", Unit: "ms"}, func(p *playlist.Playlist) (playlist.Ramp, time.Duration) { return p.Latency, 0 }},
	} {
		charts := chart(kind.y.Title, waitAxis, kind.y, runs, func(r Run) []page.Point {
			if ramp, target := kind.of(r.Settings); target == 0 {
				return rampLine(ramp, longest)
			}
			return nil
		})
		for i, r := range runs {
			ramp, target := kind.of(r.Settings)
			start, pace, absent := setting(ramp.Start), setting(ramp.PerSecond), "none"
			if target > 0 {
				start, pace, absent = "target_wait", "–", "each ticket has its own"
			}
			table.add(kind.y.Title, r, start, pace, setting(ramp.Limit))
			for _, c := range charts {
				c.Series[i].Absent = absent
			}
		}
		section.Charts = append(section.Charts, charts...)
	}
	section.Tables = []page.Table{table.Table}
	return []page.Section{section}
}

// rampLine has a ramp's ends, and the bend at which it reaches its limit.
func rampLine(r playlist.Ramp, seconds float64) []page.Point {
	if math.IsInf(r.Start, 1) {
		return nil
	}
	line := []page.Point{{Y: r.Start}}
	if bend := math.Abs(r.Limit-r.Start) / r.PerSecond; bend < seconds {
		line = append(line, page.Point{X: bend, Y: r.Limit})
	}
	return append(line, page.Point{X: seconds, Y: r.At(time.Duration(seconds * float64(time.Second)))})
}

func setting(n float64) string {
	if math.IsInf(n, 1) {
		return "none"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
