package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"
)

// stamp is every file's time, so that the same source gives the same checksums.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// readExtras returns what goes beside the binary, under the paths that the README links to.
func readExtras(repository fs.FS) ([]file, error) {
	var extras []file
	for _, pattern := range []string{"LICENSE", "README.md", "docs/*.*", "install/examples/*.yaml", "install/examples/*.json", "install/examples/*/*.*"} {
		names, _ := fs.Glob(repository, pattern) // the patterns are sound
		if len(names) == 0 {
			return nil, fmt.Errorf("there is no %s; run this from the repository's root", pattern)
		}
		for _, name := range names {
			data, err := fs.ReadFile(repository, name)
			if err != nil {
				return nil, err
			}
			extras = append(extras, file{name, 0o644, data})
		}
	}
	return extras, nil
}

// pack returns an archive of one folder, in the form that the system's users expect.
func pack(folder, system string, binary []byte, extras []file) (name string, archive []byte, err error) {
	program, suffix, write := "lineup", ".tar.gz", writeTar
	if system == "windows" {
		program, suffix, write = "lineup.exe", ".zip", writeZip
	}
	files := append([]file{{program, 0o755, binary}}, extras...)
	for i := range files {
		files[i].name = path.Join(folder, files[i].name)
	}
	var out bytes.Buffer
	err = write(&out, files)
	return folder + suffix, out.Bytes(), err
}

func writeTar(out io.Writer, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
