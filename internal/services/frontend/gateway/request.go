package gateway

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// requestKey holds the *http.Request in the context that the router passes on.
type requestKey struct{}

// checkQuery refuses the parameters that the router would ignore. A misspelt ?after would repeat every event.
func checkQuery(r *http.Request, request proto.Message) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return malformed.Errorf("the query cannot be read: %v", err)
	}
	fields := request.ProtoReflect().Descriptor().Fields()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch {
		case r.Method == http.MethodPost || r.Method == http.MethodPut:
			return malformed.Errorf("a %s takes its fields in the body, and not %q in the query", r.Method, name)
		case fields.ByTextName(name) == nil && fields.ByJSONName(name) == nil:
			return malformed.Errorf("unknown query parameter %q", name)
		}
	}
	return nil
}

// transfer copies a request, unless the path or the query has put text in it that gRPC would not carry.
func transfer(to, from proto.Message) error {
	for field, value := range from.ProtoReflect().Range {
		if field.Kind() == protoreflect.StringKind && !isText(field, value) {
			return apierror.Field(field.TextName(), "is not UTF-8")
		}
	}
	proto.Merge(to, from)
	return nil
}

func isText(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
	if !field.IsList() {
		return utf8.ValidString(value.String())
	}
	for i := range value.List().Len() {
		if !utf8.ValidString(value.List().Get(i).String()) {
			return false
		}
	}
	return true
}
