package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// requestKey holds the *http.Request in the context that the router passes on.
type requestKey struct{}

// checkQuery refuses the parameters that the router would ignore or cannot read. A misspelt ?after would repeat every event.
func checkQuery(r *http.Request, request proto.Message) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return malformed.Errorf("the query cannot be read: it must be name=value pairs joined by &, with %%25 for a percent sign and %%3B for a semicolon")
	}
	message := request.ProtoReflect()
	given := map[protoreflect.FieldDescriptor]bool{}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		field := fieldNamed(message.Descriptor(), name)
		switch {
		case hasBody(r):
			return malformed.Errorf("a %s takes its fields in the body, and not %q in the query", r.Method, name).With("field", Shorten(name))
		case field == nil:
			return malformed.Errorf("unknown query parameter %q", name).With("field", Shorten(name))
		case given[field], len(query[name]) > 1 && !field.IsList():
			return malformedField(field.TextName(), givenTwice)
		case slices.ContainsFunc(query[name], func(value string) bool { return !parses(field, value) }):
			return malformedField(field.TextName(), mustBe(field))
		}
		given[field] = true
	}
	if last, after := r.Header.Get("Last-Event-ID"), fieldNamed(message.Descriptor(), "after"); last != "" && after != nil && !parses(after, last) {
		return malformedField("after", mustBe(after)+", and so must the Last-Event-ID header that stands for it")
	}
	return nil
}

// parses reports whether the router can read some text of a path or a query as a field.
func parses(field protoreflect.FieldDescriptor, value string) bool {
	return runtime.PopulateFieldFromPath(dynamicpb.NewMessage(field.ContainingMessage()), field.TextName(), value) == nil
}

const givenTwice = "must be given only once"

func hasBody(r *http.Request) bool { return r.Method == http.MethodPost || r.Method == http.MethodPut }

func fieldNamed(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	return cmp.Or(message.Fields().ByTextName(name), message.Fields().ByJSONName(name))
}

// keptBody remembers what the router has read of a body and of the path, so that a fault can be found in them afterwards.
type keptBody struct {
	io.ReadCloser
	read []byte
	path map[string]string
}

func (b *keptBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.read = append(b.read, into[:n]...)
	return n, err
}

func keepBody(next runtime.HandlerFunc) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		r.Body = &keptBody{ReadCloser: r.Body, path: path}
		next(w, r, path)
	}
}

// findFault returns what the router could not read of a request to a gRPC method, or nil if it could read all of it.
func findFault(r *http.Request, method string) error {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(strings.ReplaceAll(method[1:], "/", ".")))
	if err != nil {
		return err
	}
	request := found.(protoreflect.MethodDescriptor).Input()
	if body, kept := r.Body.(*keptBody); kept {
		for name, value := range body.path {
			if field := fieldNamed(request, name); !parses(field, value) {
				return malformedField(name, mustBe(field))
			}
		}
		if hasBody(r) && len(body.read) > 0 && !decodes(request, string(body.read)) {
			return objectFault(request, "", string(body.read))
		}
	}
	return checkQuery(r, dynamicpb.NewMessage(request))
}

// decodes leaves it to the router's own decoder to say what is right, so the search for a fault cannot disagree with it.
func decodes(message protoreflect.MessageDescriptor, text string) bool {
	return protojson.Unmarshal([]byte(text), dynamicpb.NewMessage(message)) == nil
}

// objectFault finds the fault in JSON that does not decode as the message.
func objectFault(message protoreflect.MessageDescriptor, path, text string) error {
	members, isObject := split(text, '{')
	if !isObject {
		return malformedField(path, mustBeObject)
	}
	given := map[protoreflect.FieldDescriptor]bool{}
	for _, m := range members {
		field := fieldNamed(message, m.key)
		if field == nil {
			return malformedField(within(path, m.key), "unknown field")
		}
		if given[field] {
			return malformedField(within(path, field.TextName()), givenTwice)
		}
		given[field] = true
		if !decodesField(field, m.value) {
			return fieldFault(field, within(path, field.TextName()), m.value)
		}
	}
	return malformedField(path, "has fields of which only one may be given")
}

func within(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func decodesField(field protoreflect.FieldDescriptor, value string) bool {
	return decodes(field.ContainingMessage(), `{"`+field.TextName()+`":`+value+`}`)
}

// fieldFault finds the fault in a value that does not decode as the field.
func fieldFault(field protoreflect.FieldDescriptor, path, value string) error {
	switch {
	case field.IsList():
		items, isList := split(value, '[')
		if !isList {
			return malformedField(path, "must be a list")
		}
		bad := firstBad(field, "[%s]", items)
		path, value = fmt.Sprintf("%s[%d]", path, bad), items[bad].value
	case field.IsMap():
		entries, isObject := split(value, '{')
		if !isObject {
			return malformedField(path, mustBeObject)
		}
		bad := entries[firstBad(field, "{%s}", entries)]
		if decodesField(field, "{"+bad.text+"}") || !utf8.ValidString(strings.TrimSuffix(bad.text, bad.value)) {
			return malformedField(path, "must have keys of UTF-8, and each only once")
		}
		field, path, value = field.MapValue(), within(path, bad.key), bad.value
	}
	if field.Message() != nil && mustBe(field) == mustBeObject {
		return objectFault(field.Message(), path, value)
	}
	return malformedField(path, mustBe(field))
}

// firstBad halves a list or a map until one part is left, so that a long one costs about as much as decoding it once.
func firstBad(field protoreflect.FieldDescriptor, brackets string, parts []part) int {
	from, to := 0, len(parts)
	for to-from > 1 {
		middle := (from + to) / 2
		var texts []string
		for _, p := range parts[from:middle] {
			texts = append(texts, p.text)
		}
		if decodesField(field, fmt.Sprintf(brackets, strings.Join(texts, ","))) {
			from = middle
		} else {
			to = middle
		}
	}
	return from
}

// part is a member of an object or an item of a list. Its text is the whole of it, as it was sent.
type part struct{ key, value, text string }

// split returns the parts of valid JSON in their order, unless it does not begin with that bracket.
func split(text string, bracket json.Delim) (parts []part, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if first, _ := decoder.Token(); first != bracket {
		return nil, false
	}
	for decoder.More() {
		start, key := decoder.InputOffset(), ""
		if bracket == '{' {
			token, _ := decoder.Token() // A fault shows in the value after it.
			key, _ = token.(string)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil, false
		}
		parts = append(parts, part{key, string(value), strings.TrimLeft(text[start:decoder.InputOffset()], ", \t\r\n")})
	}
	return parts, true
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
