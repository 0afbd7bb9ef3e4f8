"""Netlists with resistance along their rows and columns, as from a layout."""

import re
from collections import Counter

import numpy as np
import pytest

from hopfield_vlsi.auditing.audit import audit
from hopfield_vlsi.auditing.extraction import extract
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.calls import netlist
from tests.auditing.drawing import Drawing, random_network, scaled_by_hand

pytestmark = pytest.mark.ngspice

NETWORK = random_network(8, seed=3, density=0.8)
CIRCUIT = scaled_by_hand(NETWORK)


def laid_out(path, drawing, ohms=2.0, **replaced):
    """Hang each synapse on synthetic branching wires, whose nodes are named as extractors name them."""
    random, taps, wires = np.random.default_rng(0), Counter(), []

    def tap(net):
        taps[net] += 1
        k, name = taps[net], f"Rw_{net}_{taps[net]}"
        before = net if k == 1 else f"{net}:{k - 1 - (k % 3 == 0)}"
        wires.append(f"{name} {before} {net}:{k} {replaced.get(name, ohms * random.uniform(0.2, 2)):.3g}")
        wires.append(f"Cw_{net}_{k} {net}:{k} 0 1f")
        return f"{net}:{k}"

    def hung(part):
        a, b = tap(part[2]), tap(part[3])
        return f"C{part[1]} {a} {b} 0.1f\n{part[1]} {a} {b}"

    text = re.sub(r"^(Rs\S+) (\S+) (\S+)", hung, drawing.write(path).read_text(), flags=re.M)
    text = re.sub(r"^(Xa\d+ \S+ \S+)", r"\1:2", text, flags=re.M)
    path.write_text(text.replace("\n.end\n", "\n" + "\n".join(wires)))
    return path


def blamed(result):
    return {finding.element for finding in result.findings}


@pytest.mark.parametrize("style", [{}, {"amplifier": "macromodel", "inverter": "op-amp", "bias": "resistor"}])
def test_synapses_on_wires_are_named_and_compared(tmp_path, style):
    healthy = audit(NETWORK, laid_out(tmp_path / "a.cir", Drawing(CIRCUIT, **style)))
    assert (healthy.verdict, healthy.transient.coverage) == ("pass", 1.0)
    assert 0 < healthy.summary()["wire_loss"] < 0.005
    faults = {"Rs2_3": 1.005, "Rs0_0": "1M", "Rs4_1": "flipped", "Rs5_2": "missing", "Rl6": 0.995}
    result = audit(NETWORK, laid_out(tmp_path / "a.cir", Drawing(CIRCUIT, faults=faults, **style)))
    assert blamed(result) == {"rs2_3", "rs0_0", "rs4_1", "R5_2", "rl6"}


@pytest.mark.parametrize(("ohms", "segment"), [(2e3, "Rw_sum3_1"), (8e3, "Rw_sum3_2"), (8e3, "Rw_sum3_4")])
def test_a_bad_segment_is_named(tmp_path, ohms, segment):
    path = laid_out(tmp_path / "a.cir", Drawing(CIRCUIT), **{segment: ohms})
    assert blamed(audit(NETWORK, path)) == {segment.lower()}


def test_a_short_between_two_rows_is_named(tmp_path):
    path = laid_out(tmp_path / "a.cir", Drawing(CIRCUIT, extra="Rbridge sum1:3 sum2:3 2"))
    assert blamed(audit(NETWORK, path)) == {"rbridge"}


def test_the_ground_net_may_have_resistance_too(tmp_path):
    path = laid_out(tmp_path / "a.cir", Drawing(CIRCUIT, extra="Rground bus 0 1"))
    path.write_text(re.sub(r"^Cm(\d) 0", r"Rg\1 bus g\1 1\nCm\1 g\1", path.read_text(), flags=re.M))
    assert audit(NETWORK, path).verdict == "pass"


def test_the_loss_is_that_of_a_ladder(tmp_path):
    """Four equal synapses on a line draw 4, 3, 2 and 1 units through its segments."""
    design = Design(Circuit(np.full((4, 4), 1e-5), 1e-11), Transient(stop=1e-6), Hardware(wire_resistance=5))
    (tmp_path / "a.cir").write_text(str(netlist(design)))
    drop = 5e-5 * ((4 + 2 * (3 + 2 + 1)) + (4 + 3 + 2 + 1))  # a row passes two columns a neuron
    found = extract(tmp_path / "a.cir")
    assert found.wires.loss == pytest.approx(drop / (1 + drop))
    assert found.conductance.toarray() == pytest.approx(1e-5)
    assert found.omissions == ["the wires' resistance is left out"]


@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
@pytest.mark.parametrize("effects", [{}, {"output_resistance": 50, "wire_capacitance": 1e-14}])
def test_our_own_wires_are_held_to_the_design(tmp_path, topology, effects):
    hardware = Hardware(topology=topology, wire_resistance=2, **effects)
    design, path = Design(random_network(6, density=0.7), Transient(stop=1e-6), hardware), tmp_path / "a.cir"
    path.write_text(text := str(netlist(design)))
    assert audit(design, path).verdict == "pass"
    segment = re.findall(r"^(Rw_row2_\d)( \S+ \S+) \S+", text, re.M)[1]
    path.write_text(re.sub(f"{''.join(segment)} .*", f"{''.join(segment)} 30", text))
    (finding,) = audit(design, path).findings
    assert finding.element == segment[0].lower()
    assert "wire_resistance allows 24 Ohm" in finding.message
