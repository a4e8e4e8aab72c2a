package redistest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestFallsBackOnMiniredis(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv(requireVariable, "")
	server := Start(t)
	must(t, server.Client().Set(t.Context(), "k", "v", 0).Err())
	server.Restart()
	if got := server.Client().Get(t.Context(), "k").Val(); server.fake == nil || got != "v" {
		t.Errorf("got %q after a restart, with miniredis: %v", got, server.fake != nil)
	}
}

type fatalRecorder struct {
	testing.TB
	message chan string
}

func (r fatalRecorder) Fatalf(format string, args ...any) {
	r.message <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestRealRedisCanBeRequired(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv(requireVariable, "1")
	recorder := fatalRecorder{t, make(chan string, 1)}
	go func() {
		defer close(recorder.message)
		Start(recorder)
	}()
	if message := <-recorder.message; !strings.Contains(message, requireVariable) {
		t.Errorf("got the failure %q, want one that names the variable", message)
	}
}

func TestKillLosesWhatWasNotAppended(t *testing.T) {
	RequireReal(t)
	for want, server := range map[string]*Server{"": Start(t), "v": Start(t, AppendOnly())} {
		must(t, server.Client().Set(t.Context(), "k", "v", 0).Err())
		server.Restart()
		if got := server.Client().Get(t.Context(), "k").Val(); got != want {
			t.Errorf("got %q after a restart, want %q", got, want)
		}
	}
}
