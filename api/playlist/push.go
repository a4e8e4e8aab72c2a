package playlist

import (
	"slices"
	"time"
)

// Push says where the feed's events are sent.
type Push struct {
	Webhook
	// Kinds are those that are sent.
	Kinds []EventKind
	// AnswerTimeout is how long one call may take.
	AnswerTimeout time.Duration
	// MaxBacklog is how many events the feed keeps for the push, however old they are.
	MaxBacklog int
}

// EventKind names the field of a lineup.v1.FeedEvent that is set: ticket, match, result or correction.
type EventKind string

var eventKinds = []EventKind{"ticket", "match", "result", "correction"}

func (p *Push) codec() codec {
	*p = Push{Kinds: slices.Clone(eventKinds), AnswerTimeout: 10 * time.Second, MaxBacklog: 1_000_000}
	return block(append(p.fields(), []field{
		{"tls", p.TLS.codec()},
		{"kinds", list(&p.Kinds, len(eventKinds), func(kind *EventKind) codec { return choice(kind, eventKinds...) }).distinct("")},
		{"answer_timeout", positiveDuration(&p.AnswerTimeout)},
		{"max_backlog", integer(&p.MaxBacklog, 0, maxNumber)},
	}...)).then(func(v value) {
		p.check(v, "a push")
		if kinds := v.get("kinds"); kinds.sound() && len(p.Kinds) == 0 {
			kinds.faultf("is empty; name some kinds, or leave it out for all of them")
		}
	})
}
