package redisstore

import (
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
)

func TestTheClockFollowsRedisAndNeverGoesBack(t *testing.T) {
	const trip = 10 * time.Millisecond
	for _, skew := range []time.Duration{-30 * time.Second, 0, 30 * time.Second} {
		machine := clockwork.NewFakeClock()
		c := &clock{Clock: machine}
		var last time.Time
		// ask returns how far the clock is from Redis's after one reading, and then lets a second go by.
		ask := func(trip time.Duration) time.Duration {
			asked := machine.Now()
			machine.Advance(trip / 2)
			answer := machine.Now().Add(skew)
			machine.Advance(trip / 2)
			c.correct(asked, answer)
			off := c.Now().Sub(machine.Now().Add(skew))
			for range 10 {
				if !c.Now().After(last) {
					t.Fatalf("the clock went from %v to %v", last, c.Now())
				}
				last = c.Now()
				machine.Advance(100 * time.Millisecond)
			}
			return off
		}
		expect := func(when string, off time.Duration) {
			t.Helper()
			if off.Abs() > trip {
				t.Errorf("%s, with Redis %v ahead, the clock is off by %v", when, skew, off)
			}
		}
		expect("at first", ask(trip))
		expect("after a slow answer", ask(4*time.Second))
		skew += time.Minute
		expect("after a step forwards", ask(trip))
		skew -= 10 * time.Second
		for range 20 {
			ask(trip)
		}
		expect("twice as long after a step back", ask(trip))
	}
}
