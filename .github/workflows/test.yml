# SPDX-License-Identifier: Apache-2.0
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the test of the released interface reads that commit
      - uses: mamba-org/setup-micromamba@v2  # with it, `make` installs Verilator and Yosys
      - name: make test
        run: .ci/run
