package errlog

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/sirupsen/logrus/hooks/test"
	"google.golang.org/grpc/status"
)

func TestAFailureThatGoesOnIsLoggedNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, hook := test.NewNullLogger()
		l, down := NewLog(log), errors.New("down")
		for range 3 {
			l.Failed("read", down)
		}
		l.Failed("write", down)
		time.Sleep(reminder)
		l.Failed("read", down)

		var got []string
		for _, entry := range hook.AllEntries() {
			got = append(got, fmt.Sprint(entry.Message, " ", entry.Data["failures"]))
		}
		if diff := cmp.Diff([]string{"cannot read 1", "cannot write 1", "cannot read 3"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestStoppingIsNoTrouble(t *testing.T) {
	for _, err := range []error{context.Canceled, status.FromContextError(context.Canceled).Err()} {
		log, hook := test.NewNullLogger()
		if failed := NewLog(log).Failed("read", fmt.Errorf("reading: %w", err)); !failed || len(hook.AllEntries()) > 0 {
			t.Errorf("%v: failed is %v, with %d lines logged; want true and none", err, failed, len(hook.AllEntries()))
		}
	}
}
