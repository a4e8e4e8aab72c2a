package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
)

const storeFile = "lineup.db"

// storeFlags chooses between a file and Redis.
type storeFlags struct {
	data, redis string
	archive     string
	deployment  string
	redisWait   int
	redisOnly   bool
	purpose     redisstore.Purpose
}

// register adds the flags of a command that can run on a file or on Redis.
func (f *storeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.data, "data", "lineup-data", "keep data in the folder `DIR`, unless --redis is given")
	f.registerRedis(flags, "keep data in the Redis at this `URL`")
}

// registerRedisOnly adds the flags of a service that shares its store with other processes.
func (f *storeFlags) registerRedisOnly(flags *pflag.FlagSet) {
	f.redisOnly = true
	f.registerRedis(flags, "the `URL` of the Redis that the services share (required)")
}

func (f *storeFlags) registerRedis(flags *pflag.FlagSet, purpose string) {
	flags.StringVar(&f.redis, "redis", "", purpose+": redis://, redis+sentinel:// or redis+cluster://, with rediss for TLS")
	f.registerArchive(flags)
	flags.IntVar(&f.redisWait, "redis-wait", 0, "acknowledge a result only once `N` Redis replicas have it")
	f.deployment = redisstore.DefaultDeployment
	flags.Var((*deploymentName)(&f.deployment), "deployment", "the `NAME` that keeps this deployment apart from others in one Redis or Open Match")
}

// deploymentName is checked as it is parsed, because commands also use it without opening a store.
type deploymentName string

func (n *deploymentName) String() string { return string(*n) }
func (n *deploymentName) Type() string   { return "string" }

func (n *deploymentName) Set(name string) error {
	if err := redisstore.CheckDeployment(name); err != nil {
		return err
	}
	*n = deploymentName(name)
	return nil
}

// open opens the chosen store, and logs how Redis could lose its data.
func (f *storeFlags) open(ctx context.Context, log logrus.FieldLogger) (store.Store, error) {
	switch {
	case f.redisWait < 0:
		return nil, fmt.Errorf("--redis-wait is %d; it must be 0 or more", f.redisWait)
	case f.redis != "":
		return f.openRedis(ctx, log)
	case f.redisOnly:
		return nil, errors.New("--redis (or LINEUP_REDIS) is required, because the services meet in Redis; 'lineup serve' runs them all without it")
	case f.redisWait > 0:
		return nil, errors.New("--redis-wait needs --redis")
	case f.data == "":
		return nil, errors.New("--data is empty; it must name a folder")
	}
	file, err := boltstore.Open(filepath.Join(f.data, storeFile))
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f *storeFlags) openRedis(ctx context.Context, log logrus.FieldLogger) (store.Store, error) {
	shared, err := redisstore.Open(ctx, redisstore.Options{URL: f.redis, Deployment: f.deployment, WaitReplicas: f.redisWait, Purpose: f.purpose, Log: log})
	if err != nil {
		return nil, err
	}
	for _, warning := range shared.Warnings(ctx) {
		log.Warn(warning)
	}
	return shared, nil
}
