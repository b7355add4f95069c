# SPDX-License-Identifier: Apache-2.0
"""No probe on a gadget's netlist learns anything, and each known pitfall is found when planted."""

import itertools
from functools import cache

import pytest
from probing import ONE, ZERO, Run, World, synthesize, times

from kumiko import export

STALLS = (1, 1, 0, 1, 1, 0, 0, 1)  # enable_i, cycle by cycle
AND_THEN_UNMASK = """
module joined (
  input logic clk_i, open_i, input logic [2:0] random_i, input logic [1:0] a_i, b_i,
  output logic value_o
);
  logic [1:0] product;
  kumiko_masked_and u_and (
    .clk_i, .enable_i(1'b1), .random_i(random_i[1:0]), .a_i, .b_i, .addend_i(2'b00),
    .result_o(product)
  );
  kumiko_unmask #(.Width(1)) u_unmask (
    .clk_i, .enable_i(1'b1), .random_i(random_i[2]), .modulus_i(1'b0), .open_i,
    .shares_i(product), .value_o
  );
endmodule
"""


@pytest.fixture(autouse=True)
def _needs_yosys(tool):
    tool("yosys")


def edited(sources, edit):
    if edit:
        (name,) = (name for name, text in sources.items() if edit[0] in text)
        sources[name] = sources[name].replace(*edit)
    return sources


@cache
def netlist(gadget, edit=None, retime=False, **parameters):
    top = f"kumiko_{gadget}"
    return synthesize(top, edited(export.module_sources(top, parameters), edit), retime)


def joined(shares):
    half = len(shares) // 2
    return [one ^ other for one, other in zip(shares[:half], shares[half:], strict=True)]


def added(*numbers):
    """The sum of numbers whose bits are polynomials, with one bit more than the first has."""
    total = [*numbers[0], ZERO]
    for number in numbers[1:]:
        carry = ZERO
        for n, (a, b) in enumerate(itertools.zip_longest(list(total), number, fillvalue=ZERO)):
            total[n], carry = a ^ b ^ carry, times(a, b) ^ times(carry, a ^ b)
    return total


def and_run(related=False, reused=False):
    world, cycles = World(), []
    random = world.random(2)
    for enable in STALLS:
        a, addend = world.shared(1), world.shared(1)
        random = random if reused else world.random(2)
        inputs = {"a_i": a, "b_i": a if related else world.shared(1), "addend_i": addend}
        cycles.append(inputs | {"enable_i": enable, "random_i": random})
    return Run(netlist("masked_and"), world, cycles)


@pytest.mark.parametrize("related", [False, True])
def test_and(related):
    run = and_run(related)
    (a,), (b,), (addend,) = (joined(run.port(name, 0)) for name in ("a_i", "b_i", "addend_i"))
    assert joined(run.port("result_o", 1)) == [times(a, b) ^ addend]
    assert run.leaking_probes() == []
    assert run.leaking_sides("a_i", "b_i", "addend_i", "result_o") == []


def test_random_bits_that_are_used_twice_are_found():
    assert and_run(related=True, reused=True).leaking_probes()


@pytest.mark.parametrize("one_sided", [False, True])
@pytest.mark.parametrize(
    ("gadget", "width", "random_bits"),
    [
        ("masked_adder", 3, 6),
        ("masked_prefix_adder", 3, 10),
        pytest.param(
            "masked_prefix_adder", 4, 18, marks=pytest.mark.full
        ),  # has every kind of cell
    ],
)
def test_adder(gadget, width, random_bits, one_sided):
    """With `one_sided`, the operands are the two shares of one secret, as in a compression."""
    world, cycles = World(), []
    for enable in (1, 1, 1, 1, 0, 1):
        a, b, random = world.shared(width), world.shared(width), world.random(random_bits)
        if one_sided:
            a, b = a[:width] + [ZERO] * width, [ZERO] * width + a[width:]
        cycles.append({"a_i": a, "b_i": b, "enable_i": enable, "random_i": random})
    run = Run(netlist(gadget, Width=width), world, cycles)
    total = added(joined(run.port("a_i", 0)), joined(run.port("b_i", 0)))
    assert joined(run.port("sum_o", 3)) + joined(run.port("carry_o", 3)) == total
    assert run.leaking_probes() == []
    assert run.leaking_sides("a_i", "b_i", "sum_o", "carry_o") == []


def test_count():
    world = World()
    cycles = [
        {"bits_i": world.shared(6), "enable_i": enable, "random_i": world.random(8)}
        for enable in (1, 1, 1, 0, 1)
    ]
    run = Run(netlist("masked_count"), world, cycles)
    first, *others = joined(run.port("bits_i", 0))
    assert joined(run.port("count_o", 3)) == added([first, ZERO], *([bit] for bit in others))
    assert run.leaking_probes() == []
    assert run.leaking_sides("bits_i", "count_o") == []


def worth_run(modulus, worth, random_values):
    world, fixed = World(), {"modulus_i": modulus, "worth_i": worth}
    cycles = [
        fixed
        | {"bit_i": world.shared(1), "enable_i": on, "random_i": world.one_of(random_values, 3)}
        for on in (1, 1, 0, 1, 1)
    ]
    return Run(netlist("masked_worth", Width=3), world, cycles)


@pytest.mark.parametrize(("modulus", "worth"), [(5, 3), (7, 1), (4, 1), (5, 0)])
def test_worth(modulus, worth):
    run = worth_run(modulus, worth, range(modulus))
    assert run.leaking_probes() == []
    assert run.leaking_sides("bit_i", "value_o") == []


def test_a_biased_random_number_is_found():
    assert worth_run(5, 3, [value % 5 for value in range(8)]).leaking_probes()


def flag_run(edit=None):
    world = World()
    cycles = [
        {"bit_i": world.shared(1), "valid_i": valid, "clear_i": clear, "random_i": world.random(2)}
        for valid, clear in ((1, 0), (0, 0), (1, 0), (0, 0), (0, 0), (0, 1), (0, 0))[
            : 4 if edit else 7
        ]
    ]
    return Run(netlist("masked_flag", edit), world, cycles)


def test_flag():
    run = flag_run()
    (first,), (second,) = (joined(run.port("bit_i", cycle)) for cycle in (0, 2))
    assert joined(run.port("flag_o", 5)) == [times(first ^ ONE, second ^ ONE) ^ ONE]
    assert run.leaking_probes() == []
    assert run.leaking_sides("bit_i", "flag_o") == []


def test_a_gate_that_is_fed_back_in_one_cycle_is_found_by_its_transitions():
    run = flag_run((".b_i     (flag_o)", ".b_i     (either)"))
    assert run.leaking_probes(transitions=False) == []
    assert run.leaking_probes()


def test_a_clear_that_toggles_with_the_secret_is_found():
    """Equal shares are a zero too, but one of them has then flipped if the flag was set."""
    world, edit = World(), ("if (clear_i) flag_o <= '0;", "if (clear_i) flag_o <= {2{flag_o[0]}};")
    orders = [{"valid_i": 1, "bit_i": world.shared(1)}, {}, {}, {"clear_i": 1}, {}]
    cycles = [each | {"random_i": world.random(2)} for each in orders]
    assert Run(netlist("masked_flag"), world, cycles).leaking_probes() == []
    assert Run(netlist("masked_flag", edit), world, cycles).leaking_probes()


def test_synthesis_that_moves_a_gadgets_registers_is_found():
    world, free_running = World(), ("if (enable_i) begin", "begin")
    cycles = [
        {"a_i": world.shared(1), "b_i": world.shared(1), "random_i": world.random(2)}
        for _ in range(3)
    ]
    for retime in (False, True):
        run = Run(netlist("masked_and", free_running, retime), world, cycles)
        assert bool(run.leaking_probes()) == retime


def row_run(width=2, related=False, edit=None):
    """Two loads with chi after each, an absorbed lane, and a fill. A slice is one bit."""
    world, cycles = World(), []
    for _ in range(2):
        lanes = world.shared(width if related else 5 * width)
        lanes = lanes[:width] * 5 + lanes[width:] * 5 if related else lanes
        cycles += [{"load_i": 1, "lanes_i": lanes}, *[{"chi_i": 1}] * width]
    cycles += [{}, *({"turn_i": 2, "add_i": 2, "addend_i": world.shared(1)} for _ in range(width))]
    cycles += [*[{"fill_i": 1}] * width, {}, {}]
    cycles = [each | {"random_i": world.random(5)} for each in cycles]
    return Run(netlist("masked_row", edit, Width=width, Slice=1), world, cycles)


def test_row():
    run = row_run()
    bits = joined(run.port("lanes_i", 0))
    chi = [bits[n] ^ times(bits[(n + 2) % 10] ^ ONE, bits[(n + 4) % 10]) for n in range(10)]
    assert joined(run.port("lanes_o", 3)) == chi
    assert joined(run.port("lanes_o", len(run.cycles) - 1)) == [ZERO] * 10
    assert run.leaking_probes() == []
    assert run.leaking_sides("lanes_i", "addend_i", "lanes_o") == []


UNREGISTERED = (
    "lane_q ^ Width'(cross_q)",
    "lane_q ^ Width'(factor & bottom[1-share][(x+2)%5] ^ random_i[x])",
)


@pytest.mark.parametrize(
    "pitfall",
    [{"width": 1}, {"related": True}, {"edit": UNREGISTERED}],
    ids=["chi in place", "related inputs", "no register"],
)
def test_a_pitfall_of_chi_is_found(pitfall):
    assert row_run(**pitfall).leaking_probes()


def unmask_run(opened, edit=None):
    sources = export.module_sources("kumiko_masked_and", {})
    sources |= export.module_sources("kumiko_unmask", {}) | {"joined.sv": AND_THEN_UNMASK}
    world = World()
    cycles = [
        {
            "a_i": world.shared(1),
            "b_i": world.shared(1),
            "random_i": world.random(3),
            "open_i": opened,
        }
        for _ in range(4)
    ]
    if opened:
        world.revealed = [times(*joined(each["a_i"]), *joined(each["b_i"])) for each in cycles]
    return Run(synthesize("joined", edited(sources, edit)), world, cycles)


def test_unmask_shows_only_what_is_opened():
    assert unmask_run(opened=0).leaking_probes() == []
    run = unmask_run(opened=1)
    assert run.port("value_o", 3) == run.world.revealed[:1]
    assert run.leaking_probes() == []
    run.world.revealed = []
    assert run.leaking_probes()


def test_shares_that_are_joined_without_a_register_are_found():
    assert unmask_run(1, ("fresh_q[0] ^ fresh_q[1]", "fresh[0] ^ fresh[1]")).leaking_probes()


@pytest.mark.parametrize("gap", [1, 0])
def test_the_hosts_port_needs_a_cycle_between_the_shares(gap):
    world = World()
    first, second = ([bit] + [ZERO] * 63 for bit in world.shared(1))
    writes = [{"we_i": 1, "wdata_i": first}, *[{}] * gap, {"we_i": 2, "wdata_i": second}, {}]
    reads = [{"re_i": re, "shares_i": first + second} for re in (1, *[0] * gap, 2, 0, 0, 0)]
    for cycles in (writes, reads):
        assert bool(Run(netlist("share_port"), world, cycles).leaking_probes()) == (gap == 0)
