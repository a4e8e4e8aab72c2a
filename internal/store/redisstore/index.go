package redisstore

import (
	"cmp"
	"context"
	_ "embed"
	"math"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
)

var (
	//go:embed range.lua
	rangeSource string
	rangeScript = redis.NewScript(rangeSource)

	// KEYS: the index. ARGV: the member. The numbers are returned as text, like the score.
	rankScript = redis.NewScript(`
---@type integer|false
local below = redis.call('ZRANK', KEYS[1], ARGV[1])
if not below then
  return {}
end
return { redis.call('ZSCORE', KEYS[1], ARGV[1]), tostring(below), tostring(redis.call('ZCARD', KEYS[1]) - below - 1) }`)

	// KEYS: the index. ARGV: due, until, limit.
	leaseScript = redis.NewScript(`
---@type string[] members and scores
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'WITHSCORES', 'LIMIT', 0, ARGV[3])
if #due > 0 then
  -- A full Redis refuses a script whose first write is a ZADD, and then nothing could be leased to be expired.
  redis.call('ZREM', KEYS[1], due[1])
end
for from = 1, #due, 1000 do
  ---@type string[]
  local moves = {}
  for i = from, math.min(from + 999, #due), 2 do
    moves[i - from + 1], moves[i - from + 2] = ARGV[2], due[i]
  end
  redis.call('ZADD', KEYS[1], unpack(moves))
end
return due`)
)

// formatScore writes a score so that Redis reads back the same number.
func formatScore(score float64) string {
	switch {
	case math.IsInf(score, 1):
		return "+inf"
	case math.IsInf(score, -1):
		return "-inf"
	case score == 0:
		return "0"
	}
	return strconv.FormatFloat(score, 'g', -1, 64)
}

func entriesOf(reply *redis.Cmd) ([]store.Entry, error) {
	flat, err := reply.StringSlice()
	if err != nil || len(flat) == 0 {
		return nil, failure(err)
	}
	entries := make([]store.Entry, len(flat)/2)
	for i := range entries {
		entries[i].Member = flat[2*i]
		if entries[i].Score, err = strconv.ParseFloat(flat[2*i+1], 64); err != nil {
			return nil, failure(err)
		}
	}
	return entries, nil
}

func (p *partition) Range(ctx context.Context, query store.Range) ([]store.Entry, error) {
	if err := cmp.Or(p.fault(), check.Range(query)); err != nil {
		return nil, err
	}
	args := []any{formatScore(query.Lowest), formatScore(query.Highest), query.Descending, query.Offset, query.Limit}
	if query.After != nil {
		args = append(args, formatScore(query.After.Score), query.After.Member)
	}
	return entriesOf(rangeScript.Run(ctx, p.store.client, []string{p.key(indexKind, query.Index)}, args...))
}

func (p *partition) Count(ctx context.Context, index string, lowest, highest float64) (int, error) {
	if err := cmp.Or(p.fault(), check.Scores(index, lowest, highest)); err != nil {
		return 0, err
	}
	count, err := p.store.client.ZCount(ctx, p.key(indexKind, index), formatScore(lowest), formatScore(highest)).Result()
	return int(count), failure(err)
}

func (p *partition) Rank(ctx context.Context, index, member string) (store.Rank, bool, error) {
	if err := cmp.Or(p.fault(), check.Names("index name", index), check.Names("member", member)); err != nil {
		return store.Rank{}, false, err
	}
	reply, err := rankScript.Run(ctx, p.store.client, []string{p.key(indexKind, index)}, member).Float64Slice()
	if err != nil || len(reply) == 0 {
		return store.Rank{}, false, failure(err)
	}
	return store.Rank{Score: reply[0], Below: int(reply[1]), Above: int(reply[2])}, true, nil
}

func (p *partition) Lease(ctx context.Context, index string, due, until float64, limit int) ([]store.Entry, error) {
	if err := cmp.Or(p.fault(), check.Scores(index, due, until), check.Limit(limit)); err != nil || limit == 0 {
		return nil, err
	}
	return entriesOf(leaseScript.Run(ctx, p.store.client, []string{p.key(indexKind, index)}, formatScore(due), formatScore(until), limit))
}
