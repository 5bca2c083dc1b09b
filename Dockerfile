FROM rust:1.95-slim-bookworm AS build
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --bin troupe && cp target/release/troupe /troupe-$TARGETARCH

FROM debian:bookworm-slim
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell curl fonts-liberation fonts-noto-cjk fonts-noto-color-emoji tini \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && groupadd --gid 10001 troupe \
    && useradd --uid 10001 --gid troupe --create-home troupe \
    && install -d -o troupe -g troupe -m 700 /data
ARG TARGETARCH
COPY --from=build /troupe-$TARGETARCH /usr/local/bin/troupe
COPY deploy/docker/entrypoint /usr/local/bin/troupe-entrypoint

# By number, which Kubernetes needs for runAsNonRoot.
USER 10001:10001
WORKDIR /home/troupe
ENV HOME=/home/troupe TROUPE_HOST=0.0.0.0 TROUPE_PORT=8931 TROUPE_DATA_DIR=/data
VOLUME /data
EXPOSE 8931
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s \
    CMD test -e "${TMPDIR:-/tmp}/troupe-on-stdio" \
        || curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:$TROUPE_PORT/health"
# tini reaps the helper processes that a browser leaves behind.
ENTRYPOINT ["tini", "-s", "--", "troupe-entrypoint"]
