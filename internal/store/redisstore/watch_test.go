package redisstore

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/lineup-mm/lineup/internal/store/internal/wake"
)

func TestNudgeKeepsWakingEverybody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub wake.Hub
		signal, stop := hub.Watch(wake.TopicOf("p", "k"))
		defer stop()
		start := time.Now()
		go nudge(t.Context(), &hub)
		<-signal
		<-signal
		if got := time.Since(start); got != time.Minute {
			t.Errorf("two signals took %v, want a minute", got)
		}
	})
}
