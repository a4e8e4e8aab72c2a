package server_test

import (
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/server"
)

// This is a whole plugin. A playlist with "function: 127.0.0.1:50502" uses it.
func ExampleMain() {
	server.Main(fifo.New())
}
