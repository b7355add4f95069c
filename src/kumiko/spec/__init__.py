# SPDX-License-Identifier: Apache-2.0
"""The tables that everything else is derived from: schemes, profiles, instructions, registers."""
