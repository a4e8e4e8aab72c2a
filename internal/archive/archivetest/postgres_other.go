//go:build !linux

package archivetest

import (
	"os"
	"syscall"
)

var quit = os.Kill

func giveToServer(string) error { return nil }

func serverAttributes() *syscall.SysProcAttr { return nil }
