package sdk

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var _ = register(language{name: "cpp", driver: func(t *testing.T) rig.Command {
	t.Helper()
	return rig.Command{Program: filepath.Join(buildCpp(t), "lineup_driver")}
}})

// cppFlags are those of a strict game, and then any in CXXFLAGS, such as a sanitizer's.
func cppFlags() string {
	return "-DCMAKE_CXX_FLAGS=-O0 -fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror " + os.Getenv("CXXFLAGS")
}

// buildCpp builds in a folder that git ignores, so that only the first test to ask waits for it.
func buildCpp(t *testing.T) string {
	t.Helper()
	cmake, source, build := need(t, "cmake"), checkout(t, "sdk/cpp"), checkout(t, "sdk/cpp/build/tests")
	need(t, "c++")
	need(t, "make")
	// Go's cache of test results knows only of the files that the test itself has looked at.
	must(t, filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "build" {
			return fs.SkipDir
		} else if err == nil {
			_, err = os.Stat(path)
		}
		return err
	}))
	// As one file, the library takes a fraction of the time.
	output, err := exec.CommandContext(t.Context(), cmake, "-S", source, "-B", build, cppFlags(),
		"-DLINEUP_TESTS=ON", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0").CombinedOutput()
	switch {
	case err == nil:
	case strings.Contains(string(output), "Could NOT find CURL"), strings.Contains(string(output), `"Findnlohmann_json.cmake"`):
		lacking(t, "the headers of libcurl and nlohmann/json")
	default:
		t.Fatalf("cmake: %v\n%s", err, output)
	}
	runIn(t, build, cmake, "--build", ".", "--parallel", "2")
	return build
}

func TestCppUnits(t *testing.T) {
	build := buildCpp(t)
	units := filepath.Join(build, "lineup_tests")
	runIn(t, build, units)

	t.Run("where the decimal point has two bytes", func(t *testing.T) {
		if _, err := os.Stat("/usr/share/i18n/locales/ps_AF"); err != nil {
			lacking(t, "the sources of glibc's locales")
		}
		locales := t.TempDir()
		runIn(t, locales, need(t, "localedef"), "-i", "ps_AF", "-f", "UTF-8", "./ps_AF")
		rig.Equal(t, "the output", runIn(t, build, "env", "LOCPATH="+locales, "LC_ALL=ps_AF", units), "the decimal point is \u066b\n")
	})
}

func TestCppReadmePlaysAMatch(t *testing.T) {
	const readme = "sdk/cpp/README.md"
	build, cmake, prefix, project := buildCpp(t), need(t, "cmake"), t.TempDir(), t.TempDir()
	runIn(t, build, cmake, "--install", ".", "--prefix", prefix)
	code := codeBlocks(t, readme, "cpp")
	checkShort(t, code[0])
	for name, text := range map[string]string{"CMakeLists.txt": codeBlocks(t, readme, "cmake")[0], "player.cpp": code[0], "server.cpp": code[1]} {
		must(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
	}
	runIn(t, project, cmake, "-B", "build", "-DCMAKE_PREFIX_PATH="+prefix, cppFlags())
	runIn(t, project, cmake, "--build", "build", "--parallel", "2")
	newStage(t).play(rig.Command{Program: filepath.Join(project, "build", "player")}, rig.Command{Program: filepath.Join(project, "build", "server")})
}
