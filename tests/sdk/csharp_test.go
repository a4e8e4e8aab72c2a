package sdk

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var _ = register(language{name: "csharp", driver: func(t *testing.T) rig.Command {
	t.Helper()
	return findDotnet(t).program(t, "Driver")
}})

// dotnetEnv keeps the SDK off the network, and has it leave no server running.
var dotnetEnv = strings.Fields(`DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
	DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_EnableDiagnostics=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false NuGetAudit=false`)

// dotnet is the path of the SDK's program.
type dotnet string

// findDotnet prefers the SDK that .ci/run installs.
func findDotnet(t *testing.T) dotnet {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	installed, _ := exec.LookPath(filepath.Join(cache, "lineup/dotnet-sdk-8/lib/dotnet/dotnet")) // It is empty if there is none.
	path := need(t, cmp.Or(installed, "dotnet"))
	// A later SDK would fetch the libraries of .NET 8 from a registry.
	if !strings.Contains("\n"+dotnet(path).run(t, ".", "--list-sdks"), "\n8.") {
		lacking(t, "the .NET 8 SDK")
	}
	// Go would reuse an earlier outcome, unless the test itself looks at the files that the builds read.
	must(t, filepath.WalkDir(checkout(t, "sdk/csharp"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "artifacts" {
			return filepath.SkipDir
		}
		_, statErr := os.Stat(path)
		return cmp.Or(err, statErr)
	}))
	return dotnet(path)
}

func (d dotnet) run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return runWith(t, dir, rig.Command{Program: string(d), Args: args, Env: dotnetEnv})
}

func runWith(t *testing.T, dir string, command rig.Command) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command.Program, command.Args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), command.Env)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// program builds one of the tests' programs. With LINEUP_TEST_MONO=1 it is run on Mono, which Unity's runtime comes from.
func (d dotnet) program(t *testing.T, name string) rig.Command {
	t.Helper()
	d.run(t, checkout(t, "sdk/csharp"), "build", strings.ToLower(name), "-c", "Release")
	runtime := string(d)
	if os.Getenv("LINEUP_TEST_MONO") == "1" {
		runtime = need(t, "mono")
	}
	return rig.Command{Program: runtime, Args: []string{checkout(t, "sdk/csharp/artifacts/bin/"+name+"/release/"+name+".dll")}, Env: dotnetEnv}
}

func TestCSharpPassesItsOwnTests(t *testing.T) {
	output := runWith(t, t.TempDir(), findDotnet(t).program(t, "Tests"))
	if !strings.HasPrefix(output, "ok ") {
		t.Errorf("no test ran:\n%s", output)
	}
}

func TestCSharpReadmePlaysAMatch(t *testing.T) {
	d, code := findDotnet(t), codeBlocks(t, "sdk/csharp/README.md", "csharp")
	checkShort(t, code[0])
	dir := t.TempDir()
	d.run(t, dir, "pack", checkout(t, "sdk/csharp/nuget"), "-o", "packages")
	write := func(path, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644))
	}
	// NuGet would otherwise keep the first 0.1.0 that it ever saw.
	write("nuget.config", `<configuration><config><add key="globalPackagesFolder" value="installed"/></config>
		<packageSources><clear/><add key="local" value="packages"/></packageSources></configuration>`)
	var programs []rig.Command
	for i, name := range []string{"player", "server"} {
		write(name+"/Program.cs", code[i])
		write(name+"/"+name+".csproj", `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework>
			<Nullable>enable</Nullable><TreatWarningsAsErrors>true</TreatWarningsAsErrors><UseAppHost>false</UseAppHost><RunAnalyzers>false</RunAnalyzers></PropertyGroup>
			<ItemGroup><PackageReference Include="Lineup.Client" Version="0.1.0"/></ItemGroup></Project>`)
		d.run(t, dir, "build", name, "-o", "built")
		programs = append(programs, rig.Command{Program: string(d), Args: []string{filepath.Join(dir, "built", name+".dll")}, Env: dotnetEnv})
	}
	newStage(t).play(programs[0], programs[1])
}
