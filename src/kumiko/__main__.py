"""`python -m kumiko` is the `kumiko` command."""

import sys

from kumiko.cli import main

sys.exit(main())
