package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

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
		// The JSON decoder's words name the field, after a prefix that means nothing to the caller.
		described.Reason = malformed.Reason
		described.Message = strings.TrimSpace(strings.TrimPrefix(described.Message, "proto:"))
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

func writeError(w http.ResponseWriter, err error) {
	described := describe(err)
	httpStatus, own := ownStatus[described.Reason]
	if !own {
		httpStatus = runtime.HTTPStatusFromCode(codes.Code(described.Code))
	}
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

func writeRoutingError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int) {
	if httpStatus == http.StatusMethodNotAllowed {
		writeError(w, wrongMethod.Errorf("%q does not take %s", r.URL.Path, r.Method))
		return
	}
	writeError(w, unknownRoute.Errorf("there is no route %q", r.URL.Path))
}
