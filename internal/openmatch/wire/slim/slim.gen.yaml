# Decoders that can use a message again. They are unsafe in that their strings share the bytes that they are given.
version: v2
inputs:
  - directory: .
    paths: [internal/openmatch/wire/slim]
plugins:
  - local: [go, run, github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto@v0.6.0]
    out: .
    opt:
      - module=github.com/lineup-mm/lineup
      - features=unmarshal_unsafe+pool
      - pool=github.com/lineup-mm/lineup/internal/openmatch/wire/slim.Ticket
      - pool=github.com/lineup-mm/lineup/internal/openmatch/wire/slim.Extension
      - pool=github.com/lineup-mm/lineup/internal/openmatch/wire/slim.Copy
      - pool=github.com/lineup-mm/lineup/internal/openmatch/wire/slim.Player
      - pool=github.com/lineup-mm/lineup/internal/openmatch/wire/slim.Ping
      - pool=github.com/lineup-mm/lineup/internal/openmatch/wire/slim.Standing
