name: Systems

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
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run check
      - name: The platform port, and a server on it
        run: npx vitest run test/procs/platform.test.ts test/procs/pipe.test.ts

      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y tmux
          echo "CHROMIUM=$(command -v google-chrome)" >> "$GITHUB_ENV"
      - if: runner.os == 'macOS'
        run: |
          brew install tmux
          echo "CHROMIUM=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >> "$GITHUB_ENV"
      # The other tests drive sh and tmux.
      - if: runner.os != 'Windows'
        run: npm test
