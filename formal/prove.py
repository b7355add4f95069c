# SPDX-License-Identifier: Apache-2.0
"""Runs the proofs of proofs.toml with SymbiYosys.

    python formal/prove.py [NAME...]            prove; all of them without a name
    python formal/prove.py --broken [NAME...]   show that each fails on its broken copies

Each job's .sby file, log and counterexample stay in build/formal/.
"""

import argparse
import shutil
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

FORMAL = Path(__file__).resolve().parent
RTL = FORMAL.parent / "rtl"
TOOLS = {"yosys": "yosys", "abc": "yosys-abc", "smtbmc": "yosys-smtbmc", "witness": "yosys-witness"}
TIMEOUT_SECONDS = 1800
# Without SYNTHESIS, the assertions in the RTL are proved along with those of the harness.
READ = "read_slang -j 1 --unroll-limit 100000 --no-synthesis-define"


@dataclass(frozen=True)
class Fault:
    """A deliberate bug: in kumiko_`file`.sv, the one place with `old` gets `new`."""

    file: str
    old: str
    new: str

    def apply(self, text: str) -> str:
        if text.count(self.old) != 1:
            raise ValueError(f"{self.file} must hold {self.old!r} exactly once")
        return text.replace(self.old, self.new)


@dataclass(frozen=True)
class Proof:
    name: str
    harness: str
    mode: str
    depth: int
    engine: str
    faults: list[Fault]
    parameters: dict[str, int] = field(default_factory=dict)
    slow: bool = False
    fault_depth: int = 0  # if a fault takes more steps to show than the induction has


def load() -> dict[str, Proof]:
    """One proof for each case of each group; a case overrides its group's settings."""
    proofs = {}
    for group, table in tomllib.loads((FORMAL / "proofs.toml").read_text()).items():
        for case, overrides in table.pop("cases").items():
            settings = table | overrides
            settings["faults"] = [Fault(*fault) for fault in settings["faults"]]
            proofs[f"{group}-{case}"] = Proof(f"{group}-{case}", f"prove_{group}", **settings)
    return proofs


def programs() -> list[str]:
    """What must be on PATH; SymbiYosys comes first."""
    return ["sby" if shutil.which("sby") else "yowasp-sby", *TOOLS.values(), "z3"]


def run(proof: Proof, folder: Path, fault: Fault | None = None) -> str:
    """SymbiYosys' verdict: PASS, FAIL (it found a counterexample), UNKNOWN, TIMEOUT or ERROR."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [RTL / name for name in (RTL / "files.f").read_text().split()]
    texts = {path.name: path.read_text() for path in (*paths, *sorted(FORMAL.glob("*.sv")))}
    if fault:
        name = f"kumiko_{fault.file}.sv"
        texts[name] = fault.apply(texts[name])
    for name, text in texts.items():
        (folder / name).write_text(text)
    files = list(texts)
    parameters = [f"-G {name}={value}" for name, value in proof.parameters.items()]
    depth = max(proof.depth, proof.fault_depth) if fault else proof.depth
    job = (
        *("[options]", f"mode {proof.mode}", f"depth {depth}", f"timeout {TIMEOUT_SECONDS}"),
        *("aigsmt z3", "[engines]", proof.engine, "[script]"),
        " ".join([READ, "--top", proof.harness, *parameters, *files]),
        *(f"prep -top {proof.harness}", "memory_map", "opt -keepdc", "[files]", *files),
    )
    (folder / "job.sby").write_text("\n".join(job) + "\n")
    # The PyPI package's SymbiYosys defaults to a WebAssembly Yosys; the native one is faster.
    tools = [f"--{option}={program}" for option, program in TOOLS.items()]
    command = [programs()[0], *tools, "-j", "1", "-f", "job.sby"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    (folder / "log.txt").write_text(done.stdout + done.stderr)
    status = folder / "job" / "status"
    return status.read_text().split()[0] if status.exists() else "ERROR"


def main() -> int:
    proofs = load()
    parser = argparse.ArgumentParser(description="Runs the formal proofs.")
    parser.add_argument("--broken", action="store_true", help="run on the broken copies")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(proofs))
    args = parser.parse_args()
    if unknown := set(args.names) - set(proofs):
        parser.error(f"no such proof: {', '.join(sorted(unknown))}")
    verdicts = []
    for proof in (proofs[name] for name in args.names or proofs):
        broken = {f"{proof.name}-fault{i}": fault for i, fault in enumerate(proof.faults)}
        for label, fault in broken.items() if args.broken else [(proof.name, None)]:
            started = time.monotonic()
            verdicts.append(run(proof, FORMAL.parent / "build" / "formal" / label, fault))
            print(f"{label}: {verdicts[-1]} in {time.monotonic() - started:.1f} s", flush=True)
    return int(set(verdicts) != {"FAIL" if args.broken else "PASS"})


if __name__ == "__main__":
    sys.exit(main())
