package wire

import (
	"math"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// message walks the fields of an encoded protobuf message without allocating.
// It reads a string and not bytes, so that the text it returns can share the memory of the page.
type message struct {
	rest string
	// broken is shared with the nested messages, and is set by the first thing that cannot be read.
	broken *bool

	// The field that next last read.
	field protowire.Number
	kind  protowire.Type
	bits  uint64
	bytes string
}

// next moves to the following field, and reports whether there is one.
func (m *message) next() bool {
	if m.rest == "" {
		return false
	}
	m.field, m.kind = protowire.DecodeTag(m.varint())
	m.bits, m.bytes = 0, ""
	switch m.kind {
	case protowire.BytesType:
		m.bytes = m.take(m.varint())
	case protowire.VarintType:
		m.bits = m.varint()
	case protowire.Fixed64Type:
		if b := m.take(8); len(b) == 8 {
			m.bits = uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
				uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		}
	case protowire.Fixed32Type:
		m.take(4)
	default:
		m.require(false)
	}
	return !*m.broken
}

func (m *message) varint() uint64 {
	var value uint64
	for i := 0; i < len(m.rest) && i < 10; i++ {
		b := m.rest[i]
		value |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			m.rest = m.rest[i+1:]
			return value
		}
	}
	m.require(false)
	return 0
}

func (m *message) take(n uint64) string {
	if n > uint64(len(m.rest)) {
		m.require(false)
		return ""
	}
	taken := m.rest[:n]
	m.rest = m.rest[n:]
	return taken
}

func (m *message) require(holds bool) {
	if !holds {
		*m.broken = true
	}
}

func (m *message) nested() message {
	m.require(m.kind == protowire.BytesType)
	return message{rest: m.bytes, broken: m.broken}
}

func (m *message) text() string {
	m.require(m.kind == protowire.BytesType && utf8.ValidString(m.bytes))
	return m.bytes
}

func (m *message) integer() uint64 {
	m.require(m.kind == protowire.VarintType)
	return m.bits
}

func (m *message) double() float64 {
	m.require(m.kind == protowire.Fixed64Type)
	return math.Float64frombits(m.bits)
}

// timestamp reads the field as a google.protobuf.Timestamp.
func (m *message) timestamp() time.Time {
	var seconds, nanos int64
	for stamp := m.nested(); stamp.next(); {
		switch stamp.field {
		case 1:
			seconds = int64(stamp.integer())
		case 2:
			nanos = int64(int32(stamp.integer()))
		}
	}
	return time.Unix(seconds, nanos).UTC()
}

// namedNumber reads the field as a message of a string and a double, which is also how a map's entry is sent.
func (m *message) namedNumber() (name string, number float64) {
	for pair := m.nested(); pair.next(); {
		switch pair.field {
		case 1:
			name = pair.text()
		case 2:
			number = pair.double()
		}
	}
	return name, number
}

// pair reads the field as a message of two byte strings: an Any, or an entry in a map of messages.
func (m *message) pair() (first, second string) {
	for pair := m.nested(); pair.next(); {
		switch pair.field {
		case 1:
			first = pair.bytes
		case 2:
			second = pair.bytes
		}
	}
	return first, second
}
