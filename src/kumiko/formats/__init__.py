# SPDX-License-Identifier: Apache-2.0
"""Readers and writers of other people's formats: known-answer files and keys."""
