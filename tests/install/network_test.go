package install

import (
	"slices"
	"strconv"
	"testing"
)

type caller struct {
	namespace string
	labels    labels
}

func (p peer) admits(c caller, policyNamespace string) bool {
	inNamespace := c.namespace == policyNamespace
	if p.Namespaces != nil {
		inNamespace = p.Namespaces.selects(labels{"kubernetes.io/metadata.name": c.namespace})
	}
	return inNamespace && (p.Pods == nil || p.Pods.selects(c.labels))
}

// reaches applies Kubernetes's rules for ingress. A port goes by its name and by its number.
func (m manifest) reaches(from, to caller, port ...string) bool {
	isolated := false
	for _, policy := range m.all("NetworkPolicy") {
		if policy.Metadata.Namespace != to.namespace || !policy.Spec.PodSelector.selects(to.labels) {
			continue
		}
		isolated = true
		for _, r := range policy.Spec.Ingress {
			open := len(r.Ports) == 0 || slices.ContainsFunc(r.Ports, func(p struct{ Port string }) bool { return slices.Contains(port, p.Port) })
			if open && (len(r.From) == 0 || slices.ContainsFunc(r.From, func(p peer) bool { return p.admits(from, to.namespace) })) {
				return true
			}
		}
	}
	return !isolated
}

func (m manifest) openTo(from caller) (open []string) {
	for _, workload := range m.workloads() {
		for _, port := range workload.container().Ports {
			if m.reaches(from, podOf(workload), port.Name, strconv.Itoa(port.Number)) {
				open = append(open, workload.container().Name+":"+port.Name)
			}
		}
	}
	slices.Sort(open)
	return open
}

func podOf(workload object) caller {
	return caller{workload.Metadata.Namespace, workload.Spec.Template.Metadata.Labels}
}

// openMatchPod has the labels that Open Match 1.8's chart gives.
func openMatchPod(namespace, component string) caller {
	return caller{namespace, labels{"app": "open-match", "release": "open-match", "component": component}}
}

func TestNetworkPoliciesLeaveOnlyTheAPIOpen(t *testing.T) {
	t.Parallel()
	m := render(t, values(example, "functions.own.image=own,metrics.namespace=monitoring,networkPolicy.closeOpenMatch=true",
		"networkPolicy.archiveFrom[0].podSelector.matchLabels.app=reports")...)
	part := func(name string) caller { return podOf(m.workloads().named(t, "lineup-"+name)) }
	status := []string{"director:status", "evaluator:status", "frontend:status", "mmf:status", "ratingsvc:status"}
	everything := append([]string{"archive:postgres", "evaluator:grpc", "fn-own:grpc", "mmf:grpc", "ratingsvc:grpc", "redis:redis"}, status...)
	for name, c := range map[string]struct {
		from        caller
		besidesAPI  []string
		reachesCore bool
	}{
		"a neighbour":               {caller{namespace: "lineup"}, nil, false},
		"another Lineup":            {caller{"games", part("director").labels}, nil, false},
		"another Open Match":        {openMatchPod("games", "backend"), nil, false},
		"Open Match's frontend":     {openMatchPod("open-match", "frontend"), nil, true},
		"Open Match's backend":      {openMatchPod("open-match", "backend"), []string{"fn-own:grpc", "mmf:grpc"}, true},
		"Open Match's synchronizer": {openMatchPod("open-match", "synchronizer"), []string{"evaluator:grpc"}, true},
		"an analyst's tool":         {caller{"lineup", labels{"app": "reports"}}, []string{"archive:postgres"}, false},
		"Prometheus":                {caller{namespace: "monitoring"}, status, false},
		"a studio's function":       {part("fn-own"), nil, true},
		"the director":              {part("director"), everything, true},
		"the frontend":              {part("frontend"), everything, true},
		"the rating service":        {part("ratingsvc"), everything, true},
	} {
		want := slices.Sorted(slices.Values(append([]string{"frontend:grpc", "frontend:http"}, c.besidesAPI...)))
		same(t, "what is open to "+name, want, m.openTo(c.from))
		same(t, name+" reaches Open Match", c.reachesCore, m.reaches(c.from, openMatchPod("open-match", "query"), "grpc", "50503"))
	}
}

func TestTheAPICanBeNarrowed(t *testing.T) {
	t.Parallel()
	m := render(t, values(example, "networkPolicy.apiFrom[0].podSelector.matchLabels.app=gateway")...)
	same(t, "what is open to the gateway", []string{"frontend:grpc", "frontend:http"}, m.openTo(caller{"lineup", labels{"app": "gateway"}}))
	same(t, "what is open to others", nil, m.openTo(caller{namespace: "lineup"}))
}
