package lineupv1_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "github.com/lineup-mm/lineup/api/lineup/v1"
)

type swagger struct {
	Paths       map[string]map[string]operation
	Definitions map[string]struct{ Properties map[string]json.RawMessage }
	Security    []map[string][]string
}

type operation struct {
	OperationID string
	Produces    []string
	Responses   map[string]struct {
		Schema struct {
			Ref string `json:"$ref"`
		}
	}
}

const definitions = "#/definitions/"

func readSwagger(t *testing.T) (doc swagger, text string) {
	t.Helper()
	data, err := os.ReadFile("lineup.swagger.json")
	if err == nil {
		err = json.Unmarshal(data, &doc)
	}
	if err != nil {
		t.Fatal(err)
	}
	return doc, string(data)
}

func everyRPC() (methods []protoreflect.MethodDescriptor) {
	protoregistry.GlobalFiles.RangeFilesByPackage("lineup.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			service := file.Services().Get(s)
			for m := range service.Methods().Len() {
				methods = append(methods, service.Methods().Get(m))
			}
		}
		return true
	})
	return methods
}

func TestOpenAPIDescribesEveryRPC(t *testing.T) {
	doc, _ := readSwagger(t)
	operations := map[string]operation{}
	for _, verbs := range doc.Paths {
		for _, op := range verbs {
			operations[op.OperationID] = op
		}
	}
	// Only the frontend makes these two calls, to the rating service.
	methods := slices.DeleteFunc(everyRPC(), func(m protoreflect.MethodDescriptor) bool { return m.Name() == "SetBan" || m.Name() == "RefundLosses" })
	if len(methods) == 0 || len(methods) != len(operations) {
		t.Errorf("%d RPCs have %d operations", len(methods), len(operations))
	}
	for _, method := range methods {
		op, routed := operations[string(method.Name())]
		switch {
		case !routed:
			t.Errorf("%s has no route: add it to routes.yaml and run make generate", method.FullName())
		case method.IsStreamingServer() != slices.Contains(op.Produces, "text/event-stream"):
			t.Errorf("%s produces %q: openapi.yaml must list each streaming call, and no other", method.FullName(), op.Produces)
		case op.Responses["200"].Schema.Ref != definitions+string(method.Output().Name()):
			t.Errorf("%s replies with %q, want %s", method.FullName(), op.Responses["200"].Schema.Ref, method.Output().Name())
		case op.Responses["default"].Schema.Ref != definitions+"Error":
			t.Errorf("%s fails with %q, want Error", method.FullName(), op.Responses["default"].Schema.Ref)
		}
	}
}

func TestOpenAPIIsWhole(t *testing.T) {
	doc, text := readSwagger(t)
	if len(doc.Security) != 1 || doc.Security[0]["bearer"] == nil {
		t.Errorf("security is %v, want bearer", doc.Security)
	}
	for _, ref := range regexp.MustCompile(`"\$ref": "(?:`+definitions+`)?([^"]*)"`).FindAllStringSubmatch(text, -1) {
		if _, defined := doc.Definitions[ref[1]]; !defined {
			t.Errorf("%s is not defined", ref[0])
		}
	}
	snakeCase := regexp.MustCompile(`^[a-z0-9_]+$`)
	for name, definition := range doc.Definitions {
		for property := range definition.Properties {
			if !snakeCase.MatchString(property) {
				t.Errorf("%s.%s is not snake_case", name, property)
			}
		}
	}
}
