package install

import (
	"crypto/rand"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// startAPIServer starts etcd and kube-apiserver on loopback. With no controllers and no nodes, no pod ever runs.
func startAPIServer(t *testing.T) tools {
	t.Helper()
	for _, program := range []string{"etcd", "kube-apiserver", "kubectl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	k := newTools(t, "helm")
	etcd, peer := "http://"+rig.Address(t), "http://"+rig.Address(t)
	rig.Spawn(t, "etcd", rig.Command{Program: "etcd", Ready: "ready to serve client requests", Args: []string{
		"--name=only", "--data-dir=" + filepath.Join(k.home, "etcd"), "--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=only=" + peer,
	}})

	address, token, ca := rig.Address(t), rand.Text(), tlstest.NewCA(t)
	host, port, err := net.SplitHostPort(address)
	check(t, err)
	pair := ca.Issue(host)
	rig.Spawn(t, "kube-apiserver", rig.Command{Program: "kube-apiserver", Ready: "Serving securely", Args: []string{
		"--etcd-servers=" + etcd, "--bind-address=" + host, "--advertise-address=" + host, "--secure-port=" + port, "--permit-address-sharing",
		"--tls-cert-file=" + pair.CertFile, "--tls-private-key-file=" + pair.KeyFile, "--endpoint-reconciler-type=none",
		"--service-account-issuer=test", "--service-account-key-file=" + pair.CertFile, "--service-account-signing-key-file=" + pair.KeyFile,
		"--token-auth-file=" + write(t, filepath.Join(k.home, "tokens"), token+",admin,admin,system:masters\n"),
		"--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24",
	}})
	write(t, k.kubeconfig(), fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": "https://%s", "certificate-authority": %q}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "lineup"}}]}`, address, ca.File, token))
	rig.Await(t, "the API server to be ready", func() bool {
		_, err := k.try("", "kubectl", "get", "--raw=/readyz")
		return err == nil
	})
	return k
}

// dryRun catches what an install lets through: a Deployment that breaks the namespace's security level is only a warning.
func (k tools) dryRun(text string) error {
	_, err := k.try(text, "kubectl", "apply", "--server-side", "--dry-run=server", "--warnings-as-errors", "--filename=-")
	return err
}

func TestInstallUpgradeAndUninstall(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	k := startAPIServer(t)
	k.run("kubectl", "create", "namespace", "open-match")
	k.run("kubectl", "create", "namespace", "lineup")
	k.run("kubectl", "label", "namespace", "lineup", "pod-security.kubernetes.io/enforce=restricted", "pod-security.kubernetes.io/warn=restricted")
	get := func(args ...string) string { return k.run("kubectl", append([]string{"get"}, args...)...) }
	helm := func(verb string, flags []string) string {
		return k.run("helm", slices.Concat([]string{verb, "lineup", chart, "--namespace=lineup"}, flags)...)
	}
	everything := values(example,
		"functions.ladder.image=ladder:test,frontend.autoscaling.enabled=true,api.type=LoadBalancer,imagePullSecrets={pull}",
		"tls.publicSecret=public,tls.internalSecret=internal,metrics.namespace=monitoring,networkPolicy.closeOpenMatch=true",
		"networkPolicy.apiFrom[0].ipBlock.cidr=192.0.2.0/24,allocatorFiles[0].path=a/tls.crt,allocatorFiles[0].secret=a,allocatorFiles[0].key=tls.crt",
		"director.extraEnv[0].name=LINEUP_LOG_LEVEL,director.extraEnv[0].value=debug,director.nodeSelector.pool=core",
		"redis.tolerations[0].operator=Exists,mmf.podLabels.team=online,mmf.podAnnotations.note=text,mmf.priorityClassName=high")

	check(t, k.dryRun(read(t, openMatchRedis)))
	var text string
	for _, flags := range [][]string{values(example), everything} {
		var err error
		text, err = k.template(flags...)
		check(t, err)
		check(t, k.dryRun(text))
	}
	if err := k.dryRun(strings.ReplaceAll(text, "runAsNonRoot: true", "runAsNonRoot: false")); err == nil || !strings.Contains(err.Error(), "restricted") {
		t.Fatalf("the dry run did not refuse pods that may be root: %v", err)
	}

	if notes := helm("install", values(example)); !strings.Contains(notes, "exec deploy/lineup-director -- /lineup doctor") {
		t.Errorf("the notes do not point at the doctor:\n%s", notes)
	}
	password := func() string {
		return get("secret", "lineup-redis", "lineup-archive", "--output=jsonpath={.items[*].data.password}")
	}
	generations := func() string {
		return get("deployments,statefulsets", "--output=jsonpath={.items[*].metadata.generation}")
	}
	first := password()

	helm("upgrade", []string{"--reuse-values", "--set-file=config=" + configFile(t, playlists)})
	same(t, "the config", playlists, get("configmap", "lineup-config", `--output=jsonpath={.data.lineup\.yaml}`))
	same(t, "the workloads' generations after a new config", "1 1 1 1 1 1 1", generations())

	helm("upgrade", everything)
	same(t, "the passwords of Redis and the archive", first, password())
	same(t, "the function's image", "ladder:test", get("deployment", "lineup-fn-ladder", "--output=jsonpath={..image}"))
	same(t, "the fate of Redis's volume", "Retain", get("statefulset", "lineup-redis", "--output=jsonpath={..whenDeleted}"))

	helm("upgrade", []string{"--reset-then-reuse-values", "--set=redis.urlSecret=store"})
	same(t, "what is left beside an outside Redis", "statefulset.apps/lineup-archive\n", get("statefulsets", "--output=name"))

	k.run("helm", "rollback", "lineup", "1", "--namespace=lineup")
	same(t, "the config after a rollback", read(t, example), get("configmap", "lineup-config", `--output=jsonpath={.data.lineup\.yaml}`))

	k.run("helm", "uninstall", "lineup", "--namespace=lineup")
	same(t, "what is left", "", get("deployments,statefulsets,services,configmaps,secrets,networkpolicies,pdb,hpa",
		"--all-namespaces", "--selector=app.kubernetes.io/name=lineup", "--output=name"))
}
