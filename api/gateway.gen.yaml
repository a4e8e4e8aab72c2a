# The HTTP side of lineup.v1. Its routes are in lineup/v1/routes.yaml.
version: v2
inputs:
  - directory: .
    paths: [api/lineup]
plugins:
  - local: [go, run, github.com/grpc-ecosystem/grpc-gateway/v2/protoc-gen-grpc-gateway@v2.34.0]
    out: .
    opt:
      - module=github.com/lineup-mm/lineup
      - grpc_api_configuration=api/lineup/v1/routes.yaml
