"""Kumiko: a programmable lattice coprocessor, and the tools to simulate, measure and export it."""

from kumiko.errors import CoreError, InputError, KumikoError, ToolError

__version__ = "0.1.0"
__all__ = ["CoreError", "InputError", "KumikoError", "ToolError", "__version__"]
