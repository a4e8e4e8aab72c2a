// Package apierror makes the errors that callers of the API see: a gRPC status with a machine-readable reason.
package apierror

import (
	"errors"
	"fmt"
	"maps"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Kind is one reason to refuse a call, and the status that goes with it.
type Kind struct {
	Code   codes.Code
	Reason string
}

// The kinds that more than one service uses.
var (
	InvalidField    = Kind{codes.InvalidArgument, "INVALID_FIELD"}
	UnknownPlaylist = Kind{codes.NotFound, "UNKNOWN_PLAYLIST"}
	Unavailable     = Kind{codes.Unavailable, "UNAVAILABLE"}
)

// Error is a refusal. gRPC sends it as a status with a google.rpc.ErrorInfo.
type Error struct {
	Kind
	Message  string
	Metadata map[string]string
}

// Errorf returns a refusal of this kind. Quote callers' text with %q.
func (k Kind) Errorf(format string, args ...any) *Error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}

// Field refuses a request because of one field, which the message and the metadata both name.
func Field(field, format string, args ...any) *Error {
	return InvalidField.Errorf("%s: %s", field, fmt.Sprintf(format, args...)).With("field", field)
}

// With returns the refusal with one more fact for programs to read.
func (e *Error) With(key, value string) *Error {
	metadata := map[string]string{key: value}
	maps.Copy(metadata, e.Metadata)
	return &Error{Kind: e.Kind, Message: e.Message, Metadata: metadata}
}

func (e *Error) Error() string { return e.Message }

// GRPCStatus lets gRPC send the refusal as it is.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(e.Code, e.Message)
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Domain: "lineup", Reason: e.Reason, Metadata: e.Metadata})
	if err != nil {
		return plain
	}
	return detailed
}

// From returns the refusal in err, made here or received over gRPC, or nil if there is none.
func From(err error) *Error {
	if local, ok := errors.AsType[*Error](err); ok {
		return local
	}
	received := status.Convert(err)
	for _, detail := range received.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return &Error{Kind{received.Code(), info.GetReason()}, received.Message(), info.GetMetadata()}
		}
	}
	return nil
}

// Matches reports whether err is a refusal of this kind.
func (k Kind) Matches(err error) bool {
	refused := From(err)
	return refused != nil && refused.Kind == k
}
