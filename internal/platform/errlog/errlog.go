// Package errlog logs the failures of work that is retried, without flooding the log during an outage.
package errlog

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// reminder is how often a failure that goes on is logged again.
const reminder = 30 * time.Second

// Log remembers which activities have failed lately. It is safe for concurrent use.
type Log struct {
	log logrus.FieldLogger

	mu      sync.Mutex
	failing map[string]*streak
}

type streak struct {
	loggedAt time.Time
	unlogged int
}

// NewLog returns a Log that writes to log.
func NewLog(log logrus.FieldLogger) *Log {
	return &Log{log: log, failing: map[string]*streak{}}
}

// Failed reports whether err is not nil. It logs an activity's first failure, and then one now and then with a count.
// Activities must come from a bounded set. Cancellation is no errlog: it only means that the service is stopping.
func (l *Log) Failed(activity string, err error) bool {
	if err == nil || errors.Is(err, context.Canceled) || status.Code(err) == codes.Canceled {
		return err != nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.failing[activity]
	if s == nil {
		s = &streak{}
		l.failing[activity] = s
	}
	s.unlogged++
	if time.Since(s.loggedAt) >= reminder {
		l.log.WithError(err).WithField("failures", s.unlogged).Warn("cannot " + activity)
		s.loggedAt, s.unlogged = time.Now(), 0
	}
	return true
}
