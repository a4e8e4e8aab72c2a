package install

import (
	"encoding/base64"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const startScript = chart + "/files/start-postgres.sh"

// archiveCommand runs the command line of the archive's container with this machine's PostgreSQL, and a new folder for its volume.
func archiveCommand(t *testing.T, line, env []string, address string) rig.Command {
	t.Helper()
	programs := archivetest.Programs(t)
	if programs == "" {
		t.Skip("PostgreSQL is not installed")
	}
	volume, err := os.MkdirTemp("", "lineup-postgres-") //nolint:usetesting // Another user could not enter the test's own folder.
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(volume) })
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		check(t, os.Chown(volume, 65534, 65534))
		line = append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=QUIT"}, line...)
	}
	host, port, err := net.SplitHostPort(address)
	check(t, err)
	return rig.Command{
		Program: line[0], Args: slices.Concat(line[1:], []string{"-h", host, "-p", port}), Ready: "ready to accept connections",
		Env: append(env, "PATH="+programs+":"+os.Getenv("PATH"), "PGDATA="+volume+"/archive", "PGHOST="+volume, "LC_ALL=C"),
	}
}

func startArchive(t *testing.T, line, env []string, address string) *rig.Process {
	t.Helper()
	p := rig.Spawn(t, "archive", archiveCommand(t, line, env, address))
	t.Cleanup(p.Stop) // A kill would leave its shared memory behind.
	return p
}

// expectTickets waits until a command with a container's variables, and no flag for the archive, finds a duel's tickets there.
func expectTickets(t *testing.T, env []string, playlist string) {
	t.Helper()
	rig.Await(t, "the tickets of "+playlist+" to be in the archive", func() bool {
		output, _ := rig.Run(t, rig.Command{Args: []string{"archive", "recording", "--playlist", playlist}, Env: env})
		return strings.Contains(output, "Exported tickets: 2.")
	})
}

func TestTheArchivesVolumeTakesANewPasswordAndOutlivesAKill(t *testing.T) {
	if testing.Short() {
		t.Skip("starts PostgreSQL")
	}
	t.Parallel()
	const first, second = "first", `it's $(a) \1 & "b"/;`
	address := rig.Address(t)
	command := archiveCommand(t, []string{"sh", "-c", read(t, startScript), "start"}, nil, address)
	start := func(password string) *rig.Process {
		command.Env = append(command.Env, "ARCHIVE_PASSWORD="+password)
		return rig.Spawn(t, "archive", command)
	}
	try := func(user, password, statement string) error {
		db := archivetest.Connect(t, "postgres://"+url.UserPassword(user, password).String()+"@"+address+"/lineup?sslmode=disable")
		defer db.Close()
		_, err := db.ExecContext(t.Context(), statement)
		return err
	}
	server := start(first)
	check(t, try("lineup", first, `CREATE TABLE kept ()`))
	server.Stop()

	// A container's first process has the id that the killed server left in its lock file.
	command.Args[slices.Index(command.Args, "-c")+1] = `echo $$ >"$PGDATA/postmaster.pid"` + "\n" + read(t, startScript)
	server = start(second)
	defer server.Stop()
	check(t, try("lineup", second, `SELECT FROM kept`))
	for want, err := range map[string]error{
		`authentication failed for user "lineup"`:   try("lineup", first, `SELECT 1`),
		`authentication failed for user "postgres"`: try("postgres", second, `SELECT 1`),
		"permission denied":                         try("lineup", second, `CREATE ROLE other`),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, and got %v", want, err)
		}
	}
}

func TestWhichArchiveTheServicesAreGiven(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm for each case")
	}
	t.Parallel()
	const own, outside = "postgres://lineup@lineup-archive.lineup.svc:5432/lineup?sslmode=disable", "postgres://u:hunter2@db/lineup"
	for _, c := range []struct {
		settings string
		upgrade  bool
		// want is LINEUP_ARCHIVE, or the Secret that has it.
		want, class string
	}{
		{"redis.storageClass=fast", true, own, "fast"},
		{"redis.urlSecret=mine", false, own, ""},
		{"redis.urlSecret=mine", true, "", ""},
		{"redis.urlSecret=mine,archive.enabled=true,archive.storageClass=slow", true, own, "slow"},
		{"archive=null", true, "", ""}, // as under --reuse-values, from a chart that had none
		{"archive.enabled=false,archive.urlSecret=mine", false, "none", ""},
		{"archive.urlSecret=mine", false, "mine", ""},
		{"archive.url=" + outside, false, "lineup-archive", ""},
	} {
		t.Run(c.settings, func(t *testing.T) {
			t.Parallel()
			flags := values(example, c.settings)
			if c.upgrade {
				flags = append(flags, "--is-upgrade")
			}
			text, err := newTools(t, "helm").template(flags...)
			check(t, err)
			m := parse(t, text)
			for _, workload := range m.all("Deployment") {
				got, want := "", c.want
				for _, v := range workload.container().Env {
					if v.Name == "LINEUP_ARCHIVE" {
						got += v.Value + v.From.Secret.Name
					}
				}
				if name := workload.container().Name; name == "mmf" || name == "evaluator" {
					want = ""
				}
				same(t, "the archive of "+workload.Metadata.Name, want, got)
			}
			if same(t, "the chart brings one", c.want == own, slices.Contains(m.workloads().names(), "lineup-archive")); c.want == own {
				same(t, "its storage class", c.class, m.workloads().named(t, "lineup-archive").Spec.Claims[0].Spec.Class)
			}
			if c.want == "lineup-archive" {
				same(t, "the Secret", labels{"url": base64.StdEncoding.EncodeToString([]byte(outside))}, m.all("Secret").named(t, c.want).Data)
			}
			same(t, "a password is in plain sight", false, strings.Contains(text, "hunter2"))
		})
	}
}
