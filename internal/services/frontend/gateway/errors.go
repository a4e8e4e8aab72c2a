package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

var (
	unknownRoute = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_ROUTE"}
	wrongMethod  = apierror.Kind{Code: codes.Unimplemented, Reason: "WRONG_METHOD"}
)

// ownStatus has the reasons for which HTTP has a better status than their gRPC code gives.
var ownStatus = map[string]int{
	tooLarge.Reason:    http.StatusRequestEntityTooLarge,
	wrongMethod.Reason: http.StatusMethodNotAllowed,
}

func describe(err error) *lineupv1.Error {
	if routed, ok := errors.AsType[*runtime.HTTPStatusError](err); ok {
		err = malformed.Errorf("%v", routed.Err)
	}
	if refused := apierror.From(err); refused != nil {
		return &lineupv1.Error{Code: int32(refused.Code), Reason: refused.Reason, Message: Shorten(refused.Message), Metadata: refused.Metadata}
	}
	plain := status.Convert(err)
	described := &lineupv1.Error{Code: int32(plain.Code()), Reason: code.Code(plain.Code()).String(), Message: Shorten(plain.Message())}
	if plain.Code() == codes.InvalidArgument {
		described.Reason = malformed.Reason
	}
	return described
}

// maxMessageLength has room for any refusal of ids that are within their limit.
const maxMessageLength = 1024

// Shorten makes a message safe to send whatever it quotes. It keeps both ends, which name the field and the fault.
func Shorten(text string) string {
	if len(text) > maxMessageLength {
		text = text[:maxMessageLength/4] + "…" + text[len(text)-maxMessageLength/4:]
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func statusOf(described *lineupv1.Error) int {
	return cmp.Or(ownStatus[described.Reason], runtime.HTTPStatusFromCode(codes.Code(described.Code)))
}

func writeError(w http.ResponseWriter, err error) {
	described := describe(err)
	httpStatus := statusOf(described)
	if httpStatus == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if seconds := described.Metadata["retry_after"]; seconds != "" {
		w.Header().Set("Retry-After", seconds)
	}
	body, _ := toJSON.Marshal(described) // An Error always has a JSON form.
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(httpStatus)
	_, _ = w.Write(body) // There is nobody left to tell.
}

// writeCallError puts the router's refusal of a query or a body, which is only a decoder's text, into Lineup's words.
func writeCallError(ctx context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
	if method, routed := runtime.RPCMethod(ctx); routed && status.Code(err) == codes.InvalidArgument && apierror.From(err) == nil {
		err = cmp.Or(findFault(r, method), err)
	}
	writeError(w, err)
}

// malformedField names a field whose value cannot be read. No name stands for the whole body.
func malformedField(field, fault string) error {
	if field == "" {
		return malformed.Errorf("the body %s", fault)
	}
	return malformed.Errorf("%s: %s", field, fault).With("field", Shorten(field))
}

// mustBe says what one value of a field is like: for a list or a map, one of those in it.
func mustBe(field protoreflect.FieldDescriptor) string {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return "must be true or false"
	case protoreflect.StringKind:
		return "must be a string of UTF-8"
	case protoreflect.BytesKind:
		return "must be a string of base64"
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return "must be a number"
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return fmt.Sprintf("must be a whole number, at most %d in size", math.MaxInt32)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return fmt.Sprintf("must be a whole number, at most %d in size", int64(math.MaxInt64))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return fmt.Sprintf("must be a whole number from 0 to %d", uint32(math.MaxUint32))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return fmt.Sprintf("must be a whole number from 0 to %d", uint64(math.MaxUint64))
	case protoreflect.EnumKind:
		var names []string
		for i := range field.Enum().Values().Len() {
			if name := string(field.Enum().Values().Get(i).Name()); !strings.HasSuffix(name, "UNSPECIFIED") {
				names = append(names, name)
			}
		}
		return "must be one of " + strings.Join(names, ", ")
	default:
		return cmp.Or(wellKnown[field.Message().FullName()], mustBeObject)
	}
}

const mustBeObject = "must be a JSON object"

// wellKnown has the messages that JSON does not write as an object of their fields.
var wellKnown = map[protoreflect.FullName]string{
	"google.protobuf.Duration":  `must be a duration in seconds, such as "90s"`,
	"google.protobuf.Timestamp": `must be a time with its zone, such as "2026-03-01T18:00:00Z"`,
	"google.protobuf.Value":     "must be a JSON value with its text in UTF-8, its numbers in range and no key twice",
}

func writeRoutingError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int) {
	if httpStatus == http.StatusMethodNotAllowed {
		writeError(w, wrongMethod.Errorf("%q does not take %s", r.URL.Path, r.Method))
		return
	}
	writeError(w, unknownRoute.Errorf("there is no route %q", r.URL.Path))
}
