package playlist

import (
	"fmt"
	"slices"
)

// warn has only what the type allows. A key of another type of allocator is a fault.
func (a *Allocator) warn(v value) {
	switch a.Type {
	case NoAllocator, ListenAllocator:
		v.ignored(fmt.Sprintf("an allocator of type %s asks for no server", a.Type), "timeout")
	case StaticAllocator:
		if !a.Confirm {
			v.ignored("confirm is off", "answer_timeout", "set_aside")
		}
	case AgonesAllocator:
		a.Agones.warn(v)
	case WebhookAllocator:
	}
}

func (a *Agones) warn(v value) {
	regions := v.get("regions").items()
	a.Default.warnOfSelectors(v)
	for i, region := range regions {
		a.Regions[i].warnOfSelectors(region)
	}
	if a.Default.Endpoint != "" {
		return
	}
	for _, f := range a.Default.fields() {
		if !slices.ContainsFunc(regions, func(region value) bool { return !region.get(f.key).given() }) {
			v.ignored("every region has its own, and there is no default endpoint", f.key)
		}
	}
}

// warnOfSelectors looks for a selector that has all the labels of an earlier one. Any server that it finds, the earlier one finds first.
func (c *AgonesCluster) warnOfSelectors(v value) {
	for i, item := range v.get("selectors").items() {
		first := slices.IndexFunc(c.Selectors[:i], func(earlier map[string]string) bool { return hasLabels(c.Selectors[i], earlier) })
		if first >= 0 {
			item.warnf("has no effect, because selectors[%d] comes first and takes every server that this would", first)
		}
	}
}

func hasLabels(labels, wanted map[string]string) bool {
	for key, want := range wanted {
		if got, ok := labels[key]; !ok || got != want {
			return false
		}
	}
	return true
}
