# SPDX-License-Identifier: Apache-2.0
"""The boot ROM's parser on the host, under the address and undefined-behaviour sanitizers."""

import hashlib
import random
import subprocess
from pathlib import Path

import boot_images
import pytest
from boot_images import COMPLETE, EXAMPLE, patched, value, with_extra, with_value
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from kumiko.image import mcuboot, post_quantum
from kumiko.image.mcuboot import ECDSA_SIGNATURE, PUBLIC_KEY, SECURITY_COUNTER
from kumiko.image.post_quantum import KEY, SIGNATURE
from kumiko.spec import schemes
from kumiko.support import paths

pytestmark = pytest.mark.xdist_group("rom_parser")
COMPILE = "-std=c99 -g -O1 -Wall -Wextra -Werror -fno-sanitize-recover=all".split()
COMPILE += [f"-I{EXAMPLE}", f"-I{paths.checkout() / 'driver'}"]
COMPILE += ["-fsanitize=address,undefined", Path(__file__).with_name("fuzz_image.c")]
PQ_KEY, PQ_SIGNATURE = b"the key", b"the signature"  # the parser leaves their lengths to the core
PROTECTED, UNPROTECTED = 32 + 21, 32 + 21 + 12  # where the areas begin


def make(folder, *arguments):
    data, key = boot_images.make(folder, *arguments)
    return post_quantum.attach(mcuboot.parse(data), schemes.LMS, PQ_KEY, PQ_SIGNATURE), key


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    return make(tmp_path_factory.mktemp("image"))[0]


@pytest.fixture(scope="module")
def parse(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parser")
    program, image = folder / "fuzz_image", folder / "image.bin"
    subprocess.check_call([tool("cc"), *COMPILE, EXAMPLE / "image.c", "-o", program])

    def run(data, *fuzzing):
        image.write_bytes(data)
        output = subprocess.check_output([program, image, *map(str, fuzzing)], text=True)
        return dict(line.split("=") for line in output.splitlines())

    return run


@pytest.mark.parametrize(
    "options", ["", "--pad-sig", "--pad", "--custom-tlv 0xa7 hello --boot-record app"]
)
@pytest.mark.parametrize(
    ("curve", "digest", "codes"),
    [(ec.SECP256R1, hashes.SHA256, "16 26 40"), (ec.SECP384R1, hashes.SHA384, "17 27 40")],
)
def test_it_finds_what_imgtool_signed(parse, tmp_path, options, curve, digest, codes):
    data, key = make(tmp_path, f"{COMPLETE} {options}", curve)
    found = parse(data)
    assert found.pop("outcome") == "not refused"
    assert [found.pop(name) for name in ("counter", "entry", "algorithms")] == ["7", "32", codes]
    found = {name: bytes.fromhex(text) for name, text in found.items()}
    assert found["hash"] == hashlib.new(digest.name, found["covered"]).digest()
    assert found["ecdsa_pinned"] == key.public_bytes(
        Encoding.DER, PublicFormat.SubjectPublicKeyInfo
    )
    assert found["ecdsa_key"] == key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    r, s = divmod(int.from_bytes(found["ecdsa_signature"]), 1 << curve.key_size)
    key.verify(utils.encode_dss_signature(r, s), found["covered"], ec.ECDSA(digest()))
    assert (found["pq_key"], found["pq_signature"]) == (PQ_KEY, PQ_SIGNATURE)


@pytest.mark.parametrize("r", [1, 0x80, (1 << 247) - 1, 1 << 247, (1 << 255) - 1, (1 << 256) - 1])
def test_short_and_long_scalars(parse, good, r):
    found = parse(with_value(good, ECDSA_SIGNATURE, utils.encode_dss_signature(r, 5)))
    assert found["ecdsa_signature"] == f"{r:064x}{5:064x}"


@pytest.mark.parametrize(
    "der",
    [
        "3006020100020101",  # zero
        "3006020181020101",  # negative
        "300702020001020101",  # not the shortest form
        "308106020101020101",
        "30070201010201010000",  # more than two numbers
        "300602010102010101",  # padding that is not zero
        "3006020101020201",
        "3026022101" + "00" * 32 + "020101",  # too long for the curve
    ],
)
def test_only_der_is_a_signature(parse, good, der):
    found = parse(with_value(good, ECDSA_SIGNATURE, bytes.fromhex(der)))
    assert found["outcome"] == "the ECDSA signature is missing or malformed"


@pytest.mark.parametrize(
    ("offset", "layout", "number", "cause"),
    [
        (0, "I", 0xFFFFFFFF, "no MCUboot image"),
        (4, "I", 0x20004, "another address"),
        (8, "H", 28, "impossible"),
        (8, "H", 34, "impossible"),
        (8, "H", 0xFFFC, "beyond the slot"),
        (10, "H", 0, "counter is missing"),
        (10, "H", 0xFFFF, "wrong magic number or length"),
        (12, "I", 0, "impossible"),
        (12, "I", 0xFFFFFFFF, "beyond the slot"),
        (12, "I", (1 << 32) - 32, "beyond the slot"),  # with the header's size, it wraps to 0
        (16, "I", 0x30, "not a plain, bootable one"),
        (PROTECTED, "H", 0x6907, "wrong magic number or length"),
        (PROTECTED + 2, "H", 3, "wrong magic number or length"),
        (PROTECTED + 6, "H", 0xFFFF, "beyond its area"),
        (UNPROTECTED + 2, "H", 0xFFFF, "beyond the slot"),
        (UNPROTECTED + 2, "H", 6, "beyond its area"),
        (UNPROTECTED + 6, "H", 0xFFFC, "beyond its area"),
    ],
)
def test_a_wrong_field_is_named(parse, good, offset, layout, number, cause):
    assert cause in parse(patched(good, offset, layout, number))["outcome"]


def test_a_missing_or_added_tlv_is_named(parse, good):
    for data, cause in [
        (with_value(good, 0x10, None), "hash is missing"),
        (with_value(good, PUBLIC_KEY, None), "ECDSA public key is missing"),
        (with_value(good, ECDSA_SIGNATURE, None), "ECDSA signature is missing"),
        (with_value(good, KEY, None), "post-quantum public key is missing"),
        (with_value(good, SIGNATURE, None), "post-quantum signature is missing"),
        (with_value(good, SIGNATURE, b""), "post-quantum signature is missing"),
        (
            with_value(good, KEY, patched(value(good, KEY), 0, "H", 2)),
            "key is missing or malformed",
        ),
        # ECDSA a second time is no post-quantum signature.
        (with_value(good, KEY, patched(value(good, KEY), 2, "H", 26)), "missing or malformed"),
        (with_extra(good, SIGNATURE, PQ_SIGNATURE), "occurs twice"),
        (with_extra(good, SECURITY_COUNTER, b"\xff" * 4), "no signature covers"),
    ]:
        assert cause in parse(data)["outcome"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--security-counter 7 --load-addr 0x20000", "ECDSA public key is missing"),
        ("--public-key-format full --load-addr 0x20000", "counter is missing"),
        ("--public-key-format full --security-counter 7", "runs from RAM"),
        (f"{COMPLETE} --non-bootable", "bootable"),
        (f"{COMPLETE} --dependencies (1,1.0.0)", "depends on another"),
    ],
)
def test_images_that_imgtool_makes_for_other_loaders(parse, tmp_path, options, cause):
    assert cause in parse(make(tmp_path, options)[0])["outcome"]


@pytest.mark.parametrize("rounds", [300_000, pytest.param(5_000_000, marks=pytest.mark.full)])
@pytest.mark.parametrize("curve", [ec.SECP256R1, ec.SECP384R1])
def test_random_mutations(parse, tmp_path, curve, rounds):
    seed = random.getrandbits(31)
    counts = parse(make(tmp_path, COMPLETE, curve)[0], rounds, seed)
    print(counts, "with the seed", seed)
    assert [outcome for outcome, count in counts.items() if count == "0"] == []


@pytest.mark.full
@pytest.mark.parametrize(
    ("right", "wrong", "finder"),
    [
        ("size > rest->size", "size > rest->size + 1", b"image.needed > size"),
        # It changes no result, so only the sanitizer can see it.
        (
            "at[1] << 8;",
            "at[1] << 8 | (0 & *(const volatile uint8_t *)&at[2]);",
            b"AddressSanitizer",
        ),
        ("if (!data) return REFUSED_OVERRUN;", "if (!data) data = area.data;", b"assert_within"),
    ],
)
def test_the_fuzzer_finds_a_planted_overflow(tool, tmp_path, good, right, wrong, finder):
    (tmp_path / "image.c").write_text((EXAMPLE / "image.c").read_text().replace(right, wrong))
    (tmp_path / "image").write_bytes(good)
    subprocess.check_call([tool("cc"), *COMPILE, "image.c", "-o", "fuzz"], cwd=tmp_path)
    done = subprocess.run(["./fuzz", "image", "300000", "1"], cwd=tmp_path, capture_output=True)
    assert finder in done.stderr
