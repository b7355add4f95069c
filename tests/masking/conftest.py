# SPDX-License-Identifier: Apache-2.0
"""One netlist serves all quick tests that look inside the profile `secure`."""

import pytest

from kumiko.assess import netlist
from kumiko.assess.hosts import Hosts
from kumiko.spec.profiles import resolve


@pytest.fixture(scope="session")
def secure(tool) -> netlist.Netlist:
    tool("yosys")
    return netlist.of(resolve("secure"))


@pytest.fixture(scope="session")
def hosts(secure) -> Hosts:
    return Hosts(secure)
