package redisstore

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"github.com/sirupsen/logrus"
)

// clientLog is go-redis's logger. A process has only one, so it follows the store that was opened last.
type clientLog struct {
	target atomic.Pointer[logrus.Entry]
}

var installedClientLog = sync.OnceValue(func() *clientLog {
	log := &clientLog{}
	log.target.Store(logrus.NewEntry(logrus.StandardLogger()))
	redis.SetLogger(log)
	return log
})

func routeClientLog(log logrus.FieldLogger) {
	installedClientLog().target.Store(log.WithField("library", "go-redis"))
}

// Printf logs at debug level: go-redis gives no levels, and each failure that matters also reaches a caller.
func (l *clientLog) Printf(_ context.Context, format string, args ...any) {
	l.target.Load().Debugf(format, args...)
}
