# SPDX-License-Identifier: Apache-2.0
"""Measures cycles on the simulated RTL, and sets them beside floors and published figures."""
