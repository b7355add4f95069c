# SPDX-License-Identifier: Apache-2.0
import pytest
from dma_bench import BUILDS, Host, shared_host


@pytest.fixture(params=BUILDS)
def host(request) -> Host:
    """Just after reset."""
    return shared_host(request.param).fresh()
