// Command dist builds Lineup's release archives and their checksums. `make dist` runs it from the repository's root.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	version := flag.String("version", "", "the version that the binaries report, and that names the archives")
	folder := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := release(context.Background(), *version, *folder, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// release takes platforms such as linux/amd64.
func release(ctx context.Context, version, folder string, platforms []string) error {
	if version == "" || strings.ContainsAny(version, "/\\ '\"") || len(platforms) == 0 {
		return errors.New("it needs a -version that can be part of a file's name, and platforms such as linux/amd64")
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	extras, err := readExtras(os.DirFS("."))
	if err != nil {
		return err
	}
	var checksums strings.Builder
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		binary, err := build(ctx, version, system, arch)
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		name, archive, err := pack("lineup_"+version+"_"+system+"_"+arch, system, binary, extras)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), archive, 0o644)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "checksums.txt"), []byte(checksums.String()), 0o644)
}

func build(ctx context.Context, version, system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "lineup-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "lineup")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", "-s -w -X github.com/lineup-mm/lineup/internal/cli.release="+version, "-o", path, ".")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
