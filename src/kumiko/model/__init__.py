# SPDX-License-Identifier: Apache-2.0
"""The instruction-level model of the core, for debugging programs and for lockstep tests."""

from kumiko.model.faults import ProgramFault
from kumiko.model.machine import Arguments, Machine

__all__ = ["Arguments", "Machine", "ProgramFault"]
