package redisstore

import (
	"cmp"
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
)

// A log is a list and a count of the entries trimmed from it, so a whole batch is appended by one RPUSH.
// Both scripts take those two as KEYS.
var (
	// ARGV: after, limit. It returns the number of the first value, the log's last number, and the values.
	readLogScript = redis.NewScript(`
---@type integer, integer
local trimmed, length = tonumber(redis.call('GET', KEYS[2]) or '0'), redis.call('LLEN', KEYS[1])
local skip = math.min(math.max(tonumber(ARGV[1]) - trimmed, 0), length)
local count = math.min(length - skip, tonumber(ARGV[2]))
---@type string[]
local values = count > 0 and redis.call('LRANGE', KEYS[1], skip, skip + count - 1) or {}
table.insert(values, 1, string.format('%d', trimmed + length))
table.insert(values, 1, string.format('%d', trimmed + skip + 1))
return values`)

	// ARGV: through.
	trimLogScript = redis.NewScript(`
---@type integer
local count = math.min(tonumber(ARGV[1]) - tonumber(redis.call('GET', KEYS[2]) or '0'), redis.call('LLEN', KEYS[1]))
if count > 0 then
  redis.call('LTRIM', KEYS[1], count, -1)
  redis.call('INCRBY', KEYS[2], count)
end
return 0`)
)

// maxExact is the largest integer that Lua's numbers are sure to hold.
const maxExact = 1 << 53

func (p *partition) logKeys(log string) []string {
	return []string{p.key(logKind, log), p.key(trimmedKind, log)}
}

func (p *partition) ReadLog(ctx context.Context, log string, after uint64, limit int) (store.LogPage, error) {
	if err := cmp.Or(p.fault(), check.Names("log name", log), check.Limit(limit)); err != nil {
		return store.LogPage{}, err
	}
	reply, err := readLogScript.Run(ctx, p.store.client, p.logKeys(log), min(after, maxExact), limit).StringSlice()
	if err != nil {
		return store.LogPage{}, failure(err)
	}
	first, firstErr := strconv.ParseUint(reply[0], 10, 64)
	last, lastErr := strconv.ParseUint(reply[1], 10, 64)
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return store.LogPage{}, failure(err)
	}
	page := store.LogPage{Last: last}
	for i, value := range reply[2:] {
		page.Entries = append(page.Entries, store.LogEntry{Number: first + uint64(i), Value: []byte(value)})
	}
	return page, nil
}

func (p *partition) TrimLog(ctx context.Context, log string, through uint64) error {
	if err := cmp.Or(p.fault(), check.Names("log name", log)); err != nil {
		return err
	}
	return failure(trimLogScript.Run(ctx, p.store.client, p.logKeys(log), min(through, maxExact)).Err())
}
