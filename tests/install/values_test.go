package install

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBadValuesAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm for each case")
	}
	t.Parallel()
	// Helm reports all of the schema's faults, and the chart all of its own, so one run checks many.
	for name, faults := range map[string]map[string]string{
		"schema": {
			"replica=3":                        "replica",
			"frontend.limits.cpu=1":            "frontend",
			"mmf.autoscaling.max=3":            "max",
			"auth.entries.backend=keys":        "backend",
			"redis.password=secret":            "password",
			"archive.retention=90d":            "retention",
			"api.httpPort=70000":               "httpPort",
			"director.replicas=two":            "replicas",
			"mmf.resources.limits.memory=512m": "memory",
			"deployment=eu west":               "deployment",
			"openMatch.query=om-query":         "query",
			"functions.ladder.replicas=1":      "ladder",
			"functions.Bad_Name.image=x":       "Bad_Name",
			"api.corsOrigins={example.com}":    "corsOrigins",
			"allocatorFiles[0].path=../tls.crt,allocatorFiles[0].secret=s,allocatorFiles[0].key=k": "allocatorFiles",
		},
		"missing": {
			"image=":                          "image is empty",
			"auth.secret=":                    "no authentication",
			"existingConfigMap=":              "There are no playlists",
			"ratingsvc.enabled=false":         "external.ratingsvc",
			"mmf.enabled=false":               "external.mmf",
			"tls.requireClient=true":          "needs tls.internalSecret",
			"archive.image=":                  "reset-then-reuse-values",
			"redis.wait=1":                    "needs redis.urlSecret",
			"metrics.podMonitor.enabled=true": "needs metrics.namespace",
		},
		"at odds": {
			"auth.insecure=true":                      "no credentials",
			"archive.url=db:5432":                     "must begin with postgres",
			"archive.urlSecret=mine":                  "archive.urlSecret, not both",
			"ruleSets.a=teams":                        "put each rule set in that ConfigMap",
			"api.type=LoadBalancer":                   "needs api.type ClusterIP",
			"config=playlists,existingConfigMap=mine": "config or existingConfigMap, not both",
			"auth.jwks=https://example.com/keys,auth.entries.jwks=keys":    "auth.entries.jwks, not both",
			"mmf.autoscaling.enabled=true,mmf.autoscaling.minReplicas=9":   "above its maxReplicas",
			"networkPolicy.closeOpenMatch=true,openMatch.namespace=lineup": "a namespace of its own",
		},
		"empty": {
			"auth.entries.backendKeys=": "no authentication",
			"config=lineup.yaml":        "not its name",
			`ruleSets.a\.json=a.json`:   "no teams in a.json",
			"ruleSets.b.json=teams":     "Escape the dot",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := slices.Sorted(maps.Keys(faults))
			_, err := newTools(t, "helm").template(values("", settings...)...)
			if err == nil {
				t.Fatalf("%q were accepted", settings)
			}
			for setting, want := range faults {
				if !regexp.MustCompile(`\b` + regexp.QuoteMeta(want) + `\b`).MatchString(err.Error()) {
					t.Errorf("the refusal of %s lacks %q: %v", setting, want, err)
				}
			}
		})
	}
}

func TestSwitches(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm for each case")
	}
	t.Parallel()
	const alone = "auth.secret=,frontend.enabled=false,director.enabled=false,ratingsvc.enabled=false"
	for _, c := range []struct{ config, settings, want string }{
		{example, "logLevel=info", "archive director evaluator frontend mmf ratingsvc redis"},
		{example, "frontend.enabled=false,auth.secret=,archive.enabled=false", "director evaluator mmf ratingsvc redis"},
		{example, "director.enabled=false,evaluator.enabled=false,redis.urlSecret=mine,archive.urlSecret=mine", "frontend mmf ratingsvc"},
		{example, "mmf.enabled=false,ratingsvc.enabled=false,external.mmf=f:1,external.ratingsvc=r:1", "archive director evaluator frontend redis"},
		{"", alone + ",evaluator.enabled=false", "mmf"},
		{"", alone + ",mmf.enabled=false", "evaluator"},
		{"", alone + ",mmf.enabled=false,evaluator.enabled=false,image=,functions.a.image=a,functions.b.image=b,functions.b.enabled=false", "fn-a"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			m := render(t, values(c.config, c.settings)...)
			var want []string
			for name := range strings.FieldsSeq(c.want) {
				want = append(want, "lineup-"+name)
			}
			same(t, "workloads", want, m.workloads().names())
			same(t, "network policies", want, m.all("NetworkPolicy").names())
			same(t, "disruption budgets", m.all("Deployment").names(), m.all("PodDisruptionBudget").names())
			same(t, "a password for Redis", len(m.all("StatefulSet")) > 0, slices.Contains(m.all("Secret").names(), "lineup-redis"))
			same(t, "a key for ratings", strings.Contains(c.want, "ratingsvc") || strings.Contains(c.want, "frontend"), slices.Contains(m.all("Secret").names(), "lineup-ratings-key"))
			for _, service := range m.all("Service") {
				if !slices.ContainsFunc(m.workloads(), service.serves) {
					t.Errorf("the Service %s has no pods", service.Metadata.Name)
				}
				balanced := service.Metadata.Name != "lineup-frontend" && service.Metadata.Name != "lineup-redis" && service.Metadata.Name != "lineup-archive"
				same(t, service.Metadata.Name+" is headless", balanced, service.Spec.ClusterIP == "None")
			}
			for _, workload := range m.workloads() {
				if volumes := workload.Spec.Template.Spec.Volumes; c.config == "" && len(volumes) > 0 {
					t.Errorf("%s needs no files, but has %v", workload.Metadata.Name, volumes)
				}
			}
		})
	}
}

func TestOptions(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm for each case")
	}
	t.Parallel()
	m := render(t, values("",
		"existingConfigMap=mine,redis.passwordSecret=mine,archive.passwordSecret=mine,archive.retention=2160h",
		"auth.ratingsSecret=mine,networkPolicy.enabled=false,openMatch.release=core,openMatch.query=q:1",
		"auth.secret=,auth.jwks=https://example.com/keys,auth.jwtIssuer=login,api.corsOrigins={https://a.example,https://b.example}",
		"auth.jwtPlayerClaim=uid,auth.jwtAudienceClaim=client_id,auth.jwtRequire={a=b,c=d},auth.jwtAbsent={aud}",
		"metrics.annotations=false,metrics.podMonitor.enabled=true,metrics.podMonitor.labels.release=prometheus",
		"frontend.autoscaling.enabled=true,director.disruptionBudget=false,director.extraArgs={--function-budget=2s}",
		"director.extraEnv[0].name=LINEUP_LOG_LEVEL,director.extraEnv[0].value=debug",
		"ratingsvc.enabled=false,external.ratingsvc=ratings:1,evaluator.resources.limits.memory=1.5G",
		"mmf.replicas=3,mmf.extraArgs={--log-level=debug},functions.a.image=a:1,functions.a.disruptionBudget=false,functions.b.image=b:1,functions.b.replicas=0",
	)...)
	part := func(name string) object { return m.workloads().named(t, "lineup-"+name) }

	same(t, "what is switched off", nil, m.all("ConfigMap", "Secret", "NetworkPolicy").names())
	same(t, "autoscalers", []string{"lineup-frontend"}, m.all("HorizontalPodAutoscaler").names())
	same(t, "replicas under an autoscaler", nil, part("frontend").Spec.Replicas)
	same(t, "disruption budgets", []string{"lineup-evaluator", "lineup-fn-b", "lineup-frontend", "lineup-mmf"}, m.all("PodDisruptionBudget").names())
	same(t, "the PodMonitor's label", "prometheus", m.all("PodMonitor").named(t, "lineup-metrics").Metadata.Labels["release"])
	same(t, "annotations", nil, part("mmf").Spec.Template.Metadata.Annotations)
	same(t, "the config's source", "mine", part("mmf").Spec.Template.Spec.Volumes[0].Projected.Sources[0].ConfigMap.Name)
	same(t, "the password's source", "mine", part("redis").container().Env[0].From.Secret.Name)
	same(t, "the director's arguments", []string{"director", "--function-budget=2s"}, part("director").container().Args)
	same(t, "a function's arguments", nil, part("fn-a").container().Args)
	same(t, "a function's image", "a:1", part("fn-a").container().Image)
	same(t, "the functions' replicas", []int{3, 0}, []int{*part("fn-a").Spec.Replicas, *part("fn-b").Spec.Replicas})
	for _, want := range []struct{ part, variable, value string }{
		{"director", "LINEUP_LOG_LEVEL", "debug"},
		{"director", "LINEUP_OM_BACKEND", "core-open-match-backend.open-match.svc:50505"},
		{"director", "LINEUP_ARCHIVE_RETENTION", "2160h"},
		{"director", "LINEUP_OM_QUERY", "q:1"},
		{"director", "LINEUP_RATINGS", "ratings:1"},
		{"frontend", "LINEUP_JWKS", "https://example.com/keys"},
		{"frontend", "LINEUP_JWT_ISSUER", "login"},
		{"frontend", "LINEUP_JWT_PLAYER_CLAIM", "uid"},
		{"frontend", "LINEUP_JWT_AUDIENCE_CLAIM", "client_id"},
		{"frontend", "LINEUP_JWT_REQUIRE", "a=b,c=d"},
		{"frontend", "LINEUP_JWT_ABSENT", "aud"},
		{"frontend", "LINEUP_CORS_ORIGIN", "https://a.example,https://b.example"},
		{"frontend", "LINEUP_RATINGS", "ratings:1"},
		{"evaluator", "GOMEMLIMIT", "1350000000"},
	} {
		same(t, want.part+"'s "+want.variable, []string{want.value}, part(want.part).container().variables(want.variable))
	}
}

func TestGooglesLoadBalancerIsToldOfStreamsAndProbes(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm for each case")
	}
	t.Parallel()
	const gke = "--api-versions=cloud.google.com/v1/BackendConfig,networking.gke.io/v1/GCPBackendPolicy"
	kinds := []string{"BackendConfig", "GCPBackendPolicy", "HealthCheckPolicy"}
	annotations := func(m manifest) labels { return m.all("Service").named(t, "lineup-frontend").Metadata.Annotations }

	m := render(t, append(values(example), gke)...)
	same(t, "the objects", slices.Repeat([]string{"lineup-frontend"}, 3), m.all(kinds...).names())
	same(t, "the annotations", labels{"cloud.google.com/backend-config": `{"default":"lineup-frontend"}`, "cloud.google.com/neg": `{"ingress":true}`}, annotations(m))
	same(t, "an Ingress's timeout", 86400, m.all("BackendConfig")[0].Spec.TimeoutSec)
	same(t, "a Gateway's timeout", map[string]any{"timeoutSec": uint64(86400)}, m.all("GCPBackendPolicy")[0].Spec.Default)
	same(t, "the probe", labels{"type": "HTTP", "port": "8080", "requestPath": "/readyz"}, m.all("BackendConfig")[0].Spec.HealthCheck)

	m = render(t, append(values(example, `tls.publicSecret=public,api.annotations.cloud\.google\.com/neg=mine`), gke)...)
	same(t, "the probe with TLS", "HTTPS", m.all("BackendConfig")[0].Spec.HealthCheck["type"])
	same(t, "the protocols with TLS", `{"grpc":"HTTP2","http":"HTTPS"}`, annotations(m)["cloud.google.com/app-protocols"])
	same(t, "an annotation that was given", "mine", annotations(m)["cloud.google.com/neg"])

	for name, flags := range map[string][]string{"elsewhere": values(example), "when off": append(values(example, "api.googleLoadBalancer=false"), gke)} {
		m = render(t, flags...)
		same(t, "the objects "+name, nil, m.all(kinds...).names())
		same(t, "the annotations "+name, nil, annotations(m))
	}
}

func TestOnlyAnInsecureFrontendIsOpen(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string][]string{"auth.insecure=false": nil, "auth.insecure=true,auth.secret=": {"true"}} {
		frontend := render(t, values(example, settings)...).workloads().named(t, "lineup-frontend")
		same(t, "LINEUP_INSECURE with "+settings, want, frontend.container().variables("LINEUP_INSECURE"))
	}
}

func TestANewConfigArrivesWholeAndRestartsNothing(t *testing.T) {
	t.Parallel()
	const saved = "\ufeff# Zoë's {{ .Release.Name }} \"list\"\r\n---\r\nplaylists:\r\n  - {id: no, teams: {count: 2, size: 1}}\t \r\n"
	before := render(t, values(example)...)
	const ruleSet = "\ufeff// Zoë's\r\n{\"teams\": []}"
	after := render(t, append(values(configFile(t, saved)), `--set-file=ruleSets.ranked\.json=`+configFile(t, ruleSet))...)
	same(t, "the rule set", ruleSet, after.all("ConfigMap").named(t, "lineup-config").Data["ranked.json"])
	same(t, "the file", saved, after.all("ConfigMap").named(t, "lineup-config").Data["lineup.yaml"])
	same(t, "the workloads", before.workloads(), after.workloads())
}

func TestLongReleaseNamesStayValidAndApart(t *testing.T) {
	t.Parallel()
	var names []string
	for _, last := range []string{"a", "b"} {
		flags := values(example, "functions."+strings.Repeat("f", 20)+".image=f")
		text := newTools(t, "helm").run("helm", append([]string{"template", strings.Repeat("r", 52) + last, chart}, flags...)...)
		names = append(names, parse(t, text).all("Service").names()...)
	}
	for i, name := range names {
		if len(name) > 63 || slices.Index(names, name) != i {
			t.Errorf("the Service name %s is too long or taken", name)
		}
	}
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
