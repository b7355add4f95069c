"""Branches of signing that honest keys almost never take, reached with keys whose t0 is extreme.

Signing does not check t0, so the oracle and the core must still agree on every byte.
"""

import random

import oracles
import pytest
from dilithium_py.modules.modules import Matrix

ALG = "ML-DSA-44"  # at the other levels, tau * 2^12 < gamma2: c * t0 cannot reach its bound
ORACLE = oracles.ML_DSA[ALG]


def key_with_extreme_t0(coefficients):
    """The first so many coefficients of t0 are 4096 and -4095 at random; the others are 0."""
    rng, sk = random.Random(0), ORACLE.key_derive(bytes(32))[1]
    fields = [rng.choice((0, 8191)) if n < coefficients else 4096 for n in range(1024)]
    packed = sum(value << 13 * n for n, value in enumerate(fields)).to_bytes(4 * 416, "little")
    return sk[: -len(packed)] + packed


def oracle_signature(sk, message, ignored_bound=None):
    """The signature, and the number of attempts that it took."""
    check, bounds = Matrix.check_norm_bound, []

    def spy(vector, bound):
        bounds.append(bound)
        return bound != ignored_bound and check(vector, bound)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Matrix, "check_norm_bound", spy)
        signature = ORACLE._sign_internal(sk, message, bytes(32))
    return signature, bounds.count(ORACLE.gamma_1 - ORACLE.beta)


@pytest.mark.parametrize("profile", ["unified", "unified-fast"])
def test_an_attempt_that_fails_only_the_bound_on_c_t0(core, profile):
    sk, message = key_with_extreme_t0(512), bytes([3])
    signature, _ = oracle_signature(sk, message)
    assert signature != oracle_signature(sk, message, ignored_bound=ORACLE.gamma_2)[0]
    assert core(profile).sign_internal(ALG, sk, message, deterministic=True) == signature


@pytest.mark.parametrize("profile", ["unified", "unified-fast"])
def test_a_mask_counter_above_255(core, profile):
    sk, message = key_with_extreme_t0(800), bytes([3])
    signature, attempts = oracle_signature(sk, message)
    assert (attempts - 1) * ORACLE.l > 255
    assert core(profile).sign_internal(ALG, sk, message, deterministic=True) == signature
