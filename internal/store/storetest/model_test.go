package storetest_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/store"
)

// model is the contract for one partition, written as plainly as it can be.
type model struct {
	records map[string]store.Record
	indexes map[string]map[string]float64
	logs    map[string]store.LogPage
}

func newModel() *model {
	return &model{map[string]store.Record{}, map[string]map[string]float64{}, map[string]store.LogPage{}}
}

func (m *model) commit(txn store.Txn) bool {
	if slices.ContainsFunc(txn.Put, func(put store.Put) bool { return m.records[put.Key].Version == txn.Version }) {
		return true
	}
	if slices.ContainsFunc(txn.Expect, func(e store.Expect) bool { return m.records[e.Key].Version != e.Version }) {
		return false
	}
	for _, put := range txn.Put {
		m.records[put.Key] = store.Record{Value: put.Value, Version: txn.Version}
	}
	for _, key := range txn.Delete {
		delete(m.records, key)
	}
	for _, index := range txn.DropIndex {
		delete(m.indexes, index)
	}
	for _, change := range txn.Unindex {
		delete(m.indexes[change.Index], change.Member)
	}
	for _, change := range txn.Index {
		if m.indexes[change.Index] == nil {
			m.indexes[change.Index] = map[string]float64{}
		}
		m.indexes[change.Index][change.Member] = change.Score
	}
	for _, entry := range txn.Append {
		log := m.logs[entry.Log]
		log.Last++
		log.Entries = append(log.Entries, store.LogEntry{Number: log.Last, Value: entry.Value})
		m.logs[entry.Log] = log
	}
	return true
}

func (m *model) keys(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.records)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

func (m *model) entries(query store.Range) []store.Entry {
	order := func(a, b store.Entry) int {
		if query.Descending {
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Member, b.Member))
	}
	var entries []store.Entry
	for member, score := range m.indexes[query.Index] {
		entry := store.Entry{Member: member, Score: score}
		if score >= query.Lowest && score <= query.Highest && (query.After == nil || order(entry, *query.After) > 0) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, order)
	entries = entries[min(query.Offset, len(entries)):]
	if query.Limit > 0 {
		entries = entries[:min(query.Limit, len(entries))]
	}
	return entries
}

func (m *model) rank(index, member string) (store.Rank, bool) {
	entries := m.entries(whole(index))
	for i, entry := range entries {
		if entry.Member == member {
			return store.Rank{Score: entry.Score, Below: i, Above: len(entries) - i - 1}, true
		}
	}
	return store.Rank{}, false
}

func (m *model) lease(index string, due, until float64, limit int) []store.Entry {
	entries := m.entries(store.Range{Index: index, Lowest: -inf, Highest: due})
	entries = entries[:min(limit, len(entries))]
	for _, entry := range entries {
		m.indexes[index][entry.Member] = until
	}
	return entries
}

func (m *model) readLog(name string, after uint64, limit int) store.LogPage {
	page := store.LogPage{Last: m.logs[name].Last}
	for _, entry := range m.logs[name].Entries {
		if entry.Number > after && len(page.Entries) < limit {
			page.Entries = append(page.Entries, entry)
		}
	}
	return page
}

func (m *model) trimLog(name string, through uint64) {
	m.logs[name] = m.readLog(name, through, len(m.logs[name].Entries))
}
