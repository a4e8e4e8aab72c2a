package webhook_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/webhook"
)

// rooms gives each match a room on one relay, which needs no booking.
type rooms struct{}

func (rooms) Allocate(_ context.Context, request allocator.Request) (allocator.Server, error) {
	return allocator.Server{ID: request.Key, Connection: "wss://relay.example.com/" + request.Key}, nil
}

func (rooms) Release(context.Context, allocator.Release) error { return nil }

func ExampleHandler() {
	os.Setenv("ROOMS_SECRET", "whsec_YW4gZXhhbXBsZSwgbm90IGEgcmVhbCBzZWNyZXQ=")

	// Your service.
	handler, err := webhook.Handler(rooms{}, os.Getenv("ROOMS_SECRET"))
	if err != nil {
		log.Fatal(err)
	}
	service := httptest.NewServer(handler)
	defer service.Close()

	// What a director does with {type: webhook, url: …, secret_env: ROOMS_SECRET}.
	if remote, err := webhook.New(&playlist.Allocator{Webhook: playlist.Webhook{URL: service.URL, SecretEnv: "ROOMS_SECRET"}}, nil); err == nil {
		server, err := remote.Allocate(context.Background(), allocator.Request{Key: "k1", Attempt: 1})
		fmt.Println(server.Connection, err)
	}
	// Output: wss://relay.example.com/k1 <nil>
}
