# SPDX-License-Identifier: Apache-2.0
"""Design-space exploration: checks, simulates and synthesizes many builds, for one report."""
