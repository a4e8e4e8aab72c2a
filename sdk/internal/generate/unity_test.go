package main

import (
	"io/fs"
	"os"
	"slices"
	"testing"
)

func TestEveryUnityAssetHasAMetaFile(t *testing.T) {
	var want, got []string
	for _, asset := range unityAssets {
		want = append(want, asset, asset+".meta")
	}
	err := fs.WalkDir(os.DirFS("../../../"+csharpPackage), ".", func(path string, _ fs.DirEntry, err error) error {
		if path != "." && !slices.Contains(want, path) {
			t.Errorf("%s is not in unityAssets, so Unity would ignore it", path)
		}
		got = append(got, path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range want {
		if !slices.Contains(got, path) {
			t.Errorf("%s is missing from the package", path)
		}
	}
}
