# SPDX-License-Identifier: Apache-2.0
"""Keys and coins for the tests of masked builds, from the independent software."""

import random
from functools import cache

import pytest
from oracles import ML_DSA, Software

from kumiko.assess import inputs
from kumiko.spec import schemes

FULL = pytest.mark.full
KEM, DSA = "ML-KEM-512", "ML-DSA-44"
software = Software()


def data(size, seed=0):
    return random.Random(f"{size} {seed}").randbytes(size)


@cache
def keys(alg):
    return software.keygen(alg, data(schemes.scheme(alg).keygen_coins))


@cache
def first_attempt_coins(alg):
    """Coins whose first candidate is accepted: the reference then expands only one mask."""
    reference, masks = ML_DSA[alg], []
    expand = reference._expand_mask_vector
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reference, "_expand_mask_vector", lambda *a: masks.append(a) or expand(*a))
        for coins in (data(32, n) for n in range(100)):
            masks.clear()
            software.sign(alg, keys(alg)[1], inputs.MESSAGE, coins=coins)
            if len(masks) == 1:
                return coins
    raise AssertionError("no signature took one attempt")
