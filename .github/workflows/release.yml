name: Release

# A run by hand only builds and tests the packages. A tag also publishes them, once the `release` environment allows it.
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container:
      image: rust:1.95-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
      - run: scripts/test-packages
      - uses: actions/upload-artifact@v4
        with:
          name: build-${{ matrix.runner }}
          path: target/builds

  desktop:
    strategy:
      matrix:
        include:
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15, target: x86_64-apple-darwin }
          # The C runtime is linked in, so that nothing else need be installed.
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe, flags: -Ctarget-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 build --release --locked --bin troupe --target "$TARGET"
      - run: mkdir -p "target/builds/$TARGET" && cp "target/$TARGET/release/troupe${{ matrix.suffix }}" "target/builds/$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: build-${{ matrix.target }}
          path: target/builds

  packages:
    needs: [linux, desktop]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          pattern: build-*
          merge-multiple: true
          path: builds
      - run: npm ci --ignore-scripts
      - run: node deploy/packages/main.js builds packages
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      # The programs that have been built take the place of the Dockerfile's first stage.
      - run: |
          install -D builds/x86_64-unknown-linux-gnu/troupe image/troupe-amd64
          install -D builds/aarch64-unknown-linux-gnu/troupe image/troupe-arm64
          docker buildx build --platform linux/amd64,linux/arm64 --build-context build=image \
            --label "io.modelcontextprotocol.server.name=io.github.$GITHUB_REPOSITORY" \
            --output type=oci,dest=packages/image.tar .
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages

  publish:
    if: github.event_name == 'push'
    needs: packages
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: test "v$(jq --raw-output .version server.json)" = "$GITHUB_REF_NAME"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      # The platforms' packages go first, since the launcher's depends on them.
      - run: for package in ./troupe-mcp-[a-z]*.tgz ./troupe-mcp-[0-9]*.tgz; do npm publish "$package"; done
      - run: pipx run uv publish --trusted-publishing always ./*.whl
      - run: |
          skopeo login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          skopeo copy --all oci-archive:image.tar "docker://ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes ./*.mcpb server.json
