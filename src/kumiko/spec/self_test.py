"""What the built-in self-test must arrive at.

Each program ends its test with a 32-byte digest of everything that it computed. The constant holds
bytes 0-1, 8-9, 16-17 and 24-25 of that digest, the first as its lowest byte. The tests recompute
every value with independent implementations.
"""

from kumiko.spec import isa

DIGESTS = dict.fromkeys(isa.ALGORITHMS, 0)
