"""Devices with no value written are measured: models, formulas, a process's subcircuits, memristors."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

import hopfield_vlsi as hv
from hopfield_vlsi.auditing import blocks
from tests.auditing.drawing import random_network

pytestmark = pytest.mark.ngspice

CASES = Path(__file__).with_name("cases")
# A synthetic process, built as open PDKs build theirs. At rest a resistor is 1k a unit of l, and a
# capacitor 1 pF a unit of area.
PROCESS = """\
.subckt poly a b sub l=1
Rhead a t head r=100
Rbody t b r={(1k*l-100)*(1+1m*v(t,b)**2)*(1+1e-4*v(sub,b))}
Ca a sub {l*0.01f}
Cb b sub {l*0.01f}
.model head r tc1=1m
.ends
.subckt wrapped a b sub l=1
X0 a b sub poly l={l}
.ends
.subckt diffusion a b sub l=1
R0 a b sheet l={l*1u} w=1u
Da sub a junction
Db sub b junction
.model sheet r rsh=1k
.model junction d cjo=1f
.ends
.subckt mim a b area=1
Rs a t 0.1
C0 t b c={area*1p*(1+1m*v(t,b))}
.ends
Vsub sub 0 -2
"""


def blamed(tmp_path, design, text, nodes=None):
    (tmp_path / "chip.cir").write_text(text)
    result = hv.audit(design, tmp_path / "chip.cir", nodes)
    assert result.findings or result.verdict == "pass"
    return {finding.element: finding.message for finding in result.findings}


def in_process(resistor):
    text = (CASES / "net_plain.cir").read_text().replace(".tran 1n 10u\n", PROCESS)
    text = re.sub(r"^(R\d \S+ \S+) (\d+)k", rf"X\1 sub {resistor} l=\2", text, flags=re.M)
    return re.sub(r"^(C\d \S+ \S+) 100p", r"X\1 mim area=100", text, flags=re.M)


@pytest.mark.parametrize("resistor", ["poly", "wrapped", "diffusion"])
def test_a_processs_devices_are_resistors_and_capacitors(tmp_path, resistor):
    design, text = hv.load(CASES / "net.toml"), in_process(resistor)
    assert blamed(tmp_path, design, text, "s{i}") == {}
    faulty = text.replace("l=250", "l=252", 1).replace("area=100", "area=99", 1)
    found = blamed(tmp_path, design, faulty, "s{i}")
    assert found.keys() == {"xr4", "xc1"}
    assert "0.8% high" in found["xr4"]


def test_a_substrate_on_the_wrong_supply_is_found(tmp_path):
    text = in_process("diffusion").replace("XR4 o3 s2 sub", "XR4 o3 s2 0")
    assert blamed(tmp_path, hv.load(CASES / "net.toml"), text, "s{i}").keys() == {"xr4"}


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("R1 o2 s1 100k", "G1 o2 s1 o2 s1 10u", set()),
        ("R1 o2 s1 100k", "G1 o2 s1 value={v(o2,s1)/101k}", {"g1"}),
        ("R1 o2 s1 100k", "R1 o2 s1 r={100k*(1+0.1*v(o2,s1)**2)}", {"r1"}),
        ("R1 o2 s1 100k", "R1 o2 s1 50k tc1=0.01\n.temp 127", set()),
        ("R7 s1 0 100k", "B7 s1 0 i=v(s1)/100k", set()),
        ("C1 s1 0 100p", "C1 s1 0 q={100p*v(s1)}", set()),
        ("C1 s1 0 100p", "C1 s1 0 c={100p*(1+v(s1))}", {"c1"}),
        ("I1 0 s1 1u\nR1 o2 s1 100k", "B7 0 s1 i=1u\nR1 o2 s1 100k", set()),
    ],
)
def test_formulas_and_coefficients(tmp_path, old, new, names):
    text = (CASES / "net_plain.cir").read_text().replace(old, new)
    assert blamed(tmp_path, hv.load(CASES / "net.toml"), text, "s{i}").keys() == names


def test_a_multiplied_device_counts_as_ngspice_runs_it(tmp_path):
    text = in_process("diffusion").replace("l=100", "l=200 m=2")
    assert blamed(tmp_path, hv.load(CASES / "net.toml"), text, "s{i}") == {}


@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
def test_the_neurons_are_found_by_capacitors_that_are_subcircuits(tmp_path, topology):
    design = hv.Design(random_network(3), hv.Transient(stop=1e-6), hv.Hardware(topology=topology))
    text = re.sub(r"^(C\d \S+ \S+) (\S+)", r"X\1 mim area={1e12*\2}", str(hv.netlist(design)), flags=re.M)
    assert blamed(tmp_path, design, text.replace("* Neurons", PROCESS)) == {}


def memristive(**effects):
    hardware = hv.Hardware(synapse="memristor", swing=0.2, **effects)
    return hv.Design(random_network(4), hv.Transient(stop=1e-6), hardware)


@pytest.mark.parametrize("effects", [{}, {"topology": "virtual-ground", "wire_resistance": 1.0}])
@pytest.mark.parametrize(
    ("new", "name", "words"),
    [
        (r"XR2_1 \1 \2 memristor r={1.01*\3}", "xr2_1", "1.0% high"),
        ("", "XR2_1", "is missing"),
        (r"R2_1 \1 \2 \3", "r2_1", "is a plain resistor where the design has a memristor"),
        (r"B2_1 \1 \2 i=0.4*sinh(v(\1,\2)/0.4)/\3", "b2_1", "1.128 times its slope at rest"),
    ],
)
def test_a_faulty_memristor_is_named(tmp_path, effects, new, name, words):
    design = memristive(**effects)
    text = re.sub(r"XR2_1 (\S+) (\S+) memristor r=(\S+)", new, str(hv.netlist(design)))
    found = blamed(tmp_path, design, text)
    assert found.keys() == {name}
    assert words in found[name]


def test_a_misplaced_memristor_is_named(tmp_path):
    design = memristive()
    text = str(hv.netlist(design))
    flipped = re.sub(r"XR2_1 v(n?)", lambda found: "XR2_1 v" + "n" * (not found[1]), text)
    assert "wrong polarity" in blamed(tmp_path, design, flipped)["xr2_1"]
    assert "xr2_1" in blamed(tmp_path, design, re.sub(r"(XR2_1 \S+) u2", r"\1 u3", text))


def test_memristors_where_resistors_belong_are_found_and_left_out_of_an_extraction(tmp_path):
    design = memristive()
    plain = replace(design, hardware=replace(design.hardware, synapse="resistor"))
    assert len(blamed(tmp_path, plain, str(hv.netlist(design)))) == 16
    assert "slope changes by up to 8.1%" in hv.extract(tmp_path / "chip.cir").omissions[0]


def test_measured_parts_run_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "PARTS_PER_BLOCK", 4)
    design = replace(memristive(), subject=random_network(12))
    text = re.sub(r"(XR9_3 .* r=)(\S+)", r"\1{1.01*\2}", str(hv.netlist(design)))
    assert blamed(tmp_path, design, text).keys() == {"xr9_3"}
    assert len(hv.extract(tmp_path / "chip.cir").probe.blocks) > 1


@pytest.mark.skipif("SKY130_LIB" not in os.environ, reason="set SKY130_LIB to the whole PDK's library")
def test_a_chip_of_sky130_devices(tmp_path):
    design, text = hv.load(CASES / "poly.toml"), (CASES / "poly.cir").read_text()
    (tmp_path / "poly.cir").write_text(text.replace("l=36.364", "l=40", 1))
    for path, names in (CASES / "poly.cir", []), (tmp_path / "poly.cir", ["xr1_2"]):
        result = hv.audit(design, path, "u{i}", tolerances=hv.Tolerances(0.05))
        assert [finding.element for finding in result.findings] == names
