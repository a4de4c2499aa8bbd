# `.ci/run` has the rest of the tests, for Debian.
# The whole suite is untried on macOS and on a real Windows, so its failures there do not fail the run.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}${{ matrix.untried && ' (untried)' || '' }}
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.untried }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.10", untried: false }
          - { os: ubuntu-latest, python: "3.11", untried: false }
          - { os: macos-latest, python: "3.11", untried: true }
          - { os: windows-latest, python: "3.11", untried: true }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python dev.py test
      - run: python dev.py packaging

  # The tests of files, processes and the console, which `.ci/run` runs under Wine.
  windows:
    name: Windows, with Paddle and ONNX Runtime
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python dev.py setup-paddle
      - run: python dev.py setup-runtimes onnxruntime
      - run: python dev.py test "@.ci/windows-tests"
