# Builds and tests the packages on each system. A tag such as v0.2.0 also makes a draft release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Install what the tests use
        run: |
          case $RUNNER_OS in
            Linux) sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg melt pkgconf ;;
            macOS) brew install ffmpeg pkgconf ;;
            Windows)
              choco install --no-progress ffmpeg
              # The tests link to the programs themselves, which Chocolatey's launchers would not survive.
              cygpath -w "$(dirname "$(find /c/ProgramData/chocolatey/lib/ffmpeg -name ffprobe.exe)")" >>"$GITHUB_PATH"
              ;;
          esac
      - run: scripts/build-release
      - run: scripts/build-wheel
      - run: scripts/test-packages
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/screentone-*
          if-no-files-found: error

  # It is WebAssembly, so one package serves every system.
  npm:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: scripts/build-npm
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: target/screentone.tgz
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [native, npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the packages' version
        run: ls screentone-"${GITHUB_REF_NAME#v}"-*.whl
      - run: sha256sum screentone* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "" screentone* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
