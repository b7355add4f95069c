# SPDX-License-Identifier: Apache-2.0
"""`python -m kumiko.generate [--check]`: refresh the generated files of a checkout."""

import argparse
import sys
from pathlib import Path

from kumiko.generate import SOURCES, licence


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only report stale files")
    check = parser.parse_args().check
    root = Path(__file__).resolve().parents[3]
    stale = False
    for source in SOURCES:
        for name, body in source().items():
            path, text = root / name, licence.marked(name, body)
            if path.exists() and path.read_text(encoding="utf-8") == text:
                continue
            if check:
                print(f"{name} is stale: run `make generate`", file=sys.stderr)
                stale = True
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
                print(f"wrote {name}")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
