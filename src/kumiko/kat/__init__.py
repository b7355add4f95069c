# SPDX-License-Identifier: Apache-2.0
"""Known answers: every record is passed, failed, or named as unsupported.

`plan` says what a record asks for, and `checks` runs that on a core. `first_record` needs no files:
it has the published digests of NIST's first records.
"""

from kumiko.kat.checks import check
from kumiko.kat.plan import unsupported
from kumiko.kat.report import Report, run

__all__ = ["Report", "check", "run", "unsupported"]
