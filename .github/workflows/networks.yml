# Converts networks that no run has seen for every target, ONNX at four opsets, and compares their
# outputs with Paddle 3's.
name: New networks

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  networks:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - run: |
          python dev.py setup
          python dev.py setup-paddle
          python dev.py setup-runtimes
      - name: Try 1,000 new seeds
        run: |
          first=$((1000000 + GITHUB_RUN_NUMBER * 1000))
          .venv/bin/python -m tests.oracle.test_target_networks --seeds "$first:$((first + 1000))" --out build/converted
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: networks
          path: |
            build/converted
            build/networks
