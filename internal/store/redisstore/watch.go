package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/redis/go-redis/v9"

	"github.com/lineup-mm/lineup/internal/store/internal/wake"
)

const (
	// quietLimit is how long a subscription may be silent before it is probed, and then before it is given up.
	quietLimit       = 2 * time.Second
	subscribeTimeout = 5 * time.Second
	// nudgeInterval bounds how late a watcher can be on a Cluster.
	nudgeInterval = 30 * time.Second
	topicSize     = 8
)

func (p *partition) Watch(topic string) (<-chan struct{}, func()) {
	return p.store.hub.Watch(wake.TopicOf(p.name, topic))
}

// subscribe returns once Redis has confirmed the subscription.
func (s *Store) subscribe(ctx context.Context) (*redis.PubSub, error) {
	subscription := s.client.Subscribe(ctx, s.channel)
	if _, err := subscription.ReceiveTimeout(ctx, subscribeTimeout); err != nil {
		_ = subscription.Close()
		return nil, err
	}
	return subscription, nil
}

// listen keeps one subscription alive until the context ends.
func (s *Store) listen(ctx context.Context, subscription *redis.PubSub) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 20*time.Millisecond, time.Second
	for {
		err := s.relay(ctx, subscription)
		if ctx.Err() != nil {
			return
		}
		s.log.WithError(err).Warn("Lost the subscription to Redis; watchers wait until it is back")
		for pause.Reset(); err != nil; subscription, err = s.subscribe(ctx) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause.NextBackOff()):
			}
		}
		s.log.Info("Subscribed to Redis again")
		s.hub.WakeAll()
	}
}

// relay passes messages on until the subscription fails, and then closes it. It does not use go-redis's
// own channel, whose health check never waits for the pong and so misses a server that has gone silent.
func (s *Store) relay(ctx context.Context, subscription *redis.PubSub) error {
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for probed := false; ; {
		received, err := subscription.ReceiveTimeout(ctx, quietLimit)
		if probed = !probed && errors.Is(err, os.ErrDeadlineExceeded); probed {
			err = s.probe(ctx)
		}
		if err != nil {
			return err
		}
		switch message := received.(type) {
		case *redis.Message:
			for topics := []byte(message.Payload); len(topics) >= topicSize; topics = topics[topicSize:] {
				s.hub.Wake(wake.Topic(binary.BigEndian.Uint64(topics)))
			}
		case *redis.Subscription:
			// go-redis reconnected by itself.
			s.hub.WakeAll()
		}
	}
}

// probe sends an empty message the way that commits go. A ping would not do: a master that has been replaced answers it.
func (s *Store) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, quietLimit)
	defer cancel()
	return s.client.Publish(ctx, s.channel, "").Err()
}

// nudge wakes everybody now and then. A Cluster drops messages when a link between its nodes breaks, and tells no subscriber.
func nudge(ctx context.Context, hub *wake.Hub) {
	for ticks := time.Tick(nudgeInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			hub.WakeAll()
		}
	}
}
