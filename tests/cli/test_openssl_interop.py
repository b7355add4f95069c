"""OpenSSL's keys, ciphertexts and signatures in our core, and ours in OpenSSL."""

import subprocess
from pathlib import Path

import oracles
import pytest

from kumiko import ToolError
from kumiko.bench.host import openssl_version

FORMS = {"seed": "seed-only", "expanded": "priv-only", "both": "seed-priv"}
# Every level and every form, each form in both encodings.
CASES = [(level, list(FORMS)[(level + turn) % 3], kind)
         for turn, kind in enumerate(("pem", "der")) for level in range(3)]  # fmt: skip


@pytest.fixture
def openssl(kumiko):
    try:
        openssl_version()
    except ToolError as error:
        pytest.skip(str(error))
    return lambda command: subprocess.run(["openssl", *command.split()], check=True)


def same(one, other):
    return Path(one).read_bytes() == Path(other).read_bytes()


def make_keys(kumiko, openssl, alg, form, kind):
    """Both tools make a pair from one seed, and the files must be identical."""
    seed = "5a" * (64 if "KEM" in alg else 32)
    forms = f"-provparam {alg[:6].lower()}.output_formats={FORMS[form]}"
    openssl(
        f"genpkey -algorithm {alg} -pkeyopt hexseed:{seed} {forms} -outform {kind} -out their.sk"
    )
    openssl(f"pkey -in their.sk -pubout -outform {kind} -out their.pk")
    kumiko(f"keygen {alg} --public our.pk --secret our.sk --format {kind} --secret-form {form}",
           "--coins", seed)  # fmt: skip
    assert same("our.pk", "their.pk")
    assert same("our.sk", "their.sk")


@pytest.mark.parametrize(("level", "form", "kind"), CASES)
def test_ml_kem(kumiko, openssl, level, form, kind):
    alg = list(oracles.KEMS)[level]
    make_keys(kumiko, openssl, alg, form, kind)
    openssl(f"pkeyutl -encap -pubin -inkey our.pk -keyform {kind} -out ct1 -secret sent1")
    kumiko(f"decaps {alg} --secret their.sk --ciphertext ct1 --shared got1")
    kumiko(f"encaps {alg} --public their.pk --ciphertext ct2 --shared sent2")
    openssl(f"pkeyutl -decap -inkey our.sk -keyform {kind} -in ct2 -secret got2")
    assert same("sent1", "got1")
    assert same("sent2", "got2")


@pytest.mark.parametrize(("level", "form", "kind"), CASES)
def test_ml_dsa(kumiko, openssl, level, form, kind):
    alg = list(oracles.ML_DSA)[level]
    make_keys(kumiko, openssl, alg, form, kind)
    Path("message").write_bytes(bytes(range(256)) * 9)
    theirs = f"-keyform {kind} -rawin -in message -pkeyopt context-string:boot"
    ours = "--message message --context boot"
    openssl(f"pkeyutl -sign -inkey our.sk {theirs} -out sig1")
    kumiko(f"verify {alg} --public their.pk {ours} --signature sig1")
    kumiko(f"sign {alg} --secret their.sk {ours} --signature sig2")
    openssl(f"pkeyutl -verify -pubin -inkey our.pk {theirs} -sigfile sig2")
