# SPDX-License-Identifier: Apache-2.0
# The tools that `make` installs into .venv when micromamba, mamba or conda is present.
name: kumiko
channels:
  - conda-forge
  - nodefaults
dependencies:
  - iverilog=13_0
  - make=4.4
  - openssl=3.6
  - pip=26
  - python=3.12
  - verilator=5.052
  - yosys=0.69
