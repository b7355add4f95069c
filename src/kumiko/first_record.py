# SPDX-License-Identifier: Apache-2.0
"""The released name of `kumiko.kat.first_record`."""

from kumiko.kat.first_record import DETERMINISTIC_DIGESTS, DIGESTS, matches, nist_records

__all__ = ["DETERMINISTIC_DIGESTS", "DIGESTS", "matches", "nist_records"]
