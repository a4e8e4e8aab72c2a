package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

var (
	errNoCredential  = errors.New("lineup client: cannot get a credential")
	errBadCredential = errors.New("lineup client: the credential has a character that is not printable ASCII")
)

// sign adds the credential to a call. gRPC's own per-call credentials would flatten CredentialFunc's error to text.
func (o Options) sign(ctx context.Context) (context.Context, error) {
	credential := o.Credential
	if o.CredentialFunc != nil {
		var err error
		if credential, err = o.CredentialFunc(ctx); err != nil {
			return nil, fmt.Errorf("%w: %w", errNoCredential, err)
		}
	}
	// One that was read from a file usually ends in a newline.
	switch credential = strings.Trim(credential, "\ufeff \t\r\n"); {
	case credential == "":
		return ctx, nil
	case strings.ContainsFunc(credential, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, errBadCredential
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+credential), nil
}

func (o Options) signCall(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx, err := o.sign(ctx)
	if err != nil {
		return err
	}
	return invoke(ctx, method, request, reply, conn, options...)
}

func (o Options) signStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, err := o.sign(ctx)
	if err != nil {
		return nil, err
	}
	return open(ctx, desc, conn, method, options...)
}
