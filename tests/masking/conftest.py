# SPDX-License-Identifier: Apache-2.0
"""One model serves all quick tests here: the profile `secure`, open to probes."""

import pytest

from kumiko.assess import probe
from kumiko.spec.profiles import resolve


@pytest.fixture(scope="session")
def secure() -> probe.Model:
    return probe.model(resolve("secure"))


@pytest.fixture
def probed(secure):
    running = probe.Probe(secure)
    yield running
    running.close()
