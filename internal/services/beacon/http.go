package beacon

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// requestTime keeps a slow caller from holding a connection open.
const requestTime = 10 * time.Second

// ServeHTTP answers a request at any path with its own body, which for a GET is none. Any page may ask, and time the answer.
func (b *Beacon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	control, deadline := http.NewResponseController(w), time.Now().Add(requestTime)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline) // They fail only on a connection that is gone.
	header := w.Header()
	header["Date"] = nil
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Timing-Allow-Origin", "*")
	header.Set("Cache-Control", "no-store")

	outcome := answered
	ping, err := io.ReadAll(http.MaxBytesReader(w, r.Body, LargestPing))
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large:
		outcome = tooLarge
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	case err != nil:
		outcome = failed
		w.WriteHeader(http.StatusBadRequest)
	case r.Method == http.MethodOptions:
		header.Set("Access-Control-Allow-Headers", "*")
		header.Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
	case len(ping) == 0:
		w.WriteHeader(http.StatusOK)
	default:
		// The bytes are the caller's, so no browser may take them for a page of this host.
		header.Set("Content-Type", "application/octet-stream")
		header.Set("X-Content-Type-Options", "nosniff")
		_, _ = w.Write(ping) // The caller has gone.
	}
	b.pings.WithLabelValues("http", outcome).Inc()
}
