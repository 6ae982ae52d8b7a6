# Runs the host tests against each host's newest release, since users upgrade long before the pins here do.
name: Newest hosts

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq busybox strace tmux
      # Ubuntu restricts the user namespaces that Codex CLI's sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # An alias stands for an older release on purpose, so it keeps its pin.
      - name: Pin each host's newest release
        working-directory: test/clients
        run: |
          jq -r '.devDependencies + .optionalDependencies | to_entries[]
            | select(.value | startswith("npm:") | not) | "\(.key)@latest"' package.json |
            xargs npm install --package-lock-only --ignore-scripts --save-exact
          git diff package.json

      - run: npm test -- test/e2e
