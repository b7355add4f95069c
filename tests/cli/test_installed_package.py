# SPDX-License-Identifier: Apache-2.0
"""A wheel, and an installation from the clone's git URL, work from any folder."""

import hashlib
import os
import subprocess
import sys
import zipfile

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from kumiko.cli import main
from kumiko.errors import ToolError
from kumiko.provider import openssl
from kumiko.support import paths

ROOT = paths.checkout()
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(*command, **options):
    done = subprocess.run(command, env=ENV, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


def install_and_use(source, folder):
    """In a new environment that has only the declared dependencies."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python, elsewhere = folder / "env/bin/python", folder / "elsewhere"
    run(*PIP, "--python", python, "install", "--no-compile", source)
    elsewhere.mkdir()

    def kumiko(*arguments):
        return run(folder / "env/bin/kumiko", *arguments, cwd=elsewhere)

    where = run(python, "-c", "import kumiko.support.paths as p; print(p.rtl_dir())", cwd=elsewhere)
    assert where.startswith(str(folder.resolve() / "env"))
    shown = kumiko("demo")
    assert "Saber key exchange" in shown
    assert "All steps gave the right result." in shown

    export = ["export", "--profile", "root", "--top", "axi", "-o"]
    kumiko(*export, "installed")
    assert main([*export, str(elsewhere / "cloned")]) == 0
    assert contents(elsewhere / "installed") == contents(elsewhere / "cloned")

    # Of the secure boot, a package has the signer's tools. The ROM and its system need a clone.
    ecdsa = ec.generate_private_key(ec.SECP256R1()).public_key()
    pem = ecdsa.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    (elsewhere / "ecdsa.pub").write_bytes(pem)
    kumiko("keygen", "ML-DSA-87", "--public", "pq.pub.pem", "--secret", "pq.pem")
    kumiko("image", "pins", "--ecdsa", "ecdsa.pub", "--public", "pq.pub.pem", "-o", "pins.bin")
    der = ecdsa.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    assert hashlib.sha256(der).digest() in (elsewhere / "pins.bin").read_bytes()

    try:
        program = openssl.find().program
    except ToolError as error:
        pytest.skip(f"all passed but the provider: {error}")
    kumiko("provider", "-o", "out", "--openssl", program)
    listing = "env", "OPENSSL_CONF=out/openssl.cnf", program, "list", "-providers"
    assert "Kumiko Provider" in run(*listing, cwd=elsewhere)


def test_wheel(tmp_path):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("kumiko_pqc-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "kumiko/data/rtl/files.f" in names
    assert any(name.startswith("kumiko/data/driver/") for name in names)
    assert not any(name.endswith(".core") for name in names)
    install_and_use(wheel, tmp_path)


@pytest.mark.full
def test_git_url(tmp_path, tool):
    tool("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git clone")
    install_and_use(f"git+{ROOT.as_uri()}", tmp_path)
