# The HTTP side of lineup.v1. Its routes are in lineup/v1/routes.yaml, and its OpenAPI options in lineup/v1/openapi.yaml.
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
      - omit_package_doc=true
  - local: [go, run, github.com/grpc-ecosystem/grpc-gateway/v2/protoc-gen-openapiv2@v2.34.0]
    out: api/lineup/v1
    strategy: all
    opt:
      - grpc_api_configuration=api/lineup/v1/routes.yaml
      - openapi_configuration=api/lineup/v1/openapi.yaml
      - allow_merge=true
      - merge_file_name=lineup
      - json_names_for_fields=false
      - openapi_naming_strategy=package
      - simple_operation_ids=true
      - proto3_optional_nullable=true
      - preserve_rpc_order=true
      # The error body is lineup.v1.Error, and not google.rpc.Status.
      - disable_default_errors=true
