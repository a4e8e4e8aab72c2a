package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/platform/signedhttp"
)

// maxCall has room for 2,000 seats that each have the largest payload.
const maxCall = 16 << 20

// Handler serves a webhook allocator's calls with a, so that the stock lineup binary can use an allocator of your own.
// It takes a call that was signed in the last five minutes with any of the secrets. Each of those is a secret, or the
// text of a whole secret file. The text of a's errors goes to the director's log.
func Handler(a allocator.Allocator, secrets ...string) (http.Handler, error) {
	keys, err := signedhttp.ParseSecrets(strings.Join(secrets, "\n"))
	if err != nil {
		return nil, fmt.Errorf("webhook: %w", err)
	}
	return handler{a, keys}, nil
}

type handler struct {
	source allocator.Allocator
	keys   signedhttp.Keyring
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, errors.New("a call must be a POST"))
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCall))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, err)
		return
	} else if err != nil {
		refuse(w, http.StatusRequestTimeout, err)
		return
	}
	if err := h.keys.Verify(r.Header, body); err != nil {
		refuse(w, http.StatusUnauthorized, err)
		return
	}
	var call envelope
	switch err := json.Unmarshal(body, &call); {
	case err != nil:
		refuse(w, http.StatusBadRequest, err)
	case call.Key == "":
		refuse(w, http.StatusBadRequest, errors.New("the call has no key"))
	case call.Type == allocateType:
		h.allocate(r.Context(), w, r.Header, body)
	case call.Type == releaseType:
		h.release(r.Context(), w, body)
	default:
		refuse(w, http.StatusBadRequest, fmt.Errorf("the call has the unknown type %.40q", call.Type))
	}
}

func (h handler) allocate(ctx context.Context, w http.ResponseWriter, header http.Header, body []byte) {
	var call allocateCall
	if err := json.Unmarshal(body, &call); err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	attempt, _ := strconv.Atoi(header.Get(attemptHeader)) // A call with no count is taken for a first attempt.
	request := call.Match.Request(call.Key, max(attempt, 1))
	request.Deadline = call.Deadline
	switch found, err := h.source.Allocate(ctx, request); {
	case err == nil:
		respond(w, http.StatusOK, server(found))
	case errors.Is(err, allocator.ErrNoneFree):
		refuse(w, http.StatusTooManyRequests, err)
	case errors.Is(err, allocator.ErrTryAgain), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		refuse(w, http.StatusServiceUnavailable, err)
	default:
		refuse(w, http.StatusUnprocessableEntity, err)
	}
}

func (h handler) release(ctx context.Context, w http.ResponseWriter, body []byte) {
	var call releaseCall
	if err := json.Unmarshal(body, &call); err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	release := allocator.Release{Key: call.Key, MatchID: call.MatchID, Region: call.Region, Server: allocator.Server(call.Server), Used: call.Used}
	if err := h.source.Release(ctx, release); err != nil {
		refuse(w, http.StatusServiceUnavailable, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func refuse(w http.ResponseWriter, status int, err error) {
	respond(w, status, failure{err.Error()})
}

func respond[Body server | failure](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A director that misses the reply asks again.
}
