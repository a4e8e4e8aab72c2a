package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

type logFlags struct {
	level, format string
}

func (f *logFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.level, "log-level", "info", "debug, info, warning or error")
	flags.StringVar(&f.format, "log-format", "auto", "text, json, or auto: text on a terminal and json otherwise")
}

func (f *logFlags) apply(log *logrus.Logger, out io.Writer) error {
	level, err := logrus.ParseLevel(f.level)
	if err != nil {
		return fmt.Errorf("--log-level is %q; it must be debug, info, warning or error", f.level)
	}
	log.SetLevel(level)
	log.SetOutput(out)
	switch {
	case f.format == "text", f.format == "auto" && isTerminal(out):
		log.SetFormatter(&logrus.TextFormatter{FullTimestamp: true, TimestampFormat: time.TimeOnly})
	case f.format == "json", f.format == "auto":
		log.SetFormatter(&logrus.JSONFormatter{TimestampFormat: time.RFC3339Nano})
	default:
		return fmt.Errorf("--log-format is %q; it must be text, json or auto", f.format)
	}
	return nil
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
