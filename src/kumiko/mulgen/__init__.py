# SPDX-License-Identifier: Apache-2.0
"""A generator of large multipliers in Verilog-2005, each with a test bench that checks it.

>>> from kumiko.mulgen import Options, generate, verify
>>> multiplier = generate(Options("toom3", 256))
>>> multiplier.module
'kumiko_toom3_256x256'
>>> verify(multiplier).passed
True
"""

from kumiko.mulgen.config import Entry, read_config
from kumiko.mulgen.design import Multiplier, generate
from kumiko.mulgen.layout import Written, write, write_config
from kumiko.mulgen.options import MAX_PIPELINE, MAX_WIDTH, METHODS, Options
from kumiko.mulgen.reduction import MODULI
from kumiko.mulgen.scripts import Flow
from kumiko.mulgen.simulate import Verdict, verify

__all__ = [
    "MAX_PIPELINE",
    "MAX_WIDTH",
    "METHODS",
    "MODULI",
    "Entry",
    "Flow",
    "Multiplier",
    "Options",
    "Verdict",
    "Written",
    "generate",
    "read_config",
    "verify",
    "write",
    "write_config",
]
