# SPDX-License-Identifier: Apache-2.0
# Every target does its own set-up, in .venv: a conda environment with the pinned tools when
# micromamba, mamba or conda is installed, else a Python venv beside the Verilator on PATH.
#   make test CONDA=       use a venv even though conda is there
#   make test SETUP=no     install nothing; use the Python and the tools on PATH

VENV    := .venv
CONDA   ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) \
                       $(MAMBA_EXE) $(CONDA_EXE))
PYTHON  ?= python3
WORKERS ?= 3

# Verilator cannot run from a path with spaces, so such a clone's .venv is a link into the cache.
ifeq ($(words $(CURDIR)),1)
  CONDA_ENV := $(CURDIR)/$(VENV)
else
  CONDA_ENV := $(HOME)/.cache/kumiko/env-$(firstword $(shell pwd | cksum))
endif

ifeq ($(SETUP),no)
  RUN := env PYTHONPATH="$(CURDIR)/src"
  PY  := $(RUN) $(PYTHON)
else
  RUN     := env -u PYTHONPATH PATH="$(CURDIR)/$(VENV)/bin:$$PATH"
  PY      := $(RUN) python
  PRODUCT := $(VENV)/.product
  DEV     := $(VENV)/.dev
endif

.PHONY: demo soc secure-boot tls test test-full coverage mutation what-was-run lint lint-python lint-rtl generate check-generated figures stale-figures security setup clean

demo: $(PRODUCT)
	@$(PY) -m kumiko demo

# PicoRV32 and Kumiko on one bus; needs gcc-riscv64-unknown-elf.
soc: $(DEV)
	@$(RUN) $(MAKE) --no-print-directory -C examples/soc PYTHON=$(lastword $(PY))

# A boot ROM on that system checks an MCUboot image with each kind of signature. GOAL=device only builds.
secure-boot: $(DEV)
	@$(RUN) $(MAKE) --no-print-directory -C examples/soc/secure_boot PYTHON=$(lastword $(PY)) $(GOAL)

# TLS 1.3 with a key in the vault: on a simulated board, or with PORT=/dev/ttyUSB0 on a real one.
OUT := build/tls
PORT :=
SLOT := 0
tls: $(DEV)
	@$(RUN) KUMIKO="$(lastword $(PY)) -m kumiko" sh examples/tls/serve.sh "$(OUT)" "$(PORT)" "$(SLOT)"

# The workers already fill the processors, so each compiles with one job.
test test-full coverage: export KUMIKO_JOBS ?= 1

test: $(DEV)
	@$(MAKE) --no-print-directory -j $(WORKERS) lint check-generated
	$(PY) -m pytest -n $(WORKERS) --dist loadgroup

# It resumes where it stopped. SHARD=2/4 runs a part, and ARGS go to tests/full_suite.py.
test-full: lint check-generated
	$(PY) tests/full_suite.py $(if $(SHARD),--shard $(SHARD)) $(ARGS)

# Line coverage of the RTL, under the tests that aim at its corners.
COVERED ?= tests/units tests/chip tests/dma tests/board/test_bridge.py \
  tests/multipliers/test_multiplier_suite.py tests/device/test_self_test.py \
  tests/host/test_bus_accesses.py tests/host/test_bus_commands.py tests/host/test_vault.py \
  tests/host/test_side_ports.py tests/host/test_held_keys.py tests/device/test_hybrid.py \
  tests/device/test_root.py tests/device/test_kem_tiny.py tests/masking/test_seeds.py \
  tests/masking/test_secure.py tests/masking/test_recompute.py tests/model/test_lockstep.py \
  tests/model/test_example_programs.py
coverage: $(DEV)
	$(PY) tests/rtl_coverage.py -n $(WORKERS) --dist loadgroup $(COVERED)

# Plants faults in the RTL, which the tests must find. It resumes, and ARGS go to tests/mutation.py.
mutation: $(DEV)
	$(PY) tests/mutation.py $(ARGS)

# Writes the results of the three targets above into the manual.
what-was-run: $(DEV)
	$(PY) tests/what_was_run.py

lint: lint-python lint-rtl

lint-python: $(DEV)
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(RUN) lint-imports --no-cache --no-logo

# Lints what users get: each profile as exported. Each version of Verilator has false alarms of its
# own, so warnings are errors with the one that environment.yml names, and only shown with another.
LINTER := Verilator $(shell sed -n 's/.*verilator=//p' environment.yml)
lint-rtl: $(DEV)
	@set -e; profiles=$$($(PY) -c 'import kumiko.spec.profiles as p; print(*p.PROFILES)'); \
	lenient=$$($(RUN) verilator --version | grep -qF '$(LINTER) ' || echo ' -Wno-fatal'); \
	for profile in $$profiles; do \
	  echo "verilator --lint-only -Wall$$lenient: $$profile"; \
	  rm -rf build/lint/$$profile; \
	  $(PY) -m kumiko export --profile $$profile -o build/lint/$$profile > /dev/null; \
	  $(RUN) verilator --lint-only -Wall$$lenient --top-module kumiko_axil \
	    -F build/lint/$$profile/files.f; \
	done

generate: $(DEV)
	$(PY) -m kumiko.generate

check-generated: $(DEV)
	$(PY) -m kumiko.generate --check

# Measures the manual's figures: MEASURE="cycles unified:fpga,asic,ecp5", or else all cycles that are
# out of date. docs/reference/results.md explains MEASURE, LIBERTY, STAMP and SINCE.
figures: $(DEV)
	$(PY) -m kumiko.generate.results --measure $(MEASURE) --stamp $(STAMP) \
	  $(if $(LIBERTY),--liberty "$(LIBERTY)") $(if $(SINCE),--unchanged-since "$(SINCE)")

# Runs the fault campaigns and leakage tests of docs/reference/security.md that are not on record
# for today's RTL. ONLY picks some by a regular expression, and PERCENT shortens them.
security: $(DEV)
	$(PY) -W ignore::RuntimeWarning:runpy -m kumiko.generate.security --only '$(ONLY)' --percent $(or $(PERCENT),100)

# Lists the figures that were not measured on today's RTL.
stale-figures: $(DEV)
	@$(PY) -m kumiko.generate.results --out-of-date

setup: $(DEV)

clean:
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(VENV)/.tools: environment.yml
	@rm -rf $(VENV)
ifneq ($(CONDA),)
	@echo "Installing Verilator, Yosys and Python into $(VENV) (once, a few minutes)"
	@rm -rf "$(CONDA_ENV)"
	CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(CONDA)" env create --quiet \
	  --prefix "$(CONDA_ENV)" --file environment.yml
	@test -d $(VENV) || ln -s "$(CONDA_ENV)" $(VENV)
else
	@command -v verilator > /dev/null || { \
	  echo "Verilator is missing. Install it with: $(if $(filter Darwin,$(shell uname)),brew \
	install verilator,sudo apt-get install verilator g++ make python3-venv)" >&2; exit 2; }
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed")'
	$(PYTHON) -m venv $(VENV)
endif
	@touch $@

$(VENV)/.product: $(VENV)/.tools pyproject.toml constraints.txt
	$(PY) -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.tools pyproject.toml constraints.txt
	$(PY) -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.product
