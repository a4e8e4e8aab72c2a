package director

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// maxPushedBytes is under the 1 MiB that many proxies take by default. Only a call of one event may be larger.
const maxPushedBytes = 1_000_000

// feedJSON writes an event as the feed does over HTTP.
var feedJSON = protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}

// pushCall is one request to a studio's URL.
type pushCall struct {
	name   string
	body   []byte
	events int
	// through is where the cursor is once the call has been delivered.
	through uint64
}

// newPushCall takes as many of the events after a cursor as fit, less those of other kinds. It changes them.
func newPushCall(cursor *record.Push, events []*lineupv1.FeedEvent, kinds []playlist.EventKind) (pushCall, error) {
	call := pushCall{through: cursor.Through, body: fmt.Appendf(nil, `{"type":"events","missed":%d,"events":[`, cursor.Missed)}
	var text []byte
	for _, event := range events {
		if slices.Contains(kinds, kindOf(event)) {
			lifecycle.AddMessages(event)
			clear(event.GetTicket().GetAssignment().GetJoinTokens())
			var err error
			if text, err = feedJSON.MarshalAppend(text[:0], event); err != nil {
				return pushCall{}, fmt.Errorf("event %d: %w", event.Number, err)
			}
			if call.events > 0 {
				if len(call.body)+len(text) > maxPushedBytes {
					break
				}
				call.body = append(call.body, ',')
			}
			call.body = append(call.body, text...)
			call.events++
		}
		call.through = event.Number
	}
	call.name, call.body = fmt.Sprintf("events_%d_%d", cursor.Through, call.through), append(call.body, "]}"...)
	return call, nil
}

func kindOf(event *lineupv1.FeedEvent) playlist.EventKind {
	message := event.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().ByName("event")); field != nil {
		return playlist.EventKind(field.Name())
	}
	return ""
}
