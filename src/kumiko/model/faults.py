# SPDX-License-Identifier: Apache-2.0
"""The ways in which an instruction can fail to run."""

from kumiko.errors import CoreError


class ProgramFault(CoreError):
    """The program does something that would hang the core or give an undefined result."""


class IllegalInstruction(Exception):
    """The core refuses the instruction, and ends the operation with that status."""


def need(condition: object, fault: str) -> None:
    if not condition:
        raise ProgramFault(fault)
