package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	"github.com/sirupsen/logrus/hooks/test"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/store/redistest"
)

func openWithStoreFlags(t *testing.T, register func(*storeFlags, *pflag.FlagSet), args ...string) ([]*logrus.Entry, error) {
	t.Helper()
	var chosen storeFlags
	flags := pflag.NewFlagSet("lineup", pflag.ContinueOnError)
	register(&chosen, flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	log, hook := test.NewNullLogger()
	opened, err := chosen.open(t.Context(), log)
	if err != nil {
		return nil, err
	}
	return hook.AllEntries(), opened.Close()
}

func TestStoreFlagsDefaultToAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := openWithStoreFlags(t, (*storeFlags).register); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join("lineup-data", "lineup.db")); err != nil {
		t.Error(err)
	}
}

func TestStoreFlagsOpenRedisAndWarn(t *testing.T) {
	redistest.RequireReal(t)
	server := redistest.Start(t)
	logged, err := openWithStoreFlags(t, (*storeFlags).registerRedisOnly, "--redis", server.URL, "--deployment", "eu-1")
	if err != nil || len(logged) != 1 || !strings.Contains(logged[0].Message, "appendonly") {
		t.Errorf("got %v and %v, want one warning about appendonly", logged, err)
	}
	if server.Client().Exists(t.Context(), "lineup:{eu-1}format").Val() != 1 {
		t.Error("the deployment's store was not made")
	}
}

func TestStoreFlagsRefuseBadValues(t *testing.T) {
	t.Chdir(t.TempDir())
	either, redisOnly := (*storeFlags).register, (*storeFlags).registerRedisOnly
	for _, c := range []struct {
		register   func(*storeFlags, *pflag.FlagSet)
		args, want string
	}{
		{redisOnly, "", "--redis (or LINEUP_REDIS) is required"},
		{redisOnly, "--data=here", "unknown flag"},
		{either, "--data=", "--data is empty"},
		{either, "--deployment=a{b}", "not a deployment name"},
		{either, "--redis-wait=1", "needs --redis"},
		{either, "--redis-wait=-1", "0 or more"},
		{either, "--redis=127.0.0.1", "must start with redis://"},
	} {
		if _, err := openWithStoreFlags(t, c.register, strings.Fields(c.args)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want an error with %q", c.args, err, c.want)
		}
	}
}
