"""The RTL refuses at elaboration what `kumiko.spec.profiles` refuses, and names the rule."""

import subprocess
from dataclasses import replace

import pytest

from kumiko import paths
from kumiko.errors import InputError
from kumiko.sim import toolchain
from kumiko.spec.profiles import CHOICES, Config, resolve

SABER = resolve("saber")
COMBINATIONS = [
    replace(SABER, schemes=("ml-kem",)),
    Config(butterflies=4),
    Config(macs=512),
    Config(toom_macs=2),
    replace(SABER, butterflies=4),
    Config(schemes=("ml-kem",), saber_prime=24),
    Config(store_matrix=True),
]
VALUES = {name.title().replace("_", ""): 5 for name in CHOICES}
VALUES |= {"Schemes": 0, "SqueezeBuffer": 2, "DebugMemory": 2}


def elaborate(parameters: dict[str, int], top: str = "kumiko_axil") -> str:
    tools = toolchain.find()
    command = [tools.verilator, "--lint-only", "--top-module", top]
    command += ["-F", paths.rtl_dir() / "files.f", *(f"-G{k}={v}" for k, v in parameters.items())]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stderr


def one_quick(cases) -> list:
    return [pytest.param(case, marks=[pytest.mark.full] * (n > 0)) for n, case in enumerate(cases)]


@pytest.mark.parametrize("config", one_quick(COMBINATIONS))
def test_impossible_combination(config):
    with pytest.raises(InputError) as refusal:
        resolve("unified", **vars(config))
    assert str(refusal.value).removeprefix("impossible options: ") in elaborate(config.parameters())


@pytest.mark.parametrize("name", one_quick(VALUES))
def test_impossible_value(name):
    lines = elaborate(SABER.parameters() | {name: VALUES[name]}, "kumiko_apb").splitlines()
    assert any(name in line and "must be" in line for line in lines)
