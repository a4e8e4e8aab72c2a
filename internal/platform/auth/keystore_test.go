package auth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	"golang.org/x/text/encoding/unicode"
)

func (h *harness) settle() {
	h.t.Helper()
	h.pass(lookInterval)
	h.pass(lookInterval)
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	clean := keyA + "\n# next\n\n" + keyB + "\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for name, text := range map[string]string{
		"clean":    clean,
		"windows":  "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":   utf16,
		"joined":   "\uFEFF" + keyA + "\n\uFEFF" + keyB,
		"spaced":   "  " + keyA + "\u00a0\n\t" + keyB + " ",
		"remarked": keyA + "  # until May\n  #" + keyC + "\n" + keyB + "\t#new",
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, Options{ServerKeys: Secrets{File: newFile(t, text)}})
			h.accepts(keyA, Server)
			h.accepts(keyB, Server)
			h.refuses(keyC, InvalidCredential, "")
		})
	}
}

func TestRotation(t *testing.T) {
	keys, secrets := newFile(t, keyA), newFile(t, secretA)
	h := start(t, Options{BackendKeys: Secrets{Values: []string{keyC}, File: keys}, JWTSecrets: Secrets{File: secrets}})
	write(t, keys, keyA+"\n"+keyB)
	write(t, secrets, secretA+"\n"+secretB)
	h.settle()
	h.accepts(keyA, Backend)
	h.accepts(keyB, Backend)
	h.accepts(h.signedWith(secretA), Player)
	h.accepts(h.signedWith(secretB), Player)

	write(t, keys, keyB)
	write(t, secrets, secretB)
	h.settle()
	h.refuses(keyA, InvalidCredential, "")
	h.refuses(h.signedWith(secretA), InvalidCredential, "not signed")
	h.accepts(keyB, Backend)
	h.accepts(keyC, Backend)
	h.accepts(h.signedWith(secretB), Player)
}

func TestAHalfWrittenKeyNeverCounts(t *testing.T) {
	path := newFile(t, keyA)
	h := start(t, Options{BackendKeys: Secrets{File: path}})
	write(t, path, keyB[:17])
	h.pass(lookInterval)
	h.refuses(keyB[:17], InvalidCredential, "")
	h.accepts(keyA, Backend)
}

func TestABrokenFileKeepsItsKeysAndHoldsUpNoOther(t *testing.T) {
	for why, breakFile := range map[string]func(path string) error{
		"no such file":       os.Remove,
		"is empty":           func(path string) error { return os.Truncate(path, 0) },
		"shorter than":       func(path string) error { return os.WriteFile(path, []byte("hush"), 0o600) },
		"each role needs":    func(path string) error { return os.WriteFile(path, []byte(secretA), 0o600) },
		"not a regular file": func(path string) error { _ = os.Remove(path); return os.Mkdir(path, 0o700) },
	} {
		t.Run(why, func(t *testing.T) {
			viewers, servers := newFile(t, keyA), newFile(t, keyB)
			h := start(t, Options{BackendKeys: values(secretA), ViewerKeys: Secrets{File: viewers}, ServerKeys: Secrets{File: servers}})
			must(t, breakFile(viewers))
			write(t, servers, keyC)
			h.settle()
			h.settle()
			h.accepts(keyA, Viewer)
			h.accepts(secretA, Backend)
			h.accepts(keyC, Server)
			h.refuses(keyB, InvalidCredential, "")
			if logged := h.logged(logrus.ErrorLevel); !strings.Contains(logged, why) || strings.Count(logged, "\n") != 1 {
				t.Errorf("want one error with %q, got:\n%s", why, logged)
			}

			must(t, os.RemoveAll(viewers))
			write(t, viewers, keyB)
			h.settle()
			h.accepts(keyB, Viewer)
		})
	}
}

func TestCommentingOutTheLastKeyRevokesItAndOpensNothing(t *testing.T) {
	keys, secrets := newFile(t, keyA), newFile(t, secretA)
	options := Options{BackendKeys: Secrets{File: keys}, JWTSecrets: Secrets{File: secrets}}
	running := start(t, options)
	write(t, keys, "# "+keyA)
	write(t, secrets, "# "+secretA)
	running.settle()
	for _, h := range []*harness{running, start(t, options)} {
		if !h.Enabled() {
			t.Error("authentication went off")
		}
		h.refuses(keyA, InvalidCredential, "")
		h.refuses(h.signedWith(secretA), InvalidCredential, "")
		h.refuses(h.signedWith(""), InvalidCredential, "")
	}
}

func TestAKubernetesSecretSwapsKeysBetweenRoles(t *testing.T) {
	mount := t.TempDir()
	publish := func(backend, viewer string) {
		version := t.TempDir()
		write(t, filepath.Join(version, "backend"), backend)
		write(t, filepath.Join(version, "viewer"), viewer)
		must(t, os.Symlink(version, filepath.Join(mount, "..data_tmp")))
		must(t, os.Rename(filepath.Join(mount, "..data_tmp"), filepath.Join(mount, "..data")))
	}
	mounted := func(name string) Secrets {
		must(t, os.Symlink(filepath.Join("..data", name), filepath.Join(mount, name)))
		return Secrets{File: filepath.Join(mount, name)}
	}
	publish(keyA, keyB)
	h := start(t, Options{BackendKeys: mounted("backend"), ViewerKeys: mounted("viewer")})
	publish(keyB, keyA)
	h.settle()
	h.accepts(keyA, Viewer)
	h.accepts(keyB, Backend)
}
