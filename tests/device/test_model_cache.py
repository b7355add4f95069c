# SPDX-License-Identifier: Apache-2.0
"""Building models: the cache under parallel and interrupted use, and both ends of Verilator."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import kumiko
from kumiko import ToolError
from kumiko.kat import first_record
from kumiko.sim import build, cache, toolchain
from kumiko.support import paths

PROBE = build.Design(
    label="a probe",
    top="probe",
    sources={
        "probe.sv": """module probe (input clk_i, input [3:0] a_i, output [63:0] y_o);
          logic [63:0] ram[16];
          always_ff @(posedge clk_i) ram[a_i] <= '0;
          assign y_o = ram[a_i];
        endmodule"""
    },
    harness={
        "probe.cpp": """#include "Vtop.h"
        extern "C" __attribute__((visibility("default"))) uint64_t word(int seed, int address) {
          VerilatedContext context;
          context.threads(1); context.randReset(2); context.randSeed(seed);
          Vtop top(&context);
          top.clk_i = 0; top.a_i = address; top.eval();
          return top.y_o;
        }"""
    },
)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KUMIKO_CACHE", str(tmp_path / "a cache"))
    return tmp_path / "a cache" / "sim"


def maker(calls, seconds=0.0):
    def make(folder):
        calls.append(folder)
        time.sleep(seconds)
        (folder / "made").write_text("content")
        return folder / "made"

    return make


def test_parallel_users_build_once(empty_cache):
    calls = []
    with ThreadPoolExecutor(4) as pool:
        products = list(pool.map(lambda _: cache.fetch("x", maker(calls, 0.2)), range(4)))
    assert len(calls) == 1
    assert {product.read_text() for product in products} == {"content"}


def test_a_killed_build_leaves_nothing_that_counts(empty_cache):
    script = """if True:
        import time
        from kumiko.sim import cache
        def make(folder):
            (folder / "made").write_text("half")
            print(flush=True)
            time.sleep(60)
        cache.fetch("x", make)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as builder:
        builder.stdout.readline()
        builder.send_signal(signal.SIGKILL)
    assert list(empty_cache.glob("x.work-*"))
    assert cache.fetch("x", maker([])).read_text() == "content"
    assert not list(empty_cache.glob("x.work-*"))


def test_a_damaged_product_is_made_again(empty_cache):
    cache.fetch("x", maker([])).write_text("cont")
    assert cache.fetch("x", maker([])).read_text() == "content"


def test_the_least_recently_used_product_goes_first(empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "KEPT", 2)
    for age, name in enumerate("ab"):
        cache.fetch(name, maker([]))
        os.utime(empty_cache / f"{name}.sha256", (age, age))
    for name in "ac":
        cache.fetch(name, maker([]))
    assert {path.stem for path in empty_cache.iterdir()} == {"a", "c"}


def test_an_unusable_cache_is_named(empty_cache):
    empty_cache.parent.write_text("a file")
    with pytest.raises(ToolError, match="KUMIKO_CACHE"):
        cache.fetch("x", maker([]))


def test_a_model_follows_its_sources_and_powers_up_at_random(empty_cache):
    path = build.library(PROBE)
    assert build.library(replace(PROBE, label="another name")) == path
    word = ctypes.CDLL(str(path)).word
    word.restype = ctypes.c_uint64
    assert len({word(seed, address) for seed in (1, 2) for address in range(16)}) == 32
    assert word(1, 5) == word(1, 5)

    broken = replace(PROBE, sources={"probe.sv": PROBE.sources["probe.sv"].replace("ram[16]", "")})
    with pytest.raises(ToolError, match=r"probe\.sv:2.*the whole log is"):
        build.library(broken)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_model_loads_whichever_compiler_made_it(empty_cache, monkeypatch, tool, compiler):
    monkeypatch.setenv("CXX", tool(compiler))
    word = ctypes.CDLL(str(build.library(PROBE))).word
    assert word(1, 5) != word(2, 5)


@pytest.fixture
def system():
    """The system's own Verilator. On Debian that is 5.006, the oldest that we support."""
    path = Path("/usr/bin/verilator")
    if not path.exists() or toolchain.find().verilator == path:
        pytest.skip("there is no second Verilator in /usr/bin")
    return path


def test_the_systems_own_verilator_lints_the_rtl(system):
    command = [system, "--lint-only", "-Wall", "--top-module", "kumiko_axil"]
    subprocess.run([*command, "-F", paths.rtl_dir() / "files.f"], check=True)


@pytest.mark.full
@pytest.mark.parametrize("profile", ["saber", "unified"])
def test_the_systems_own_verilator(system, monkeypatch, profile):
    monkeypatch.setenv("KUMIKO_VERILATOR", str(system))
    with kumiko.Core(profile) as core:
        for alg in first_record.DIGESTS.keys() & set(core.algorithms):
            assert first_record.matches(core, alg), alg
