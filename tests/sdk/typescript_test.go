package sdk

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var _ = register(language{name: "typescript", driver: func(t *testing.T) rig.Command {
	t.Helper()
	return rig.Command{Program: need(t, "node"), Args: []string{filepath.Join(buildTypeScript(t), "driver", "driver.js")}}
}})

// buildTypeScript builds the package, its driver and its unit tests, and returns the folder of the last two.
// The tests that build in the checkout take turns, so none of them is parallel.
func buildTypeScript(t *testing.T) string {
	t.Helper()
	npm, folder := need(t, "npm"), checkout(t, "sdk/typescript")
	if !typeScriptIsBuilt {
		runIn(t, filepath.Dir(folder), npm, "install", "--workspace", "typescript", "--no-save")
		runIn(t, folder, npm, "run", "build:test")
		typeScriptIsBuilt = true
	}
	return filepath.Join(folder, "build")
}

var typeScriptIsBuilt bool

func TestTypeScriptsOwnTests(t *testing.T) {
	runIn(t, buildTypeScript(t), need(t, "node"), "--test", "--test-timeout=60000", "test/client.test.js")
}

func TestTypeScriptsREADMEPlaysAMatch(t *testing.T) {
	const readme = "sdk/typescript/README.md"
	node, project := need(t, "node"), t.TempDir()
	runIn(t, project, need(t, "npm"), "init", "--yes")
	t.Setenv("LINEUP", checkout(t, "."))
	runIn(t, project, need(t, "sh"), "-ec", codeBlocks(t, readme, "sh")[0])

	code := codeBlocks(t, readme, "js")
	checkShort(t, code[0])
	save := func(name, text string) rig.Command {
		path := filepath.Join(project, name)
		must(t, os.WriteFile(path, []byte(text), 0o600))
		return rig.Command{Program: node, Args: []string{path}}
	}
	newStage(t).play(save("player.mjs", code[0]), save("server.mjs", code[1]))

	// The package's types must stand in a project that has none of Node's.
	save("typed.mts", `import { PlayerClient } from "@lineup-mm/client";
		export const token: string = (await new PlayerClient("", "", "").findMatch([], { attributes: { level: 1 } })).joinToken;
		// @ts-expect-error
		new PlayerClient("", "", "").on("party", (party) => party.id);`)
	runIn(t, project, node, checkout(t, "sdk/node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "--skipDefaultLibCheck", "--module", "nodenext", "typed.mts")
}

func TestTypeScriptsLockFileNamesNoRegistry(t *testing.T) {
	lock, err := os.ReadFile(checkout(t, "sdk/package-lock.json"))
	must(t, err)
	if found := regexp.MustCompile(`"resolved": "\w+://.*`).Find(lock); found != nil {
		t.Errorf("the lock file has %s", found)
	}
}
