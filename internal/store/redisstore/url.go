package redisstore

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/sirupsen/logrus"
)

// resp2 spares go-redis a look for push messages before each command. The store needs nothing of RESP3.
const resp2 = 2

// slotMapAge is how old a Cluster client's map of slots may get. go-redis reloads it on a redirection or a failed dial,
// but not when a call runs out of time, so by default it would call a master that has gone silent for a minute.
const slotMapAge = 2 * time.Second

// server is a parsed URL.
type server struct {
	// address is the only part of the URL that may be shown.
	address   string
	db        int
	newClient func() redis.UniversalClient
	// lacksCertificate reports whether it has asked for one that the URL does not give.
	lacksCertificate func() bool
}

var (
	errScheme = errors.New("must start with redis://, redis+sentinel:// or redis+cluster:// (rediss for TLS)")
	errSyntax = errors.New("is malformed; write it as redis://USER:PASSWORD@HOST:PORT/DB, " +
		"and percent-encode any of @ / ? # & ; % or space in a password")
	errReplicaReads = errors.New("asks to read from replicas, which can be out of date; remove that option")

	parsers = map[string]func(string, *tls.Config) (server, error){"": parseSingle, "sentinel": parseSentinel, "cluster": parseCluster}
)

// parseURL returns errors that go on from "the Redis URL", and that quote nothing which could be part of a password.
func parseURL(raw string, log logrus.FieldLogger) (server, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(raw), "://")
	transport, kind, _ := strings.Cut(strings.ToLower(scheme), "+")
	parse := parsers[kind]
	if parse == nil || transport != "redis" && transport != "rediss" {
		return server{}, errScheme
	}
	parsed, err := url.Parse(transport + "://" + rest)
	// An @ after the host, or any #, shows a password that was cut in two.
	if err != nil || parsed.Hostname() == "" || strings.Contains(rest, "#") || strings.Contains(parsed.Path+parsed.RawQuery, "@") {
		return server{}, errSyntax
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return server{}, errSyntax
	}
	if strings.Contains(parsed.Host, ",") {
		return server{}, errors.New("has several hosts; give one, and each of the others as an option: ?addr=HOST:PORT&addr=HOST:PORT")
	}
	if query.Has("master_name") != (kind == "sentinel") {
		return server{}, errors.New("for Sentinel must look like redis+sentinel://HOST:PORT?master_name=NAME")
	}
	files, err := takeTLSOptions(parsed, log)
	if err != nil {
		return server{}, fmt.Errorf("has TLS files that cannot be used: %w", err)
	}
	found, err := parse(parsed.String(), files)
	switch {
	case err == nil:
		found.address, found.lacksCertificate = parsed.Host, noticeRequests(files)
		return found, nil
	case errors.Is(err, errReplicaReads):
		return server{}, err
	case query.Has("password"):
		// go-redis would quote the tail of a password that has an & in it.
		return server{}, errors.New("has an unknown option or a bad value; percent-encode any & in its password")
	default:
		return server{}, fmt.Errorf("is wrong: %s", strings.TrimPrefix(err.Error(), "redis: "))
	}
}

func parseSingle(plain string, files *tls.Config) (server, error) {
	options, err := redis.ParseURL(plain)
	if err != nil {
		return server{}, err
	}
	options.Protocol, options.ContextTimeoutEnabled = cmp.Or(options.Protocol, resp2), true
	options.Dialer = tlsDialer(files, options.TLSConfig, options.DialTimeout)
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return server{db: options.DB, newClient: func() redis.UniversalClient { return redis.NewClient(options) }}, nil
}

func parseSentinel(plain string, files *tls.Config) (server, error) {
	options, err := redis.ParseFailoverURL(plain)
	if err != nil {
		return server{}, err
	}
	if options.ReplicaOnly || options.RouteByLatency || options.RouteRandomly {
		return server{}, errReplicaReads
	}
	options.Protocol, options.ContextTimeoutEnabled = cmp.Or(options.Protocol, resp2), true
	options.Dialer = tlsDialer(files, options.TLSConfig, options.DialTimeout)
	return server{db: options.DB, newClient: func() redis.UniversalClient { return newSentinelClient(options) }}, nil
}

func parseCluster(plain string, files *tls.Config) (server, error) {
	options, err := redis.ParseClusterURL(plain)
	if err != nil {
		return server{}, err
	}
	if options.ReadOnly || options.RouteByLatency || options.RouteRandomly {
		return server{}, errReplicaReads
	}
	options.Protocol, options.ContextTimeoutEnabled = cmp.Or(options.Protocol, resp2), true
	options.Dialer = tlsDialer(files, options.TLSConfig, options.DialTimeout)
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.ClusterStateReloadInterval = slotMapAge
	return server{newClient: func() redis.UniversalClient { return redis.NewClusterClient(options) }}, nil
}
