package redisstore

import (
	"encoding/binary"
	"strconv"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/wake"
)

// The arguments of commit.lua that come before the operands.
const (
	laneArg = iota
	sequenceArg
	channelArg
	planArg
	bornArg
	fixedArgs
)

// batch lays transactions out as commit.lua reads them. Each key is sent once, and then named by its place.
type batch struct {
	partition *partition
	keys      []string
	args      []any
	places    map[keyName]int
	plan      []byte
}

type keyName struct {
	kind kind
	name string
}

func newBatch(p *partition, txns []store.Txn) *batch {
	b := &batch{
		partition: p,
		keys:      append(make([]string, 0, 5+len(txns)), p.key(receiptsKind, "")),
		args:      make([]any, fixedArgs, fixedArgs+5*len(txns)),
		places:    make(map[keyName]int, len(txns)),
		plan:      append(make([]byte, 0, 32*len(txns)), '['),
	}
	// Records take the first places, so that the script can read them all at once.
	for i := range txns {
		for _, expect := range txns[i].Expect {
			b.place(recordKind, expect.Key)
		}
		for _, put := range txns[i].Put {
			b.place(recordKind, put.Key)
		}
		for _, key := range txns[i].Delete {
			b.place(recordKind, key)
		}
	}
	b.note(len(b.places), len(txns))
	for i := range txns {
		b.add(&txns[i])
	}
	b.keys = append(b.keys, p.key(markKind, ""))
	b.plan[len(b.plan)-1] = ']'
	b.args[laneArg], b.args[sequenceArg], b.args[channelArg], b.args[planArg] = "", 0, p.store.channel, b.plan
	return b
}

// place returns where a key is in KEYS, which Lua counts from 1.
func (b *batch) place(k kind, name string) int {
	place, known := b.places[keyName{k, name}]
	if !known {
		b.keys = append(b.keys, b.partition.key(k, name))
		place = len(b.keys)
		b.places[keyName{k, name}] = place
	}
	return place
}

func (b *batch) note(numbers ...int) {
	for _, n := range numbers {
		b.plan = append(strconv.AppendInt(b.plan, int64(n), 10), ',')
	}
}

func (b *batch) add(txn *store.Txn) {
	b.note(len(txn.Expect), len(txn.Put), len(txn.Delete), len(txn.DropIndex), len(txn.Unindex), len(txn.Index), len(txn.Append))
	head := binary.BigEndian.AppendUint64(make([]byte, 0, 8*(1+len(txn.Expect)+len(txn.Wake))), uint64(txn.Version))
	for _, expect := range txn.Expect {
		b.note(b.place(recordKind, expect.Key))
		head = binary.BigEndian.AppendUint64(head, uint64(expect.Version))
	}
	for _, topic := range txn.Wake {
		head = binary.BigEndian.AppendUint64(head, uint64(wake.TopicOf(b.partition.name, topic)))
	}
	b.args = append(b.args, head)
	for _, put := range txn.Put {
		b.note(b.place(recordKind, put.Key))
		stored := binary.BigEndian.AppendUint64(make([]byte, 0, versionSize+len(put.Value)), uint64(txn.Version))
		b.args = append(b.args, append(stored, put.Value...))
	}
	for _, key := range txn.Delete {
		b.note(b.place(recordKind, key))
	}
	for _, index := range txn.DropIndex {
		b.note(b.place(indexKind, index))
	}
	for _, change := range txn.Unindex {
		b.note(b.place(indexKind, change.Index))
		b.args = append(b.args, change.Member)
	}
	for _, change := range txn.Index {
		b.note(b.place(indexKind, change.Index))
		b.args = append(b.args, change.Member, formatScore(change.Score))
	}
	for _, entry := range txn.Append {
		b.note(b.place(logKind, entry.Log))
		b.args = append(b.args, entry.Value)
	}
}
