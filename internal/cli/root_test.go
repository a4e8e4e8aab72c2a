package cli

import (
	"strings"
	"testing"
)

// runLineup runs a whole command line in this process.
func runLineup(t *testing.T, stdin string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, errOut strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errOut)
	err = root.ExecuteContext(t.Context())
	return out.String(), errOut.String(), err
}

// runLine splits its arguments at spaces, and has no input.
func runLine(t *testing.T, args string) (stdout, stderr string, err error) {
	t.Helper()
	return runLineup(t, "", strings.Fields(args)...)
}
