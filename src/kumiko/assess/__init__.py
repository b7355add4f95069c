# SPDX-License-Identifier: Apache-2.0
"""Measures how a simulated build stands up to physical attacks: leakage, faults and probes."""
