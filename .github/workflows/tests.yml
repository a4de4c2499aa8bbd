# The tests that need neither Paddle nor VS Code. `.ci/run` has the rest, for Debian.
# pirls is developed on Linux. macOS and Windows are untried, so their failures do not fail the run.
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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python dev.py test
      - run: python dev.py packaging
