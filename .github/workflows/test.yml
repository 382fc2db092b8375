name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  ORT_DISABLE_TELEMETRY: "1"
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - name: Keep the line ends that the tests compare
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      # Nothing is cached between runs, so this downloads ONNX Runtime and the encoder as a user would.
      - name: Fill a document for the first time, then offline
        run: |
          cargo build --locked
          echo 'Thank you very ___ for your help.' >"$RUNNER_TEMP/letter.md"
          target/debug/lacuna fill "$RUNNER_TEMP/letter.md" | grep 'very much for'
          HF_HUB_OFFLINE=1 target/debug/lacuna fill "$RUNNER_TEMP/letter.md" --write
          grep 'very much for' "$RUNNER_TEMP/letter.md"
          target/debug/lacuna doctor
      - name: Test the workspace
        if: runner.os == 'Linux'
        run: tests/run
      - name: Test all but the trainer, which needs libtorch
        if: runner.os != 'Linux'
        run: |
          target/debug/lacuna model pull
          cargo test --locked --no-fail-fast --package lacuna --package lacuna-onnx

  zed:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
          --component clippy,rustfmt --target wasm32-wasip2
      - working-directory: editors/zed
        run: |
          cargo fmt --check
          cargo clippy --locked --target wasm32-wasip2 -- -D warnings
          cargo build --locked --target wasm32-wasip2
