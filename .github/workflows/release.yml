name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal: everything but publishing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        # Ahead-of-time compilation is experimental, so `aot` also runs the whole suite against the result.
        include:
          - { target: linux-x64, runner: ubuntu-24.04, aot: true }
          - { target: linux-arm64, runner: ubuntu-24.04-arm, aot: true }
          - { target: linux-x64-musl, runner: ubuntu-24.04, aot: false }
          - { target: linux-arm64-musl, runner: ubuntu-24.04-arm, aot: false }
          - { target: darwin-arm64, runner: macos-15, aot: true }
          - { target: darwin-x64, runner: macos-15-intel, aot: true }
          - { target: windows-x64, runner: windows-2025, aot: false }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # On macOS this signs the executable ad hoc before it is packed.
      - name: Build
        run: npm run release -- --target "$TARGET" ${{ matrix.aot && '--aot' || '--no-aot' }}

      - name: Unpack the archive
        run: |
          mkdir dist/unpacked
          if [ "$RUNNER_OS" = Windows ]; then
            unzip -q dist/subrief-*.zip -d dist/unpacked
          else
            tar -xzf dist/subrief-*.tar.gz -C dist/unpacked
          fi

      - name: Verify the signature
        if: runner.os == 'macOS'
        run: codesign -v --strict dist/unpacked/subrief

      - name: Smoke test
        if: ${{ !endsWith(matrix.target, '-musl') }}
        run: sh build/smoke.sh "$PWD"/dist/unpacked/subrief*

      - name: Install and smoke test on Alpine
        if: endsWith(matrix.target, '-musl')
        run: |
          docker run --rm -v "$PWD:/src:ro" -e SUBRIEF_BASE_URL=/src/dist alpine:3 \
            sh -c 'apk add -q libstdc++ && sh /src/dist/install.sh && sh /src/build/smoke.sh ~/.local/bin/subrief'

      # Ubuntu restricts the user namespaces that Codex CLI's sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        if: matrix.aot && runner.os == 'Linux'

      - name: Run every test against this executable
        if: matrix.aot
        run: SUBRIEF_TEST_BINARY=$PWD/dist/unpacked/subrief npm test

      - name: Run the Windows scenario against this release
        if: runner.os == 'Windows'
        run: npm run test:windows -- --release dist

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/subrief-*${{ matrix.target }}*
          if-no-files-found: error
          compression-level: 0

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true

      - name: Write the checksums, the installers, the formula and the launcher's package
        run: |
          npm run release -- --index-only
          ruby -c dist/subrief.rb

      - uses: actions/attest-build-provenance@v4
        with:
          subject-path: dist/*

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # A version such as 1.0.0-rc.1 must not become what the installer takes for the latest.
          case $GITHUB_REF_NAME in *-*) prerelease=true ;; *) prerelease=false ;; esac
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$prerelease"
