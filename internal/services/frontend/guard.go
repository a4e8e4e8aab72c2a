package frontend

import (
	"context"
	"path"
	"runtime/debug"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/services/frontend/gateway"
)

// callTimeout ends a call that a dependency has left hanging.
const callTimeout = 15 * time.Second

var panicked = apierror.Kind{Code: codes.Internal, Reason: "INTERNAL"}

// identify adds matches' credentials to the keys and tokens that package auth knows.
func identify(ctx context.Context, known *auth.Authenticator, authorization string) (auth.Caller, error) {
	caller, err := known.Identify(ctx, authorization)
	credential, bearer := auth.Bearer(authorization)
	if err == nil || !bearer || !strings.HasPrefix(credential, lifecycle.CredentialPrefix) {
		return caller, err
	}
	id, whole := lifecycle.MatchOpenedBy(credential)
	if !whole {
		return auth.Caller{}, auth.InvalidCredential.Errorf("the match's credential is cut short or altered")
	}
	return auth.Caller{Role: auth.MatchServer, Scope: id, Name: "match:" + id}, nil
}

// admit finds out who calls, and whether they may.
func (f *Frontend) admit(ctx context.Context, method string) (auth.Caller, error) {
	if !f.options.Auth.Enabled() {
		return auth.Caller{Role: auth.Backend, Name: "anybody"}, nil
	}
	caller, err := identify(ctx, f.options.Auth, auth.AuthorizationOf(ctx))
	if err != nil {
		return auth.Caller{}, err
	}
	if err := f.quotas.spend(caller, method, f.options.Runner.Now()); err != nil {
		return auth.Caller{}, err
	}
	if caller.Rights()&(allowed[method]|auth.Backend) == 0 {
		if caller.Operator {
			return auth.Caller{}, forbidden.Errorf("an operator may not call %s", path.Base(method))
		}
		return auth.Caller{}, forbidden.Errorf("a %s may not call %s", caller.Role, path.Base(method))
	}
	return caller, nil
}

func (f *Frontend) guardCall(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (_ any, err error) {
	if rpc.IsBuiltIn(info.FullMethod) {
		return handle(ctx, request)
	}
	defer f.count(info.FullMethod, &err)
	defer f.survive(&err)
	caller, err := f.admit(ctx, info.FullMethod)
	if err != nil {
		return nil, err
	}
	if err := checkKnown(request.(proto.Message)); err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(context.WithValue(ctx, callerKey{}, caller), callTimeout)
	defer cancel()
	reply, err := handle(bounded, request)
	return reply, f.publish(ctx, info.FullMethod, err)
}

func (f *Frontend) guardStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	if rpc.IsBuiltIn(info.FullMethod) {
		return handle(service, stream)
	}
	defer f.count(info.FullMethod, &err)
	defer f.survive(&err)
	caller, err := f.admit(stream.Context(), info.FullMethod)
	if err != nil {
		return err
	}
	closeStream, err := f.quotas.openStream(caller)
	if err != nil {
		return err
	}
	defer closeStream()
	f.options.Metrics.OpenStreams.WithLabelValues().Inc()
	defer f.options.Metrics.OpenStreams.WithLabelValues().Dec()
	ctx, leave := f.sessions.join(stream.Context(), caller)
	defer leave()
	err = handle(service, &guardedStream{stream, context.WithValue(ctx, callerKey{}, caller)})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return f.publish(ctx, info.FullMethod, err)
}

// guardedStream knows its caller, and checks their request.
type guardedStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s *guardedStream) Context() context.Context { return s.ctx }

func (s *guardedStream) RecvMsg(request any) error {
	if err := s.ServerStream.RecvMsg(request); err != nil {
		return err
	}
	return checkKnown(request.(proto.Message))
}

func (f *Frontend) count(method string, err *error) {
	f.options.Metrics.Calls.WithLabelValues(path.Base(method), status.Code(*err).String()).Inc()
}

// survive turns a panic into an error. Over HTTP, nothing else would log it or answer the caller.
func (f *Frontend) survive(err *error) {
	if cause := recover(); cause != nil {
		f.options.Log.WithFields(logrus.Fields{"panic": cause, "stack": string(debug.Stack())}).Error("a call panicked")
		*err = panicked.Errorf("the call panicked; the server's log has the cause")
	}
}

// publish makes an error fit to leave the service. A dependency's own words go only to the log.
func (f *Frontend) publish(ctx context.Context, method string, err error) error {
	if err == nil {
		return nil
	}
	if refused := apierror.From(err); refused != nil {
		return &apierror.Error{Kind: refused.Kind, Message: gateway.Shorten(refused.Message), Metadata: refused.Metadata}
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	switch verdict := status.Convert(err); verdict.Code() {
	case codes.Unimplemented, codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.FailedPrecondition:
		// It comes from a studio's own rating authority.
		return status.Error(verdict.Code(), gateway.Shorten(verdict.Message()))
	}
	f.errlog.Failed("serve "+method, err)
	return apierror.Unavailable.Errorf("the service cannot do that just now; try again")
}
