# SPDX-License-Identifier: Apache-2.0
"""Runs other Verilog for `kumiko_axil` beside the SystemVerilog that it was made from."""

from unittest import mock

import kumiko
from kumiko import export, first_record
from kumiko.spec import schemes


def same_answers_and_cycles(config, sources, algorithms=None):
    """NIST's first record of each algorithm, and the built-in known answers in equal cycles."""
    with mock.patch.object(export, "sources", return_value=sources) as replaced:
        netlist = kumiko.Core(config)
    assert replaced.called
    with netlist, kumiko.Core(config) as rtl:
        built = [each.name for each in schemes.SCHEMES if each.name in rtl.algorithms]
        for alg in algorithms or built:
            if config.operations == kumiko.spec.profiles.Config().operations:
                assert first_record.matches(netlist, alg), alg
            for each in (netlist, rtl):
                each.self_test(alg)
            assert (netlist.cycles, netlist.total_cycles) == (rtl.cycles, rtl.total_cycles), alg
