"""`kumiko export`: write one build as self-contained RTL."""

import argparse
from pathlib import Path

from kumiko.cli import options


def register(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser(
        "export",
        help="write a build as self-contained RTL",
        description="Write a build's RTL and C driver. DIR/files.f lists the RTL in order.",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--force", action="store_true", help="overwrite edited files too")
    options.add_profile(parser)
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from kumiko import export
    from kumiko.spec.profiles import resolve

    config = resolve(args.profile, **options.overrides(args))
    written = export.export(config, args.output, args.force)
    if args.json:
        report = {"top": export.TOP, "parameters": config.parameters()}
        options.print_json(report | {"files": [str(path) for path in written]})
    else:
        print(f"{args.output / 'files.f'} lists {len(written)} files; the top is {export.TOP}.")
    return 0
