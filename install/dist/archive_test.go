package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"testing"
)

func packed(t *testing.T, system string) (name string, archive []byte) {
	t.Helper()
	extras, err := readExtras(os.DirFS("../.."))
	if err != nil {
		t.Fatal(err)
	}
	if name, archive, err = pack("lineup_v1", system, []byte("program"), extras); err != nil {
		t.Fatal(err)
	}
	return name, archive
}

func TestUnixGetsATarballWithAnExecutable(t *testing.T) {
	name, archive := packed(t, "darwin")
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	files := tar.NewReader(plain)
	header, err := files.Next()
	if err != nil {
		t.Fatal(err)
	}
	if data, _ := io.ReadAll(files); name != "lineup_v1.tar.gz" || header.Name != "lineup_v1/lineup" || header.Mode != 0o755 || string(data) != "program" {
		t.Errorf("%s begins with %s, mode %o: %q", name, header.Name, header.Mode, data)
	}
}

func TestWindowsGetsAZipWithTheManual(t *testing.T) {
	name, archive := packed(t, "windows")
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil || name != "lineup_v1.zip" {
		t.Fatal(name, err)
	}
	for _, want := range []string{"lineup.exe", "LICENSE", "docs/playlists.md", "install/examples/lineup.schema.json"} {
		if data, err := fs.ReadFile(files, "lineup_v1/"+want); err != nil || len(data) == 0 {
			t.Errorf("%s has %d bytes: %v", want, len(data), err)
		}
	}
}
