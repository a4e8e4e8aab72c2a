package install

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// loopback runs a manifest's containers as processes. It changes only hosts, ports and mount paths.
type loopback struct {
	t       *testing.T
	objects manifest
	// secrets holds the entries of the Secrets, by name.
	secrets map[string]labels
	// hosts maps each HOST:PORT of the cluster, and ports each CONTAINER:PORT by name and by number, to a loopback address.
	hosts, ports map[string]string
	// root has a folder for each container, which stands for its /.
	root      string
	processes map[string]*rig.Process
}

func newLoopback(t *testing.T, objects manifest, secrets map[string]labels) *loopback {
	t.Helper()
	core := rig.Address(t)
	l := &loopback{t, objects, secrets, labels{
		"open-match-query.open-match.svc:50503":    core,
		"open-match-frontend.open-match.svc:50504": core,
		"open-match-backend.open-match.svc:50505":  core,
	}, labels{"core:grpc": core}, t.TempDir(), map[string]*rig.Process{}}
	for _, secret := range objects.all("Secret") {
		secrets[secret.Metadata.Name] = labels{}
		for key, encoded := range secret.Data {
			value, err := base64.StdEncoding.DecodeString(encoded)
			check(t, err)
			secrets[secret.Metadata.Name][key] = string(value)
		}
	}
	for _, workload := range objects.workloads() {
		c := workload.container()
		for _, port := range c.Ports {
			address := rig.Address(t)
			l.ports[c.Name+":"+port.Name], l.ports[c.Name+":"+strconv.Itoa(port.Number)] = address, address
		}
		for _, service := range objects.all("Service") {
			for _, port := range service.Spec.Ports {
				// A headless Service forwards nothing, so its own port must be the container's.
				target := port.TargetPort
				if service.Spec.ClusterIP == "None" {
					target = strconv.Itoa(port.Port)
				}
				if service.serves(workload) {
					l.hosts[fmt.Sprintf("%s.%s.svc:%d", service.Metadata.Name, service.Metadata.Namespace, port.Port)] = l.port(c.Name, target)
				}
			}
		}
	}
	return l
}

func lookUp(t *testing.T, in labels, key string) string {
	t.Helper()
	value, found := in[key]
	if !found {
		t.Fatalf("nothing provides %s", key)
	}
	return value
}

func (l *loopback) port(container, port string) string {
	l.t.Helper()
	return lookUp(l.t, l.ports, container+":"+port)
}

var clusterAddress = regexp.MustCompile(`[\w.-]+\.svc:\d+`)

func (l *loopback) mapHosts(text string) string {
	return clusterAddress.ReplaceAllStringFunc(text, func(address string) string { return lookUp(l.t, l.hosts, address) })
}

// mount writes every container's files, as the kubelet does at the start and after each change.
func (l *loopback) mount() {
	for _, workload := range l.objects.workloads() {
		c := workload.container()
		for _, mount := range c.Mounts {
			if mount.SubPath != "" {
				l.t.Errorf("%s mounts a subPath, which Kubernetes never updates", c.Name)
			}
			folder := filepath.Join(l.root, c.Name, mount.Path)
			check(l.t, os.MkdirAll(folder, 0o700))
			for _, v := range workload.Spec.Template.Spec.Volumes {
				if v.Name == mount.Name {
					l.fill(folder, v)
				}
			}
		}
	}
}

func (l *loopback) fill(folder string, v volume) {
	for key, text := range l.secrets[v.Secret.Name] {
		write(l.t, filepath.Join(folder, key), text)
	}
	for _, source := range v.Projected.Sources {
		if name := source.ConfigMap.Name; name != "" {
			for key, text := range l.objects.all("ConfigMap").named(l.t, name).Data {
				write(l.t, filepath.Join(folder, key), l.mapHosts(text))
			}
		}
		for _, item := range source.Secret.Items {
			write(l.t, filepath.Join(folder, item.Path), lookUp(l.t, l.secrets[source.Secret.Name], item.Key))
		}
	}
}

func (l *loopback) command(c container) (command rig.Command) {
	// As in Kubernetes, $(NAME) is a variable from further up.
	var references []string
	translate := func(text string) string {
		text = l.mapHosts(strings.NewReplacer(references...).Replace(text))
		if port, listens := strings.CutPrefix(text, ":"); listens {
			return l.port(c.Name, port)
		}
		if strings.HasPrefix(text, "/") {
			return filepath.Join(l.root, c.Name, text)
		}
		return text
	}
	for _, v := range c.Env {
		value := translate(v.Value)
		if secret := v.From.Secret; secret.Name != "" {
			value = lookUp(l.t, l.secrets[secret.Name], secret.Key)
			value = strings.ReplaceAll(value, "=/", "="+filepath.Join(l.root, c.Name)+"/") // paths among a URL's options
		}
		command.Env, references = append(command.Env, v.Name+"="+value), append(references, "$("+v.Name+")", value)
	}
	for _, arg := range c.Args {
		command.Args = append(command.Args, translate(arg))
	}
	switch {
	case c.Name == "redis":
		at := slices.Index(command.Args, "--port") + 1
		host, port, err := net.SplitHostPort(l.port(c.Name, command.Args[at]))
		check(l.t, err)
		command.Args[at] = port
		command.Program, command.Args, command.Ready = c.Command[0], append(command.Args, "--bind", host), "Ready to accept connections"
	case strings.HasPrefix(c.Name, "fn-"):
		command.Env, command.Ready = append(command.Env, pluginVariable+"=1"), "serving the match function"
	}
	return command
}

// start starts Redis, the archive, the services, and the local core with the evaluator that Open Match's values name.
// It returns once every probe passes.
func (l *loopback) start(coreFlags ...string) {
	var openMatch struct {
		Evaluator struct {
			Host string `yaml:"hostName"`
			Port string `yaml:"grpcPort"`
		}
	}
	check(l.t, yaml.Unmarshal([]byte(read(l.t, openMatchValues)), &openMatch))
	startCore(l.t, l.port("core", "grpc"), lookUp(l.t, l.hosts, openMatch.Evaluator.Host+":"+openMatch.Evaluator.Port), coreFlags...)

	l.mount()
	for _, workload := range slices.Concat(l.objects.all("StatefulSet"), l.objects.all("Deployment")) {
		c := workload.container()
		if command := l.command(c); c.Name == "archive" {
			l.processes[c.Name] = startArchive(l.t, slices.Concat(c.Command, command.Args), command.Env, l.port(c.Name, "postgres"))
		} else {
			l.processes[c.Name] = rig.Spawn(l.t, c.Name, command)
		}
	}
	for _, workload := range l.objects.all("Deployment") {
		c := workload.container()
		for _, p := range []probe{c.Startup, c.Liveness, c.Readiness} {
			l.awaitAnswer(c.Name, cmp.Or(p.HTTP.Port, p.TCP.Port), p.HTTP.Path)
		}
		if scrape := workload.Spec.Template.Metadata.Annotations; !strings.HasPrefix(c.Name, "fn-") {
			l.awaitAnswer(c.Name, scrape["prometheus.io/port"], scrape["prometheus.io/path"])
		}
	}
}

// awaitAnswer waits for HTTP's OK at a path, or with none for a connection.
func (l *loopback) awaitAnswer(container, port, path string) {
	p := l.processes[container]
	p.Status = l.port(container, port)
	rig.Await(l.t, container+" to answer at "+port+path, func() bool {
		if path != "" {
			return p.Probe(path) == http.StatusOK
		}
		conn, err := new(net.Dialer).DialContext(l.t.Context(), "tcp", p.Status)
		return err == nil && conn.Close() == nil
	})
}

func startCore(t *testing.T, address, evaluator string, flags ...string) {
	t.Helper()
	args := []string{"core", "--grpc=" + address, "--http=" + rig.Address(t), "--evaluator=" + evaluator, "--cycle=100ms"}
	rig.Spawn(t, "core", rig.Command{Args: append(args, flags...)})
}
