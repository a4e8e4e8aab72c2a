package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// services are those that a game's client or server calls. The rest are for a studio's backend.
var services = []protoreflect.FileDescriptor{
	lineupv1.File_lineup_v1_matchmaking_proto, lineupv1.File_lineup_v1_party_proto, lineupv1.File_lineup_v1_server_proto,
	lineupv1.File_lineup_v1_rating_proto, lineupv1.File_lineup_v1_archive_proto,
}

// notForGames are the calls and fields of those services that only a backend, an operator or Lineup itself uses.
var notForGames = strings.Fields(`LiftCooldown VoidResult SetBan RefundLosses StartSeason CancelSeason SetRating ErasePlayer ListActs facts`)

// api is the part of lineup.v1 that the clients have. Types come from the protos, and routes and words from the OpenAPI file.
type api struct {
	calls []call
	// messages has each after those that it contains.
	messages []protoreflect.MessageDescriptor
	enums    []protoreflect.EnumDescriptor
	words    map[string]schema
}

// call is one route. A field of its request that the path does not name is in the body of a POST or a PUT, or else in the query.
type call struct {
	protoreflect.MethodDescriptor
	verb, path, summary string
}

// schema is the OpenAPI file's words on a type or a field. It puts a comment in either of two places.
type schema struct {
	Title, Description string
	Properties         map[string]schema
}

func load(openAPIFile string) (*api, error) {
	var file struct {
		Paths       map[string]map[string]struct{ OperationID, Summary string }
		Definitions map[string]schema
	}
	text, err := os.ReadFile(openAPIFile)
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		return nil, err
	}
	routes := map[string]call{}
	for path, verbs := range file.Paths {
		for verb, operation := range verbs {
			routes[operation.OperationID] = call{verb: strings.ToUpper(verb), path: path, summary: operation.Summary}
		}
	}
	a := &api{words: file.Definitions}
	a.add((&lineupv1.Error{}).ProtoReflect().Descriptor())
	for _, file := range services {
		for _, method := range all(file.Services().Get(0).Methods()) {
			c, routed := routes[string(method.Name())]
			if slices.Contains(notForGames, string(method.Name())) {
				continue
			} else if !routed {
				return nil, fmt.Errorf("%s has no route", method.FullName())
			}
			c.MethodDescriptor = method
			a.calls = append(a.calls, c)
			a.add(method.Input())
			a.add(method.Output())
		}
	}
	return a, nil
}

func (a *api) add(message protoreflect.MessageDescriptor) {
	if message.ParentFile().Package() == "google.protobuf" || slices.Contains(a.messages, message) {
		return
	}
	for _, field := range fields(message) {
		if field.IsMap() {
			field = field.MapValue()
		}
		if field.Message() != nil {
			a.add(field.Message())
		} else if field.Enum() != nil && !slices.Contains(a.enums, field.Enum()) {
			a.enums = append(a.enums, field.Enum())
		}
	}
	a.messages = append(a.messages, message)
}

func fields(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	return slices.DeleteFunc(all(message.Fields()), func(field protoreflect.FieldDescriptor) bool {
		return slices.Contains(notForGames, string(field.Name()))
	})
}

// all turns one of protoreflect's lists into a slice.
func all[T protoreflect.Descriptor](list interface {
	Len() int
	Get(int) T
},
) []T {
	items := make([]T, list.Len())
	for i := range items {
		items[i] = list.Get(i)
	}
	return items
}

// name is a type's within lineup.v1, such as Ticket.State.
func name(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName()), "lineup.v1.")
}

// comment returns the lines of a message's or a field's comment, if the OpenAPI file has it.
func (a *api) comment(d protoreflect.Descriptor) []string {
	words := a.words[name(d)]
	if field, ok := d.(protoreflect.FieldDescriptor); ok {
		words = a.words[name(field.Parent())].Properties[field.TextName()]
	}
	return strings.FieldsFunc(cmp.Or(words.Description, words.Title), func(r rune) bool { return r == '\n' })
}
