# SPDX-License-Identifier: Apache-2.0
"""Runs a round-3 Kyber-768 exchange from the program RAM of the simulated core."""

from pathlib import Path

import kumiko
from kumiko.asm import assemble_file

SIZES_OF = "ML-KEM-768"


def main() -> None:
    words = assemble_file(Path(__file__).with_name("kyber768.s"))
    print(f"Kyber-768 in {len(words)} instructions")
    with kumiko.Core("unified", programmable=True) as core, core.program(words):
        pk, _ = core.keygen(SIZES_OF, export=False)
        print(f"keygen {core.cycles:7,} cycles")
        ct, sent = core.encaps(SIZES_OF, pk)
        print(f"encaps {core.cycles:7,} cycles  {sent.hex()}")
        received = core.decaps(SIZES_OF, None, ct)
        print(f"decaps {core.cycles:7,} cycles  {received.hex()}")
    if sent != received:
        raise SystemExit("the secrets differ")


if __name__ == "__main__":
    main()
