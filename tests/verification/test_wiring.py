"""An edited deck's faults are found even where this run gives them no current."""

import re
from dataclasses import replace

import pytest

from benchmarks.designs import dense, memory
from hopfield_vlsi import Design, Hardware, Network, Neuron, Transient, netlist, verify

pytestmark = pytest.mark.ngspice
each_method = pytest.mark.parametrize("method", ["closed-loop", "open-loop"])


def twins(**hardware):
    """Neurons 0 and 1 move exactly alike, and neuron 3 puts out nothing."""
    weights = [[0, 0, 1, 0], [0, 0, 1, 0], [1, 0, 0, 1], [0, 0, 0, 0]]
    network = Network(weights, [0, 0, 0.2, -1], gain=50, activation="logistic")
    return Design(network, Transient([0.1, 0.1, 0.3, -0.8], 8e-6), Hardware(**hardware))


def adding(line):
    return lambda deck: deck.replace("* Starting", f"{line}\n* Starting")


def replacing(pattern, text):
    return lambda deck: re.sub(pattern, text, deck, flags=re.MULTILINE)


@each_method
@pytest.mark.parametrize(
    ("edit", "element", "words"),
    [
        (replacing(r"^R2_0 vn0", "R2_0 vn1"), "R2_0", "hangs on vn1 where the design has it on vn0"),
        (replacing(r"^R2_3 .*", ""), "R2_3", "is missing"),
        (replacing(r"^R2_3 vn3", "R2_3 v3"), "R2_3", "wrong polarity"),
        (replacing(r"^R2_3 (\S+) s2", r"R2_3 \1 nowhere"), "R2_3", "is missing"),
        (adding("Rshort v0 v1 1"), "Rshort", "between v0 and v1, is an extra 1 Ohm"),
        (adding("Rshort v0 0 1"), "Rshort", "from v0 to ground"),
        (adding("Rshort u0 u1 1"), "Rshort", "between u0 and u1"),
        (adding("Cstray u0 u1 1p"), "Cstray", "is 1 pF where the design has 0 F"),
    ],
)
def test_a_fault_that_carries_no_current_is_named(check, edit, element, words, method):
    result = check(twins(topology="virtual-ground"), edit, method=method)
    assert (result.verdict, [finding.element for finding in result.findings]) == ("fail", [element])
    assert words in result.reason


@pytest.mark.parametrize(("source", "verdict"), [("v0", "pass"), ("v1", "fail")])
def test_a_synapse_drawn_as_a_controlled_source_is_checked_too(check, source, verdict):
    edit = replacing(r"^R2_0 v0 u2 (\S+)", rf"Gsyn {source} u2 {source} u2 {{1/\1}}")
    assert check(twins(), edit).verdict == verdict


@each_method
@pytest.mark.parametrize(
    "edit",
    [
        replacing(r"^R2_0 v0 u2 (\S+)", r"Ra v0 mid {\1/2}\nRb mid u2 {\1/2}"),
        replacing(r"^R2_0 v0 u2 (\S+)", r"Ra v0 u2 {\1*2}\nRb u2 v0 {\1*2}"),
        replacing(r"^R2_0 v0 u2 (\S+)", r"Ra v0 probe \1\nVprobe probe u2 0"),
        adding("Rconverge u1 0 1e13"),
        adding("Rscope v1 0 1Meg"),
    ],
)
def test_the_same_circuit_drawn_otherwise_passes(check, edit, method):
    assert check(twins(), edit, method=method).verdict == "pass"


@each_method
@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
@pytest.mark.parametrize("load", ["Rstray v3 0 1Meg", "Istray vn3 0 1u", "Cstray v3 0 10p"])
def test_a_stray_load_on_an_output_with_resistance_fails(check, load, topology, method):
    design = dense(6, output_resistance=100, topology=topology)
    result = check(design, adding(load), method=method)
    assert result.verdict == "fail"
    assert load.split()[1] in result.reason


def test_output_pins_balance_in_every_block_of_an_open_loop():
    result = verify(dense(52, output_resistance=100, wire_capacitance=1e-15), method="open-loop")
    assert (result.spice_matches_model, result.findings) == ("pass", [])


@pytest.mark.parametrize(
    "hardware", [{"wire_resistance": 2, "wire_capacitance": 1e-15}, {"inverter_delay": 1e-9}]
)
def test_the_designs_own_deck_has_its_wiring(tmp_path, hardware):
    design = memory(8, output_resistance=50, **hardware)
    (tmp_path / "own.cir").write_text(netlist(design).text)
    assert verify(design, tmp_path / "own.cir").findings == []


def test_amplifiers_that_drive_each_others_outputs_are_found(check):
    def crossed(deck):
        return deck.replace("Xn0 u0 v0 vn0", "Xn0 u0 v1 vn1").replace("Xn1 u1 v1 vn1", "Xn1 u1 v0 vn0")

    assert {finding.element for finding in check(twins(), crossed).findings} == {"Xn0", "Xn1"}


def test_the_wiring_of_real_neurons_is_compared_too(check):
    design = replace(dense(3), neuron=Neuron(subckt="inverter"))
    result = check(design, replacing(r"^(R2_0 vn?)0", r"\g<1>1"))
    assert [finding.element for finding in result.findings] == ["R2_0"]
    assert "hangs on" in result.reason
