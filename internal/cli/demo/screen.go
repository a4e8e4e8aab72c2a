package demo

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// style is an ANSI code. Only the basic ones are used, so that they follow the terminal's own theme.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	blue   style = "94"
	cyan   style = "36"
)

// screen writes lines of at most 80 columns.
type screen struct {
	out    io.Writer
	colour bool
	began  time.Time
	// err is the first failure to write. Nothing is written after it.
	err error
}

func newScreen(out io.Writer, colour bool) *screen {
	return &screen{out: out, colour: colour, began: time.Now()}
}

func (s *screen) printf(format string, args ...any) {
	if s.err == nil {
		_, s.err = fmt.Fprintln(s.out, strings.TrimRight(fmt.Sprintf(format, args...), " "))
	}
}

func (s *screen) paint(with style, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

// clock shows one of Lineup's times as seconds into the demo.
func (s *screen) clock(at *timestamppb.Timestamp) string { return seconds(at.AsTime().Sub(s.began)) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.1fs", d.Seconds()) }

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(text)))
}

func (s *screen) introduction(c cast) {
	s.printf("")
	s.printf("  %s", s.paint(bold, "Lineup demo"))
	s.printf("")
	s.printf("  %d simulated players queue for 3v3 through the public API, some in [parties].", len(c.skill))
	s.printf("  Each has a hidden skill, and Lineup sees only who wins and the scores. Their")
	s.printf("  games last a moment, so here are just a few, slowed down.")
}

func (s *screen) preparing() {
	s.printf("")
	s.printf("  %s", s.paint(bold, "Lineup demo"))
	s.printf("")
	s.printf("  Simulating three weeks of play, which takes a few seconds...")
}

func (s *screen) watching(c cast, past Past, console string) {
	s.printf("  %d simulated players have played %d matches, and play on. Watch them:", len(c.skill), past.Matches)
	s.printf("")
	s.printf("    %s", s.paint(cyan, console))
	s.printf("")
	for _, sight := range [][3]string{
		{"A player who lost to a cheater, and was refunded", "players", past.Victim},
		{"The cheater, who is banned", "players", past.Cheater},
		{"A match whose result was voided and corrected", "matches", past.Corrected},
	} {
		if sight[2] != "" {
			s.printf("  %s:", sight[0])
			s.printf("    %s", s.paint(cyan, console+"#/"+sight[1]+"/"+sight[2]))
		}
	}
	s.printf("")
	s.printf("  Press Ctrl-C to stop.")
	s.printf("")
}

func (s *screen) nextSteps(command string) {
	s.printf("")
	s.printf("  %s", s.paint(bold, "Try next"))
	for _, step := range [][2]string{
		{command + " serve", "run it yourself, with nothing to install"},
		{"curl localhost:8080/v1/playlists", "then see its queues"},
		{command + " demo --watch", "follow the players in the console"},
		{"docs/clients.md", "queue from your own game"},
		{"docs/playlists.md", "write your own rules"},
	} {
		s.printf("    %s %s", s.paint(cyan, pad(step[0], 34)), step[1])
	}
	s.printf("")
}
