package playlist

import (
	"cmp"
	"slices"
	"time"
)

const (
	defaultAllocationTimeout = 10 * time.Second
	defaultConfirmTimeout    = 5 * time.Second
	defaultHostTimeout       = 15 * time.Second
	defaultSetAside          = 30 * time.Second
)

func (a *Allocator) codec() codec {
	return block([]field{
		{"type", choice(&a.Type, NoAllocator, StaticAllocator, ListenAllocator)},
		{"timeout", positiveDuration(&a.Timeout)},
		a.only("servers", list(&a.Servers, maxServers, (*StaticServer).codec).distinct("address"), StaticAllocator),
		a.only("confirm", boolean(&a.Confirm), StaticAllocator),
		a.only("answer_timeout", positiveDuration(&a.AnswerTimeout), StaticAllocator, ListenAllocator),
		a.only("set_aside", positiveDuration(&a.SetAside), StaticAllocator),
	}).then(a.settle)
}

// only is a key that the other types of allocator refuse, where it would do nothing.
func (a *Allocator) only(key string, c codec, types ...AllocatorType) field {
	read := c.read
	c.read = func(v value) {
		switch {
		case slices.Contains(types, a.Type):
			read(v)
		case v.node.kind == listNode && len(v.node.items) == 0: // as a template leaves it
		case !v.reading.unsound[v.path[:len(v.path)-len(key)]+"type"]:
			names := make([]string, len(types))
			for i, kind := range types {
				names[i] = string(kind)
			}
			v.faultf("only an allocator of type %s has %s, and this one's type is %s", oneOf(names), key, cmp.Or(a.Type, NoAllocator))
		}
	}
	return field{key, c}
}

func (a *Allocator) settle(v value) {
	a.Type, a.Timeout = cmp.Or(a.Type, NoAllocator), cmp.Or(a.Timeout, defaultAllocationTimeout)
	switch a.Type {
	case StaticAllocator:
		a.AnswerTimeout, a.SetAside = cmp.Or(a.AnswerTimeout, defaultConfirmTimeout), cmp.Or(a.SetAside, defaultSetAside)
		if servers := v.get("servers"); len(a.Servers) == 0 && servers.sound() {
			servers.faultf("a static allocator needs at least one server, such as {address: \"127.0.0.1:7777\"}")
		}
	case ListenAllocator:
		a.AnswerTimeout = cmp.Or(a.AnswerTimeout, defaultHostTimeout)
	case NoAllocator:
	}
}

func (s *StaticServer) codec() codec {
	return block([]field{
		{"address", required(address(&s.Address))},
		{"region", reference(&s.Region)},
		{"capacity", integer(&s.Capacity, 1, maxNumber)},
	}).then(func(value) { s.Capacity = cmp.Or(s.Capacity, 1) })
}

// serverCheck holds the static servers of all allocators against the regions and against each other.
type serverCheck struct {
	regions []string
	listed  map[string]listedServer
}

type listedServer struct{ capacity, line int }

func (c serverCheck) check(a *Allocator, v value) {
	for i, item := range v.get("servers").items()[:len(a.Servers)] {
		server := a.Servers[i]
		if server.Region != "" && len(c.regions) > 0 && !slices.Contains(c.regions, server.Region) {
			item.get("region").refuse("one of the listed regions: " + oneOf(c.regions))
		}
		capacity := item.get("capacity")
		if !capacity.sound() || !item.get("address").sound() {
			continue
		}
		if first, ok := c.listed[server.Address]; !ok {
			c.listed[server.Address] = listedServer{server.Capacity, capacity.line}
		} else if first.capacity != server.Capacity {
			capacity.faultf("is %d, but %s has %d on line %d; a shared server must have one capacity", server.Capacity, quote(server.Address), first.capacity, first.line)
		}
	}
}
