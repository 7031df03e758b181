name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - name: Keep the files' line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Run the tests that need no agent client or browser
        run: python scripts/run_tests.py --numprocesses=auto --dist=loadfile -q -rs -m "not client and not browser"
        env:
          PYTHONUTF8: "1" # for the files that the tests themselves read and write
      - name: Use it with Windows paths, in the system's own encoding
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: |
          python -m pip install .
          python scripts/try_windows.py $env:RUNNER_TEMP
