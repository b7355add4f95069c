# SPDX-License-Identifier: Apache-2.0
"""A host runs a whole Saber exchange on `saber-tiny` by issuing every instruction itself.

The loops are the host's own, as in Ghosh et al.'s design: the core sees only straight-line code,
and uses neither its ROM nor its program RAM.
"""

from collections.abc import Callable, Iterable, Iterator

import kumiko
from kumiko.asm import assemble
from kumiko.spec.schemes import SABER, Saber

Lines = Iterator[str]

NAMES = """
.equ PK_SEED, KEM_PUBLIC + 320 * L      ; pk = b || seed
.equ SK_PK,   KEM_SECRET + 416 * L      ; sk = s || pk || H(pk) || z
.equ SK_HASH, SK_PK + PK_BYTES
.equ SK_Z,    SK_HASH + 32
.equ M,       SEEDS
.equ PK_HASH, SEEDS + 32
.equ K_HAT,   SEEDS + 64
.equ R,       SEEDS + 96
.equ CT_HASH, SEEDS + 128
.equ NOISE,   SCRATCH                   ; the SHAKE output that the secret is sampled from
.equ PIECE,   SCRATCH + 768             ; one polynomial of the re-encryption
"""


def digest(function: str, out: str, size: int | str, first: str, *more: str) -> Lines:
    """Each input is "address, length"."""
    yield f"hash {function}, {first}"
    yield from (f"absorb {each}" for each in more)
    yield "finish"
    yield f"squeeze {out}, {size}"


def inner_product(secrets: Iterable[str], factor: Callable[[int, str], Lines]) -> Lines:
    """`factor(j, target)` sends the polynomial that secret j is multiplied by."""
    listed = list(secrets)
    for j, secret in enumerate(listed):
        yield secret
        yield from factor(j, "last" if j == len(listed) - 1 else "factor")


def noise(scheme: Saber, target: str = "secret") -> list[str]:
    size = 32 * scheme.mu
    return [f"unpack secret{scheme.mu}, {target}, NOISE + {size * j}" for j in range(scheme.rank)]


def vector(start: str) -> Callable[[int, str], Lines]:
    return lambda j, target: iter([f"unpack vector10, {target}, {start} + {320 * j}"])


def matrix_row(_: int, target: str) -> Lines:
    yield f"sample matrix13, {target}"


def matrix_column(j: int, target: str) -> Lines:
    if j:
        yield "skip 416 * (L - 1)"
    yield f"sample matrix13, {target}"


def encrypt(scheme: Saber, pk: str, pk_hash: str, comparing: bool) -> Lines:
    def emit(form: str, place: str, size: int) -> Lines:
        yield f"pack {form}, {'PIECE' if comparing else place}"
        if comparing:
            yield f"differ PIECE, {place}, {size}"

    yield from digest("sha3_512", "K_HAT", 64, "M, 32", f"{pk_hash}, 32")  # and R
    yield from digest("shake128", "NOISE", "32 * MU_BITS * L", "R, 32")
    yield from (f"hash shake128, {pk} + 320 * L, 32", "finish")
    for i in range(scheme.rank):
        yield from inner_product(noise(scheme), matrix_row)
        yield from emit("round10", f"CIPHERTEXT + {320 * i}", 320)
    yield from inner_product(noise(scheme), vector(pk))
    yield "unpack plain1, encode, M"
    yield from emit(f"seal{scheme.et}", "CIPHERTEXT + 320 * L", 32 * scheme.et)


def derive_secret() -> Lines:
    yield from digest("sha3_256", "CT_HASH", 32, "CIPHERTEXT, CT_BYTES")
    yield from digest("sha3_256", "SHARED", 32, "K_HAT, 32", "CT_HASH, 32")


def keygen(scheme: Saber) -> Lines:
    yield from digest("shake128", "PK_SEED", 32, "COINS, 32")
    yield from digest("shake128", "NOISE", "32 * MU_BITS * L", "COINS + 32, 32")
    for i, secret in enumerate(noise(scheme, "encode")):
        yield from (secret, f"pack through13, KEM_SECRET + {416 * i}")
    for i in range(scheme.rank):  # the matrix is transposed, so it is expanded for each column
        yield from ("hash shake128, PK_SEED, 32", "finish", f"skip {416 * i}")
        yield from inner_product(noise(scheme), matrix_column)
        yield f"pack round10, KEM_PUBLIC + {320 * i}"
    yield from digest("sha3_256", "SK_HASH", 32, "KEM_PUBLIC, PK_BYTES")
    yield from ("copy SK_PK, KEM_PUBLIC, PK_BYTES", "copy SK_Z, COINS + 64, 32")


def encaps(scheme: Saber) -> Lines:
    yield from digest("sha3_256", "M", 32, "COINS, 32")
    yield from digest("sha3_256", "PK_HASH", 32, "KEM_PUBLIC, PK_BYTES")
    yield from encrypt(scheme, "KEM_PUBLIC", "PK_HASH", comparing=False)
    yield from derive_secret()


def decaps(scheme: Saber) -> Lines:
    secrets = (f"unpack matrix13, secret, KEM_SECRET + {416 * j}" for j in range(scheme.rank))
    yield from inner_product(secrets, vector("CIPHERTEXT"))
    yield f"unpack plain{scheme.et}, encode, CIPHERTEXT + 320 * L"
    yield f"pack open{scheme.et}, M"
    yield from encrypt(scheme, "SK_PK", "SK_HASH", comparing=True)
    yield "select K_HAT, SK_Z, 32"
    yield from derive_secret()


def words(operation: Callable[[Saber], Lines], scheme: Saber) -> list[int]:
    return assemble("\n".join([NAMES, *operation(scheme), "stop ok"]), algorithm=scheme.name)


def exchange(core: kumiko.Core, scheme: Saber) -> bool:
    with core.program(words(keygen, scheme), issue=True):
        pk, _ = core.keygen(scheme.name, export=False)
    print(f"keygen {core.cycles:7,} cycles")
    with core.program(words(encaps, scheme), issue=True):
        ct, sent = core.encaps(scheme.name, pk)
    print(f"encaps {core.cycles:7,} cycles  {sent.hex()}")
    with core.program(words(decaps, scheme), issue=True):
        received = core.decaps(scheme.name, None, ct)
    print(f"decaps {core.cycles:7,} cycles  {received.hex()}")
    return sent == received


if __name__ == "__main__":
    with kumiko.Core("saber-tiny", programmable=True) as tiny:
        if not exchange(tiny, SABER[1]):
            raise SystemExit("the secrets differ")
