package playlist

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/config/document"
)

const (
	defaultAllocationTimeout = 10 * time.Second
	defaultAnswerTimeout     = 5 * time.Second
	defaultHostTimeout       = 15 * time.Second
	defaultSetAside          = 30 * time.Second
)

func (a *Allocator) codec() codec {
	fields := []field{
		{"type", choice(&a.Type, NoAllocator, StaticAllocator, AgonesAllocator, WebhookAllocator, ListenAllocator)},
		{"timeout", positiveDuration(&a.Timeout)},
		a.only("servers", list(&a.Servers, maxServers, (*StaticServer).codec).distinct("address"), StaticAllocator),
		a.only("confirm", boolean(&a.Confirm), StaticAllocator),
		a.only("answer_timeout", positiveDuration(&a.AnswerTimeout), StaticAllocator, AgonesAllocator, WebhookAllocator, ListenAllocator),
		a.only("set_aside", positiveDuration(&a.SetAside), StaticAllocator),
		a.only("tls", a.tlsCodec(), AgonesAllocator, WebhookAllocator),
	}
	for _, f := range a.Agones.fields() {
		fields = append(fields, a.only(f.key, f.codec, AgonesAllocator))
	}
	for _, f := range a.Webhook.fields() {
		fields = append(fields, a.only(f.key, f.codec, WebhookAllocator))
	}
	return block(fields).then(a.settle)
}

// tlsCodec reads into the settings of whichever type the allocator turns out to have.
func (a *Allocator) tlsCodec() codec {
	chosen := func() codec {
		if a.Type == WebhookAllocator {
			return a.Webhook.TLS.codec()
		}
		return a.Agones.Default.TLS.codec()
	}
	return codec{form: chosen().form, read: func(v value) { chosen().read(v) }, write: func() json.RawMessage { return chosen().write() }}
}

// only is a key that the other types of allocator refuse, where it would do nothing.
func (a *Allocator) only(key string, c codec, types ...AllocatorType) field {
	read := c.read
	c.read = func(v value) {
		switch {
		case slices.Contains(types, a.Type):
			read(v)
		case v.node.Kind == document.List && len(v.node.Items) == 0: // as a template leaves it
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
		a.AnswerTimeout, a.SetAside = cmp.Or(a.AnswerTimeout, defaultAnswerTimeout), cmp.Or(a.SetAside, defaultSetAside)
		if servers := v.get("servers"); len(a.Servers) == 0 && servers.sound() {
			servers.faultf("a static allocator needs at least one server, such as {address: \"127.0.0.1:7777\"}")
		}
	case AgonesAllocator:
		a.AnswerTimeout = cmp.Or(a.AnswerTimeout, defaultAnswerTimeout)
		a.Agones.settle(v)
	case WebhookAllocator:
		a.AnswerTimeout = cmp.Or(a.AnswerTimeout, defaultAnswerTimeout)
		a.Webhook.check(v, "a webhook allocator")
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

// serverCheck holds all allocators against the regions, and their static servers against each other.
type serverCheck struct {
	regions []string
	listed  map[string]listedServer
}

type listedServer struct{ capacity, line int }

func (c serverCheck) check(a *Allocator, v value) {
	for i, item := range v.get("regions").items()[:len(a.Agones.Regions)] {
		c.checkRegion(a.Agones.Regions[i].Region, item.get("region"))
	}
	for i, item := range v.get("servers").items()[:len(a.Servers)] {
		server := a.Servers[i]
		c.checkRegion(server.Region, item.get("region"))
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

func (c serverCheck) checkRegion(region string, v value) {
	if region != "" && len(c.regions) > 0 && !slices.Contains(c.regions, region) {
		v.refuse("one of the listed regions: " + oneOf(c.regions))
	}
}
