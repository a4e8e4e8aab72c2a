package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// notPlayers are the names of the text fields that hold no player's id, in what an erasure must reach.
var notPlayers = strings.Fields(`
	allocator_type attributes connection id key latency lease map map_vetoes match_id match_on message mode name next_ticket_id other_regions
	fleet party_id paused_because payload payloads playlist reason region remaining role roles rule seats secret side subject ticket_id
	ticket_ids tier join_code join_token kicked trusted unassigned_copies unrated_because unrated_reason request_id`)

func TestEveryTextFieldIsKnownToNamePlayersOrNot(t *testing.T) {
	seen := map[protoreflect.FullName]bool{}
	var visit func(protoreflect.MessageDescriptor)
	visit = func(message protoreflect.MessageDescriptor) {
		if seen[message.FullName()] || message.ParentFile().Package() == "google.protobuf" {
			return
		}
		seen[message.FullName()] = true
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			if (field.Kind() == protoreflect.StringKind || field.IsMap()) && !namesPlayers(field) && !slices.Contains(notPlayers, string(field.Name())) {
				t.Errorf("%s is neither in namesPlayers nor in this test's list", field.FullName())
			}
			if field.Message() != nil && !field.IsMap() {
				visit(field.Message())
			}
		}
	}
	for _, root := range []proto.Message{&record.Match{}, &record.Party{}, &lineupv1.FeedEvent{}, &lineupv1.RateResultRequest{}} {
		visit(root.ProtoReflect().Descriptor())
	}
}

func TestAnonymisingChangesOnlyPlayersIDs(t *testing.T) {
	event := func(id string) *lineupv1.TicketEvent {
		return &lineupv1.TicketEvent{AtFault: []string{"bo", id}, HostId: id, Assignment: &lineupv1.Assignment{
			Region: "red", Side: "red", Teammates: []string{id}, JoinTokens: map[string]string{id: "red"}, Roles: map[string]string{id: "red", "bo": "red"},
		}}
	}
	got := event("red")
	if Anonymise(got, "m1", "red"); !proto.Equal(got, event(Alias("m1", "red"))) || Alias("m1", "red") == Alias("m2", "red") {
		t.Errorf("got %v", got)
	}
}
