# Tools run at pinned versions, and stay out of the go.mod that plugin authors inherit.
# Pin versions that conda-forge has too: .ci/run takes its builds, which saves compiling them.
BUF_VERSION      := 1.66.0
GOLANGCI_VERSION := 2.12.2
BUF      ?= go run -race=false github.com/bufbuild/buf/cmd/buf@v$(BUF_VERSION)
GOLANGCI ?= go run -race=false github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)
TSC      ?= npx --yes --package typescript@5.9.3 tsc

# The checks use the tests' build, with the race detector, so that everything is compiled once.
RACE := GOFLAGS="$$(go env GOFLAGS) -race"

GENERATED := '*.pb.go' '*.pb.gw.go' '*.swagger.json'

.PHONY: verify lint lint-console test generate check-generated breaking baseline dist

verify: lint lint-console lint-typescript lint-csharp lint-cpp breaking check-generated test

# Collecting garbage less often trades memory for time.
lint: export GOGC := 400
lint: export GOMEMLIMIT := 2GiB
lint:
	go build -race ./...
	go vet -race ./...
	go mod tidy -diff
	$(RACE) $(GOLANGCI) run
	$(BUF) lint
	$(BUF) format --diff --exit-code

lint-console:
	$(TSC) -p frontend/console

include sdk/*/lint.mk

test:
	go test -race ./...

# The API and the stored records may only grow from what api/baseline holds. Refresh it at each release.
breaking:
	$(BUF) breaking api --against api/baseline/api.binpb
	$(BUF) breaking internal --against api/baseline/records.binpb --exclude-imports

baseline:
	$(BUF) build api --exclude-source-info -o api/baseline/api.binpb
	$(BUF) build internal --exclude-source-info -o api/baseline/records.binpb

generate:
	$(BUF) format --write
	$(BUF) generate
	$(BUF) generate --template api/gateway.gen.yaml
	$(BUF) generate --template internal/openmatch/wire/slim/slim.gen.yaml
	go test ./api/playlist -run TestTheSchemaIsCurrent -rewrite
	go run ./sdk/internal/generate

check-generated:
	@before=$$(git ls-files -co --exclude-standard -z $(GENERATED) | xargs -0 cksum | sort); \
	$(RACE) $(MAKE) --no-print-directory generate || exit; \
	after=$$(git ls-files -co --exclude-standard -z $(GENERATED) | xargs -0 cksum | sort); \
	[ "$$before" = "$$after" ] || { echo "generated code was stale: commit what 'make generate' wrote" >&2; exit 1; }

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

dist:
	rm -rf dist
	go run ./install/dist -version $(VERSION) $(PLATFORMS)
