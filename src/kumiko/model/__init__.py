"""The instruction-level model of the core."""
