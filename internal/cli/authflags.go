package cli

import (
	"context"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/platform/auth"
)

type authFlags struct {
	options auth.Options
}

func (f *authFlags) register(flags *pflag.FlagSet) {
	registerSecrets(flags, &f.options.BackendKeys, "backend-key", "keys that may do everything")
	registerSecrets(flags, &f.options.ServerKeys, "server-key", "keys that are good for every match, and that static servers' own keys are made from")
	registerSecrets(flags, &f.options.OperatorKeys, "operator-key", "keys that may read, and pause, drain, cancel, ban, void and start seasons")
	registerSecrets(flags, &f.options.ViewerKeys, "viewer-key", "keys that may only read")
	f.registerJWT(flags)
}

// open returns an authenticator, which is not enabled if no flag set anything up. The caller runs it.
func (f *authFlags) open(ctx context.Context, log logrus.FieldLogger) (*auth.Authenticator, error) {
	return auth.New(ctx, f.options, log)
}

func registerSecrets(flags *pflag.FlagSet, secrets *auth.Secrets, name, what string) {
	variable := "LINEUP_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	flags.Var((*secretList)(&secrets.Values), name, what+", comma-separated; "+variable+" keeps them out of the process list")
	flags.StringVar(&secrets.File, name+"-file", "", "`file` of "+what+", one a line")
}

// secretList is a flag that never shows its value.
type secretList []string

// Set never fails, because pflag would quote the value in its error. Package auth judges the secrets.
func (l *secretList) Set(value string) error {
	secrets := strings.FieldsFunc(strings.TrimSpace(value), func(r rune) bool { return r == ',' || r == '\n' || r == '\r' })
	if len(secrets) == 0 {
		// Most likely an unset shell variable. That must be refused, and not leave the service open.
		secrets = []string{""}
	}
	*l = append(*l, secrets...)
	return nil
}

func (*secretList) String() string { return "" }

func (*secretList) Type() string { return "secrets" }
