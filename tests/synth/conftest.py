# SPDX-License-Identifier: Apache-2.0
import pytest
import toy_library

from kumiko.synth import liberty


@pytest.fixture(scope="session")
def toy():
    return liberty.parse(toy_library.text(), "toy.lib")


@pytest.fixture(scope="session")
def sg13g2(shared):
    """The library in which the limits are stated."""
    return liberty.read(shared / "liberty" / "sg13g2_stdcell_typ_1p20V_25C.lib")
