package sdk

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// with has a command's fields.
type with map[string]any

// facts has every field of a reply or an event.
type facts struct {
	Up           bool
	Rated        bool
	Code         string
	Connection   string
	Side         string
	State        string
	Reason       string
	Outcome      string
	MatchID      string   `json:"match_id"`
	PartyID      string   `json:"party_id"`
	TicketID     string   `json:"ticket_id"`
	JoinToken    string   `json:"join_token"`
	SecondsLeft  float64  `json:"seconds_left"`
	RatingBefore float64  `json:"rating_before"`
	RatingAfter  float64  `json:"rating_after"`
	PlayerIDs    []string `json:"player_ids"`
	Members      []string
	Invitations  []invitation
	Latency      map[string]float64
	Sides        map[string][]string
	Metadata     map[string]string
}

type invitation struct {
	PartyID   string `json:"party_id"`
	InviterID string `json:"inviter_id"`
}

// line is a reply or an event.
type line struct {
	ID        int
	OK, Error *facts
	Event     string
	facts
}

// driver is one client, behind a proxy of its own.
type driver struct {
	*program
	t    testing.TB
	link *proxy
	// id is its player's.
	id   string
	sent int
	// lines is what the first `parsed` bytes of its output say.
	lines  []line
	parsed int
	// taken counts, by name, the events that next has passed.
	taken map[string]int
}

func (d *driver) read() []line {
	d.t.Helper()
	for text := range strings.Lines(d.stdout.String()[d.parsed:]) {
		if !strings.HasSuffix(text, "\n") {
			break
		}
		var l line
		if err := json.Unmarshal([]byte(text), &l); err != nil {
			d.t.Fatalf("the driver wrote %q: %v", text, err)
		}
		d.lines, d.parsed = append(d.lines, l), d.parsed+len(text)
	}
	return d.lines
}

// call is a command that has been sent.
type call struct {
	driver *driver
	name   string
	id     int
}

// start sends a command, and does not wait for its reply.
func (d *driver) start(name string, fields ...with) call {
	d.t.Helper()
	d.sent++
	command := with{"id": d.sent, "do": name}
	for _, more := range fields {
		maps.Copy(command, more)
	}
	must(d.t, json.NewEncoder(d.stdin).Encode(command))
	return call{d, name, d.sent}
}

// do runs a command that must succeed.
func (d *driver) do(name string, fields ...with) facts {
	d.t.Helper()
	return d.start(name, fields...).ok()
}

func (c call) answered() bool { return slices.ContainsFunc(c.driver.read(), c.isReply) }

func (c call) isReply(l line) bool { return l.Event == "" && l.ID == c.id }

func (c call) reply() line {
	d := c.driver
	d.t.Helper()
	d.await(d.t, "the reply to "+c.name, c.answered)
	return d.lines[slices.IndexFunc(d.lines, c.isReply)]
}

func (c call) ok() facts {
	c.driver.t.Helper()
	reply := c.reply()
	if reply.OK == nil {
		c.driver.t.Fatalf("%s failed: %+v", c.name, reply.Error)
	}
	return *reply.OK
}

// fails returns the metadata of the error, which must have that reason.
func (c call) fails(reason string) map[string]string {
	c.driver.t.Helper()
	reply := c.reply()
	if reply.Error == nil || reply.Error.Reason != reason {
		c.driver.t.Fatalf("%s should fail with %s, and gave %+v, %+v", c.name, reason, reply.OK, reply.Error)
	}
	return reply.Error.Metadata
}

// all returns the events of a name so far.
func (d *driver) all(event string) (found []facts) {
	d.t.Helper()
	for _, l := range d.read() {
		if l.Event == event {
			found = append(found, l.facts)
		}
	}
	return found
}

// next waits for the next event of a name.
func (d *driver) next(event string) facts {
	d.t.Helper()
	d.taken[event]++
	n := d.taken[event]
	d.await(d.t, fmt.Sprintf("event %d of the kind %s", n, event), func() bool { return len(d.all(event)) >= n })
	return d.all(event)[n-1]
}

// until passes over events of a name, up to one that is wanted.
func (d *driver) until(event string, wanted func(facts) bool) facts {
	d.t.Helper()
	for {
		if got := d.next(event); wanted(got) {
			return got
		}
	}
}

// reaches waits for progress to a state, and returns the ticket's id.
func (d *driver) reaches(state string) string {
	d.t.Helper()
	return d.until("progress", func(f facts) bool { return f.State == state }).TicketID
}

// saw checks how many events of a name have come.
func (d *driver) saw(event string, times int) {
	d.t.Helper()
	rig.Equal(d.t, "the number of "+event+" events", len(d.all(event)), times)
}

// close ends the driver's input. A client that leaves a thread, a timer or a socket behind keeps it from exiting.
func (d *driver) close() {
	d.t.Helper()
	_ = d.stdin.Close() // It is closed already if the driver has exited.
	rig.Await(d.t, "the driver to exit", func() bool { return !d.running() })
	rig.Equal(d.t, "the driver's exit status", d.cmd.ProcessState.ExitCode(), 0)
}
