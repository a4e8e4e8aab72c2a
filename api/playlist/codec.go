package playlist

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/config/document"
	"github.com/lineup-mm/lineup/internal/config/spelling"
)

// codec ties one Go variable to its form in the file, in both directions.
type codec struct {
	// read stores a value, or reports a fault and leaves the default.
	read func(value)
	// write returns JSON, or nil to leave the key out.
	write    func() json.RawMessage
	required bool
	// needsValue refuses the key with nothing after it. A blank "count:" from a template must not mean the default.
	needsValue bool
	form       form
}

// field is one key of a block.
type field struct {
	key string
	codec
}

func required(c codec) codec {
	c.required = true
	return c
}

// mayBeBlank is for text that has no default to fall back on by mistake.
func mayBeBlank(c codec) codec {
	c.needsValue = false
	return c
}

// then adds a step after reading, for the checks and defaults that span several keys.
func (c codec) then(step func(value)) codec {
	read := c.read
	c.read = func(v value) {
		read(v)
		step(v)
	}
	return c
}

// block is a fixed set of keys. They are read in the order given here, so a key may depend on an earlier one.
func block(fields []field) codec {
	return codec{
		form: form{types: []string{"object"}, keys: fields},
		read: func(v value) { readBlock(v, fields) },
		write: func() json.RawMessage {
			var members []string
			for _, f := range fields {
				if written := f.write(); written != nil {
					members = append(members, `"`+f.key+`":`+string(written))
				}
			}
			return json.RawMessage("{" + strings.Join(members, ",") + "}")
		},
	}
}

func readBlock(v value, fields []field) {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	if v.node.Kind != document.Block {
		v.refuse("a block of keys: " + oneOf(keys))
		for _, key := range keys {
			v.get(key).markUnsound()
		}
		return
	}
	checkKeys(v, keys)
	for _, f := range fields {
		if child := v.get(f.key); child.given() || f.needsValue && v.has(f.key) {
			f.read(child)
		} else if f.required && child.sound() {
			child.faultf("is missing; it is required")
		}
	}
}

func checkKeys(v value, known []string) {
	firstLine := map[string]int{}
	for _, e := range v.node.Entries {
		if line, repeated := firstLine[e.Key]; repeated {
			v.child(e).faultf("is given twice, first on line %d; a key may appear once", line)
			continue
		}
		firstLine[e.Key] = e.Line
		holdsAnchors := v.path == "" && strings.HasPrefix(e.Key, "x-")
		if slices.Contains(known, e.Key) || holdsAnchors || v.reading.inProfile {
			continue
		}
		guess := spelling.Nearest(e.Key, known)
		v.child(e).faultf("unknown key%s; it must be %s", didYouMean(guess), oneOf(known))
		if meant := v.get(guess); guess != "" && !meant.given() {
			meant.markUnsound()
		}
	}
}

// list replaces the whole default. The result has one element for each item in the file, sound or not.
func list[T any](target *[]T, most int, element func(*T) codec) codec {
	return codec{
		form: form{types: []string{"array"}, each: func() codec { return element(new(T)) }},
		read: func(v value) {
			*target = nil
			switch {
			case v.node.Kind != document.List:
				v.refuse("a list, in [brackets] or with a dash before each item")
			case len(v.node.Items) > most:
				v.faultf("has %d items; the limit is %d", len(v.node.Items), most)
			default:
				for _, item := range v.items() {
					var read T
					element(&read).read(item)
					*target = append(*target, read)
				}
			}
		},
		write: func() json.RawMessage {
			items := make([]string, len(*target))
			for i := range *target {
				items[i] = string(element(&(*target)[i]).write())
			}
			return json.RawMessage("[" + strings.Join(items, ",") + "]")
		},
	}
}

// distinct refuses two items of a list with the same text under key, or the same text of their own if key is empty.
func (c codec) distinct(key string) codec {
	return c.then(func(v value) {
		firstLine := map[string]int{}
		for _, name := range v.items() {
			if key != "" {
				name = name.get(key)
			}
			if name.node.Kind != document.Scalar || !name.sound() {
				continue
			}
			if line, repeated := firstLine[name.node.Text]; repeated {
				name.faultf("%s is a duplicate of the one on line %d; each must be different", quote(name.node.Text), line)
			} else {
				firstLine[name.node.Text] = name.line
			}
		}
	})
}

// optional leaves its pointer nil unless the key is given.
func optional[T any](target **T, inner func(*T) codec) codec {
	return codec{
		form: inner(new(T)).form,
		read: func(v value) {
			*target = new(T)
			inner(*target).read(v)
		},
		write: func() json.RawMessage {
			if *target == nil {
				return nil
			}
			return inner(*target).write()
		},
	}
}

// unlessZero leaves out a value that is off, for a key that has no way to say so.
func unlessZero[T comparable](target *T, inner func(*T) codec) codec {
	c := inner(target)
	write := c.write
	c.write = func() json.RawMessage {
		if *target == *new(T) {
			return nil
		}
		return write()
	}
	return c
}

// eachEntry reads a block whose keys are the user's own names.
func eachEntry(v value, most int, allowed string, read func(name string, v value)) {
	switch {
	case v.node.Kind != document.Block:
		v.refuse(allowed)
	case len(v.node.Entries) > most:
		v.faultf("has %d entries; the limit is %d", len(v.node.Entries), most)
	default:
		var names []string
		for _, e := range v.node.Entries {
			if !slices.Contains(names, e.Key) {
				names = append(names, e.Key)
				read(e.Key, v.child(e))
			}
		}
		checkKeys(v, names)
	}
}
