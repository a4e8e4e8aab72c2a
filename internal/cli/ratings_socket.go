package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
)

// A running `lineup serve` has its store's file to itself, so it makes exports for others, over a socket beside that
// file. Only the file's owner can reach the socket, so it needs no key.

const (
	exportSocket = "export.sock"
	// These follow the export, since either is known only at its end.
	countsTrailer, errorTrailer = "Lineup-Counts", "Lineup-Error"
)

// offerExports must come after the store is open, which proves that any socket there is a dead process's.
func (p *process) offerExports(ctx context.Context, flags *storeFlags, all ratingstore.Deployment) {
	if flags.redis != "" {
		return
	}
	listener, err := listenPrivately(ctx, filepath.Join(flags.data, exportSocket))
	if err != nil {
		p.log.WithError(err).Warn("cannot make a socket in the --data folder, so 'lineup ratings export' will work only once this has stopped")
		return
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Trailer"] = []string{countsTrailer, errorTrailer}
		w.WriteHeader(http.StatusOK)
		if counts, err := exportfile.Export(r.Context(), all, r.URL.Query().Get("playlist"), w, func() {}); err != nil {
			w.Header().Set(errorTrailer, err.Error())
		} else {
			w.Header().Set(countsTrailer, counts.String())
		}
	})}
	p.spawn(func(ctx context.Context) error {
		context.AfterFunc(ctx, func() { _ = server.Close() })
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
}

func listenPrivately(ctx context.Context, path string) (net.Listener, error) {
	_ = os.Remove(path) // If that matters, listening fails.
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// dialServe returns nil unless a `lineup serve` is running on the data folder.
func dialServe(ctx context.Context, flags *storeFlags) net.Conn {
	if flags.redis != "" {
		return nil
	}
	conn, _ := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(flags.data, exportSocket)) // Opening the file will say what is wrong.
	return conn
}

func askForExport(ctx context.Context, conn net.Conn, only string, out io.Writer, progress func()) (counts string, err error) {
	defer conn.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://lineup/?playlist="+url.QueryEscape(only), nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}).RoundTrip(request)
	if err != nil {
		return "", fmt.Errorf("ask 'lineup serve' for the export: %w", err)
	}
	defer response.Body.Close()
	lines, written := bufio.NewReader(response.Body), bufio.NewWriter(out)
	for last := false; !last; progress() {
		line, err := lines.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return "", fmt.Errorf("'lineup serve' broke off the export: %w", err)
		}
		if _, err := written.Write(line); err != nil {
			return "", err
		}
	}
	if failure := response.Trailer.Get(errorTrailer); failure != "" {
		return "", errors.New(failure)
	}
	return response.Trailer.Get(countsTrailer), written.Flush()
}
