# SPDX-License-Identifier: Apache-2.0
"""The cycle-accurate simulation: builds the RTL with Verilator and drives its bus."""
