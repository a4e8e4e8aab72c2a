package archivetest

import (
	"os"
	"syscall"
)

// PostgreSQL refuses to run as root, as tests in a container often do.
const nobody = 65534

// quit is PostgreSQL's immediate shutdown. Unlike SIGKILL, it takes the server's other processes with it.
const quit = syscall.SIGQUIT

func giveToServer(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}

func serverAttributes() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Pdeathsig: quit}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}
