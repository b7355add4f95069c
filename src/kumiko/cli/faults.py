# SPDX-License-Identifier: Apache-2.0
"""`kumiko faults`: a seeded campaign of flipped bits and skipped instructions."""

import argparse

from kumiko.cli import assessment, options

_SHOWN = 8  # dangerous runs


def register(subparsers: options.Subparsers) -> None:
    parser = assessment.add_command(
        subparsers,
        "faults",
        "flip single bits and skip instructions, and sort what comes of it",
        "Exit status 1 means that a fault in the control logic was dangerous.",
    )
    add = parser.add_argument
    add("--runs", type=int, required=True, metavar="N", help="each has one fault")
    add("--kind", action="append", help="only control, skip, data or ram; may be repeated")
    add(
        "--checked", action="store_true", help="with the pairwise check, or verifying after signing"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from kumiko.assess import faults, netlist

    config = assessment.config(args)
    kinds = args.kind or faults.KINDS
    campaign = faults.Campaign(args.alg, args.operation, args.runs, args.seed, kinds, args.checked)
    campaign.check(config)
    report = faults.run(netlist.of(config), campaign, assessment.jobs(args))
    status = int(report["dangerous_in_control"] > 0)
    if args.json:
        options.print_json(report)
        return status

    build = assessment.build_name(args)
    print("{alg} {operation} on {build}: {runs:,} runs".format(build=build, **report))
    columns = ("targets", *faults.OUTCOMES)
    print(f"{'':<8}" + "".join(f"{column:>11}" for column in columns))
    for kind, counts in report["kinds"].items():
        print(f"{kind:<8}" + "".join(f"{counts[column]:>11,}" for column in columns))
    dangers = sorted(report["dangers"], key=lambda each: faults.KINDS.index(each["kind"]))
    for each in dangers[:_SHOWN]:
        what = "a skip" if each["kind"] == "skip" else "{signal}[{bit}]".format(**each)
        print(f"Dangerous: {what} in cycle {each['cycle']} gave {each['why']}.")
    if len(dangers) > _SHOWN:
        print(f"--json lists all {len(dangers):,} dangerous runs.")
    return status
