# SPDX-License-Identifier: Apache-2.0
"""Kumiko on an FPGA board: its bitstream, its simulation, and the serial link to either."""
