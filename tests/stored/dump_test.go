package stored

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// dump is a Redis as the commands that rebuild it. As text it has one a line, with its operands quoted as in Go.
type dump [][]string

func dumpOf(t *testing.T, client *redis.Client) (d dump) {
	t.Helper()
	ctx := t.Context()
	for _, key := range slices.Sorted(slices.Values(must(client.Keys(ctx, "*").Result()))) {
		switch kind := must(client.Type(ctx, key).Result()); kind {
		case "string":
			d = append(d, []string{"SET", key, must(client.Get(ctx, key).Result())})
		case "list":
			for _, value := range must(client.LRange(ctx, key, 0, -1).Result()) {
				d = append(d, []string{"RPUSH", key, value})
			}
		case "zset":
			for _, entry := range must(client.ZRangeWithScores(ctx, key, 0, -1).Result()) {
				d = append(d, []string{"ZADD", key, strconv.FormatFloat(entry.Score, 'f', -1, 64), entry.Member.(string)})
			}
		case "hash":
			// The receipts of a process that is gone. One of them shows their form.
			field := slices.Min(must(client.HKeys(ctx, key).Result()))
			d = append(d, []string{"HSET", key, field, must(client.HGet(ctx, key, field).Result())})
		default:
			t.Fatalf("the key %q is a %s, which a dump cannot hold yet", key, kind)
		}
	}
	return d
}

func (d dump) text() (text []byte) {
	for _, command := range d {
		text = append(text, command[0]...)
		for _, operand := range command[1:] {
			text = fmt.Appendf(text, " %+q", operand)
		}
		text = append(text, '\n')
	}
	return text
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func parseDump(text []byte) (d dump) {
	for line := range strings.Lines(string(text)) {
		name, operands, _ := strings.Cut(line, " ")
		command := []string{name}
		for _, operand := range quoted.FindAllString(operands, -1) {
			command = append(command, must(strconv.Unquote(operand)))
		}
		d = append(d, command)
	}
	return d
}

func (d dump) restore(t *testing.T, client *redis.Client) {
	t.Helper()
	for _, command := range d {
		args := make([]any, len(command))
		for i, word := range command {
			args[i] = word
		}
		check(t, client.Do(t.Context(), args...).Err())
	}
}

func (d dump) keys() (keys []string) {
	for _, command := range d {
		keys = append(keys, command[1])
	}
	return slices.Compact(keys)
}
