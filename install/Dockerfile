# Build from the repository's root: docker build -f install/Dockerfile -t lineup .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/lineup . && mkdir /out/data

FROM scratch
# For JWKS URLs, webhooks and Redis over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /out/lineup /
# Only `lineup serve` without --redis writes here.
COPY --from=build --chown=65532:65532 /out/data /data
WORKDIR /data
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENTRYPOINT ["/lineup"]
