package install

import (
	"slices"
	"testing"
)

// These types have only the fields that the tests read. The API server's test checks the rest.

type labels = map[string]string

type object struct {
	Kind     string
	Metadata metadata
	Data     map[string]string
	Spec     struct {
		Replicas *int
		Template podTemplate
		Claims   []struct {
			Spec struct {
				Class string `yaml:"storageClassName"`
			}
		} `yaml:"volumeClaimTemplates"`
		ClusterIP string `yaml:"clusterIP"`
		// Selector is labels for a Service, and has matchLabels for the others.
		Selector map[string]any
		Ports    []struct {
			Port       int
			TargetPort string `yaml:"targetPort"`
		}
		PodSelector selector `yaml:"podSelector"`
		Ingress     []rule
		// These are of GKE's kinds.
		TimeoutSec  int    `yaml:"timeoutSec"`
		HealthCheck labels `yaml:"healthCheck"`
		Default     map[string]any
	}
}

type metadata struct {
	Name, Namespace     string
	Labels, Annotations labels
}

type podTemplate struct {
	Metadata metadata
	Spec     struct {
		Containers []container
		Volumes    []volume
	}
}

type container struct {
	Name, Image   string
	Command, Args []string
	Env           []variable
	Ports         []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name    string
		Path    string `yaml:"mountPath"`
		SubPath string `yaml:"subPath"`
	} `yaml:"volumeMounts"`
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type variable struct {
	Name, Value string
	From        struct {
		Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
	} `yaml:"valueFrom"`
}

type probe struct {
	HTTP struct{ Path, Port string } `yaml:"httpGet"`
	TCP  struct{ Port string }       `yaml:"tcpSocket"`
}

type volume struct {
	Name   string
	Secret struct {
		Name string `yaml:"secretName"`
	}
	Projected struct {
		Sources []struct {
			ConfigMap projection `yaml:"configMap"`
			Secret    projection
		}
	}
}

type projection struct {
	Name  string
	Items []struct{ Key, Path string }
}

type rule struct {
	Ports []struct{ Port string }
	From  []peer
}

type peer struct {
	Pods       *selector `yaml:"podSelector"`
	Namespaces *selector `yaml:"namespaceSelector"`
}

type selector struct {
	Labels labels `yaml:"matchLabels"`
	// Expressions are all taken to have the operator In.
	Expressions []struct {
		Key    string
		Values []string
	} `yaml:"matchExpressions"`
}

func (s selector) selects(has labels) bool {
	for key, value := range s.Labels {
		if has[key] != value {
			return false
		}
	}
	for _, e := range s.Expressions {
		if !slices.Contains(e.Values, has[e.Key]) {
			return false
		}
	}
	return true
}

// serves reports whether a Service selects a workload's pods.
func (o object) serves(workload object) bool {
	for key, value := range o.Spec.Selector {
		if workload.Spec.Template.Metadata.Labels[key] != value {
			return false
		}
	}
	return true
}

func (o object) container() container { return o.Spec.Template.Spec.Containers[0] }

func (c container) variables(name string) (values []string) {
	for _, v := range c.Env {
		if v.Name == name {
			values = append(values, v.Value)
		}
	}
	return values
}

type manifest []object

func (m manifest) all(kinds ...string) manifest {
	return slices.DeleteFunc(slices.Clone(m), func(o object) bool { return !slices.Contains(kinds, o.Kind) })
}

func (m manifest) workloads() manifest { return m.all("Deployment", "StatefulSet") }

func (m manifest) names() (names []string) {
	for _, o := range m {
		names = append(names, o.Metadata.Name)
	}
	slices.Sort(names)
	return names
}

func (m manifest) named(t *testing.T, name string) object {
	t.Helper()
	at := slices.IndexFunc(m, func(o object) bool { return o.Metadata.Name == name })
	if at < 0 {
		t.Fatalf("%s is not among %q", name, m.names())
	}
	return m[at]
}
