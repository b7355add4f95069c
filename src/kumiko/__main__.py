# SPDX-License-Identifier: Apache-2.0
"""`python -m kumiko` is the `kumiko` command."""

import sys

from kumiko.cli import main

sys.exit(main())
