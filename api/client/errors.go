package client

import "github.com/lineup-mm/lineup/internal/platform/apierror"

// Reason returns why Lineup refused a call, such as "COOLDOWN". It is empty for nil, and for an error that is
// no refusal, such as a lost connection. status.Code gives the gRPC code of either.
func Reason(err error) string {
	if refused := apierror.From(err); refused != nil {
		return refused.Reason
	}
	return ""
}

// Metadata returns the facts that came with a refusal, such as "until" or "ticket_id". It is nil if there are none.
func Metadata(err error) map[string]string {
	if refused := apierror.From(err); refused != nil {
		return refused.Metadata
	}
	return nil
}
