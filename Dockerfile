# The gateway. It builds the sandbox image itself, on the engine whose socket it
# is given. Nothing here needs BuildKit.
ARG GO_IMAGE=golang:1.26-trixie
ARG RUNTIME_IMAGE=debian:trixie-slim

FROM ${GO_IMAGE} AS build
# Certificate authorities in PEM form, for a network that inspects TLS.
ARG EXTRA_CA
RUN mkdir -p /etc/ssl/certs && printf '\n%s\n' "$EXTRA_CA" >> /etc/ssl/certs/ca-certificates.crt
ARG GOPROXY
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$VERSION" -o /deckhand ./cmd/deckhand

FROM ${RUNTIME_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates tzdata \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /deckhand /usr/local/bin/deckhand
# It stays root: the engine's socket grants as much, and its group differs from host to host.
ENV DECKHAND_DATA_DIR=/data
VOLUME /data
WORKDIR /data
ENTRYPOINT ["deckhand"]
CMD ["serve"]
