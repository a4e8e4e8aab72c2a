package frontend

import (
	"cmp"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/services/frontend/gateway"
)

// checkKnown holds gRPC to the rule of JSON, so that a field such as a rating is refused and not silently dropped or stored.
func checkKnown(request proto.Message) error {
	path, unknown := findUnknown(request.ProtoReflect())
	if len(unknown) == 0 {
		return nil
	}
	number, _, _ := protowire.ConsumeTag(unknown)
	field := cmp.Or(strings.TrimPrefix(path, "."), "request")
	return apierror.Field(gateway.Shorten(field), "has field number %d, which this version does not know", number)
}

// findUnknown returns the unknown fields of one message within this one, and the way there. Every call pays for it,
// so it spells a path only on its way back from a find. Package protorange keeps one throughout, at several times the cost.
func findUnknown(message protoreflect.Message) (path string, unknown protoreflect.RawFields) {
	if unknown = message.GetUnknown(); len(unknown) > 0 {
		return "", unknown
	}
	for field, value := range message.Range {
		if path, unknown = findUnknownIn(field, value); len(unknown) > 0 {
			return "." + field.TextName() + path, unknown
		}
	}
	return "", nil
}

func findUnknownIn(field protoreflect.FieldDescriptor, value protoreflect.Value) (string, protoreflect.RawFields) {
	switch {
	case field.Message() == nil, field.IsMap() && field.MapValue().Message() == nil:
	case field.IsMap():
		for key, item := range value.Map().Range {
			if path, unknown := findUnknown(item.Message()); len(unknown) > 0 {
				return fmt.Sprintf("[%q]%s", key.String(), path), unknown
			}
		}
	case field.IsList():
		for i := range value.List().Len() {
			if path, unknown := findUnknown(value.List().Get(i).Message()); len(unknown) > 0 {
				return fmt.Sprintf("[%d]%s", i, path), unknown
			}
		}
	default:
		return findUnknown(value.Message())
	}
	return "", nil
}
