"""The `kumiko` command. Exit status: 0 success, 1 a failed verification or test, 2 bad input."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from kumiko import __version__
from kumiko.errors import InputError, KumikoError

# Each is a module of this package with register(subparsers) and run(args), in the order of --help.
COMMANDS: list[str] = [
    "demo",
    "keygen",
    "encaps",
    "decaps",
    "sign",
    "verify",
    "hash",
    "kat",
    "bench",
    "export",
    "synth",
    "explore",
    "asm",
    "mulgen",
]  # fmt: skip


class Parser(argparse.ArgumentParser):
    """Reports a usage error in one line, like every other bad input."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="kumiko",
        description="Simulate, measure and export the Kumiko lattice coprocessor.",
    )
    parser.add_argument("--version", action="version", version=f"kumiko {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        importlib.import_module(f"{__name__}.{name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = build_parser().parse_args(argv)
        status: int = args.run(args)
        sys.stdout.flush()
    except KumikoError as error:
        return _fail(str(error))
    except BrokenPipeError:  # as in `kumiko bench | head`; keep the final flush quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        print("kumiko: interrupted", file=sys.stderr)
        return 130
    return status


def _fail(message: str) -> int:
    print("kumiko: error:", " ".join(message.splitlines()), file=sys.stderr)
    return 2
