name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # The runner comes with Chromium and Firefox. The tests that need the corpus are skipped.
      - run: make test

  macos-and-windows:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    env:
      OMP_NUM_THREADS: 1
      # The tests' own files are UTF-8. tests/test_platforms.py checks that unbraid does not need it.
      PYTHONUTF8: 1
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pytest --numprocesses 2 --dist loadfile --ignore tests/page

  container:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      UNBRAID_TOKEN: only-for-this-test
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag unbraid .
      - run: docker run --detach --env UNBRAID_TOKEN --publish 127.0.0.1:8000:8000 unbraid
      - run: >-
          curl --fail --retry 30 --retry-delay 1 --retry-all-errors
          --header "Authorization: Bearer $UNBRAID_TOKEN" http://127.0.0.1:8000/v1/channels
