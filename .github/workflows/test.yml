name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      # The expected compiler messages in tests/ui are those of this release.
      - run: rustup toolchain install 1.95.0 --profile minimal --no-self-update
      - run: rustup default 1.95.0
      - run: cargo test --workspace --all-features
