# SPDX-License-Identifier: Apache-2.0
"""Make and check a multiplier modulo P-256 with a valid/ready handshake: p256.py FOLDER"""

import sys

from kumiko.mulgen import Flow, Options, generate, verify, write

multiplier = generate(Options("toom3", 256, modulus="P-256", pipeline=2, handshake=True))
written = write(multiplier, sys.argv[1] if len(sys.argv) > 1 else "build/p256", Flow(clock=3.5))
verdict = verify(multiplier, vectors=10)
print(f"{written.file}: {multiplier.cycles} cycles")
print(verdict.log.splitlines()[0])
sys.exit(0 if verdict else 1)
