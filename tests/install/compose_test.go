package install

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

type composeFile struct {
	Services map[string]struct {
		Image                        string
		Entrypoint, Command, Volumes []string
		Environment                  labels
	}
	Configs map[string]struct{ Content string }
}

func readCompose(t *testing.T) (file composeFile) {
	t.Helper()
	text := regexp.MustCompile(`\$\{\w+:-(.*?)\}`).ReplaceAllString(read(t, "../../install/compose.yaml"), "$1")
	text = regexp.MustCompile(`\$\{LINEUP_BACKEND_KEY:\?.*?\}`).ReplaceAllString(text, backendKey)
	check(t, yaml.Unmarshal([]byte(text), &file))
	return file
}

func TestTheComposeFileMakesAMatch(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	t.Parallel()
	file := readCompose(t)
	var openMatch struct {
		API map[string]struct{ Hostname, Grpcport string }
	}
	check(t, yaml.Unmarshal([]byte(file.Configs["om-default"].Content), &openMatch))
	addressOf := func(name string) string { return openMatch.API[name].Hostname + ":" + openMatch.API[name].Grpcport }

	core := rig.Address(t)
	hosts := labels{"redis:6379": redistest.Start(t).Addr, addressOf("frontend"): core, addressOf("backend"): core, addressOf("query"): core}
	for name, service := range file.Services {
		for _, value := range service.Environment {
			if strings.HasPrefix(value, ":") {
				hosts[name+value] = rig.Address(t)
			}
		}
	}
	hosts["archive:5432"] = rig.Address(t)
	archive := file.Services["archive"]
	script := strings.Split(archive.Volumes[0], ":")
	same(t, "the archive's entry point", []string{"sh", script[1]}, archive.Entrypoint)
	startArchive(t, []string{"sh", "-c", read(t, filepath.Join("../../install", script[0])), script[1]},
		[]string{"ARCHIVE_PASSWORD=" + archive.Environment["ARCHIVE_PASSWORD"]}, hosts["archive:5432"])
	var inDirector []string
	startCore(t, core, lookUp(t, hosts, addressOf("evaluator")))
	for name, service := range file.Services {
		if service.Image != "" {
			continue
		}
		mount := strings.Split(service.Volumes[0], ":")
		folder, err := filepath.Abs(filepath.Join("../../install", mount[0]))
		check(t, err)
		command := rig.Command{Args: service.Command}
		for variable, value := range service.Environment {
			if strings.HasPrefix(value, ":") {
				value = name + value
			}
			value = regexp.MustCompile(`[\w-]+:\d+\b`).ReplaceAllStringFunc(value, func(address string) string { return lookUp(t, hosts, address) })
			command.Env = append(command.Env, variable+"="+strings.Replace(value, mount[1], folder, 1))
		}
		if rig.Spawn(t, name, command); name == "director" {
			inDirector = command.Env
		}
	}
	same(t, "the server", "127.0.0.1:7777", dial(t, lookUp(t, hosts, "frontend:9090"), nil).duel("duel"))
	expectTickets(t, inDirector, "duel")
}

func TestTheBuildContextHasEveryPackage(t *testing.T) {
	t.Parallel()
	const module = "github.com/lineup-mm/lineup"
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module).Output()
	check(t, err)
	rules := strings.Fields(read(t, "../../.dockerignore"))
	for path := range strings.FieldsSeq(string(packages)) {
		folder, ours := strings.CutPrefix(path, module+"/")
		if ours && !slices.ContainsFunc(rules, func(rule string) bool { return strings.HasPrefix("!"+folder+"/", rule+"/") }) {
			t.Errorf(".dockerignore keeps %s out of the image's build", folder)
		}
	}
}
