name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      matrix:
        # The second runs the page behaviour on Firefox and WebKit that the first leaves out.
        command: [.ci/run, scripts/test --quick --ignored]
    steps:
      - uses: actions/checkout@v5
      # Chromium's sandbox and bubblewrap need user namespaces, which Ubuntu denies even inside a container. Only the
      # host can allow them, so this job starts its container itself.
      - run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      # Orphans need an init to reap them, and bubblewrap can mount /proc only if Docker masks none of it.
      - run: >-
          docker run --rm --init --env CI --volume "$PWD:/troupe" --workdir /troupe
          --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
          rust:1.95-bookworm sh -c 'rustup component add clippy rustfmt && ${{ matrix.command }}'

  applications:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: rust:1.95-bookworm
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/test-apps
      - run: scripts/test-apps --oracle

  # Both images come with Chrome and Firefox. WebKit is driven only on Linux.
  desktop:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal
      - run: npm ci --ignore-scripts
      - run: cargo +1.95 test --workspace --locked --no-fail-fast -- --skip webkit --skip full_chromium
