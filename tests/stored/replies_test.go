package stored

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
)

// replies is what the API said of a store at the moment when it was saved.
type replies struct {
	Now   time.Time `json:"now"`
	Calls []call    `json:"calls"`
}

type call struct {
	Method  string          `json:"method"`
	Request json.RawMessage `json:"request"`
	Reply   json.RawMessage `json:"reply"`
}

func read(method string, request proto.Message) call {
	return call{Method: "lineup.v1." + method, Request: must(protojson.Marshal(request))}
}

func (s *site) ask(c call) json.RawMessage {
	s.t.Helper()
	method := must(protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(c.Method))).(protoreflect.MethodDescriptor)
	request, reply := dynamicpb.NewMessage(method.Input()), dynamicpb.NewMessage(method.Output())
	check(s.t, protojson.Unmarshal(c.Request, request))
	if err := s.conn.Invoke(s.t.Context(), fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()), request, reply); err != nil {
		s.t.Fatalf("%s %s: %v", c.Method, c.Request, err)
	}
	return must(protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(reply))
}

// saysTheSame lets a reply have fields that the saved one lacks, since the API may have grown.
func (s *site) saysTheSame(c call) {
	s.t.Helper()
	var want, got map[string]any
	check(s.t, json.Unmarshal(c.Reply, &want))
	check(s.t, json.Unmarshal(s.ask(c), &got))
	dropNewFields(got, want)
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		s.t.Errorf("%s %s (-saved +now):\n%s", c.Method, c.Request, diff)
	}
}

func dropNewFields(got, want any) {
	switch got := got.(type) {
	case map[string]any:
		want, _ := want.(map[string]any)
		for name, value := range got {
			if saved, known := want[name]; known {
				dropNewFields(value, saved)
			} else {
				delete(got, name)
			}
		}
	case []any:
		want, _ := want.([]any)
		for i := range min(len(got), len(want)) {
			dropNewFields(got[i], want[i])
		}
	}
}
