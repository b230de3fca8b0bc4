name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: "0"
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile minimal --component clippy,rustfmt ${{ env.RUSTUP_TOOLCHAIN }}
      - if: matrix.os == 'ubuntu-24.04'
        run: cargo fmt --check && cargo clippy --locked --workspace --all-targets -- -D warnings
      - if: runner.os == 'Linux'
        run: scripts/test
      - if: matrix.os == 'ubuntu-24.04'
        run: scripts/install-packages python3-venv && scripts/test-cluster
      - if: runner.os != 'Linux'
        run: cargo test --locked --no-fail-fast

  package:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"
      - run: scripts/build-wheel dist
      - name: Run the main job from the wheel
        run: |
          pip install --no-index --find-links dist plyforge
          test "v$(plyforge --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
          plyforge verify
      - name: Leave the cluster wheel, which is the same on every system, to one job
        if: matrix.os != 'ubuntu-24.04'
        run: rm dist/plyforge_cluster-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist

  draft-release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
