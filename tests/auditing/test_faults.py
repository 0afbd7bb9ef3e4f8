"""Healthy netlists give no finding, and each planted fault is named with no other part blamed."""

import re
from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi.auditing import blocks
from hopfield_vlsi.auditing.audit import audit
from tests.auditing.drawing import BIPOLAR_GAIN, SUPPLY, Drawing, random_network, scaled_by_hand

pytestmark = pytest.mark.ngspice

NETWORK = random_network(8, seed=3, density=0.8)
CIRCUIT = scaled_by_hand(NETWORK)
STYLES = [
    {},
    {"amplifier": "E", "synapse": "multiplied", "bias": "resistor", "first": 1, "digits": 4},
    {"amplifier": "table", "inverter": "op-amp", "probes": True, "node": "/sum{i}", "digits": 6},
    {"amplifier": "macromodel", "synapse": "units", "parasitics": True, "node": "Net-(U{i}-Pad2)"},
    {"amplifier": "bipolar", "bias": "resistor", "parasitics": True},
]


def blamed(result):
    return {finding.element for finding in result.findings}


def random_faults(circuit, style, random):
    """Five faults, each with the name that it should be reported under."""
    rows = random.choice(circuit.size, 5, replace=False)
    for i, j in zip(rows, random.choice(circuit.size, 5), strict=True):
        off = random.choice([1.005, 0.995, 1.01, 0.97, 1.5])
        bias = "Rb" if style.get("bias") else "Ib"
        choices = [(f"{part}{i}", off) for part in ("Rl", "Cm", bias)] + [(f"Rs{i}_{j}", off)] * 3
        if style.get("synapse") != "units":
            choices += [(f"Rs{i}_{j}", kind) for kind in ("missing", "flipped", "1M")]
        name, fault = choices[random.integers(len(choices))]
        yield name, fault, f"R{i}_{j}" if fault == "missing" else name.lower()


@pytest.mark.parametrize("size", [16, 64])
@pytest.mark.parametrize("number", range(len(STYLES)))
def test_five_random_faults_are_all_named_and_a_healthy_file_has_none(tmp_path, size, number):
    style, network = STYLES[number], random_network(size, seed=number)
    if style.get("amplifier") == "bipolar":
        network = replace(network, gain=network.gain * BIPOLAR_GAIN / scaled_by_hand(network).gain)
    circuit = scaled_by_hand(network, per_row=number == 1)
    healthy = audit(network, Drawing(circuit, **style).write(tmp_path / "a.cir"))
    assert (healthy.verdict, healthy.findings, healthy.transient.coverage) == ("pass", [], 1.0)

    planted = list(random_faults(circuit, style, np.random.default_rng([size, number])))
    path = Drawing(circuit, faults={name: fault for name, fault, _ in planted}, **style).write(
        tmp_path / "b.cir"
    )
    for design in [network, circuit][: 2 if size == 16 else 1]:
        result = audit(design, path, style.get("node", "sum{i}"))
        assert (result.verdict, blamed(result)) == ("fail", {name for *_, name in planted})


@pytest.mark.parametrize(
    ("style", "element", "words"),
    [
        ({"faults": {"Rs2_3": 1.01}}, "rs2_3", "rs2_3, 3 into 2, is 1.0% high"),
        ({"faults": {"Rs2_3": "1M"}}, "rs2_3", "M as milli"),
        ({"faults": {"Rs2_3": "flipped"}}, "rs2_3", "wrong polarity"),
        ({"faults": {"Rs2_3c": 1.006}, "synapse": "units"}, "rs2_3c", "0.6% high"),
        ({"faults": {"Rs2_3c": "missing"}, "synapse": "units"}, "R2_3", "one more part"),
        ({"faults": {"Xs2_3": 1.01}, "synapse": "subcircuit"}, "xs2_3", "r.xs2_3.r1 + r.xs2_3.r2"),
        ({"faults": {"Ib3": -1}}, "ib3", "wrong polarity"),
        ({"faults": {"Rb3": "missing"}, "bias": "resistor"}, "Ibias3", "is missing"),
        ({"faults": {"Rl3": "missing"}, "amplifier": "macromodel"}, "Rleak3", "is missing"),
        ({"faults": {"Cm3": "missing"}, "parasitics": True}, "C3", "is missing"),
        ({"faults": {"gain2": 1.005}}, "b.xa2.bamp", "gain that is 0.5% high"),
        ({"faults": {"swing2": 0.99}, "amplifier": "table"}, "e.xa2.es", "swing that is"),
        ({"faults": {"gain2": 1.01}, "amplifier": "E"}, "e.xa2.eamp", "gain that is 1.0% high"),
        ({"faults": {"gain2": 0}}, "b.xa2.bamp", "does not follow sum2"),
        ({"faults": {"swing2": -1}}, "b.xa2.bamp", "wrong polarity"),
        ({"faults": {"Xa2": "missing"}, "inverter": "op-amp"}, "out2", "nothing drives"),
        ({"faults": {"Einv2": "missing"}}, "outb2", "nothing drives"),
        ({"faults": {"Einv2": -1}}, "einv2", "wrong polarity"),
        ({"faults": {"Rf2": 1.01}, "inverter": "op-amp"}, "rf2", "inverter of neuron 2"),
        ({"extra": "Rx out6 sum1 1Meg"}, "rx", "6 into 1, is an extra 1 MOhm"),
        ({"extra": "Rx outb3 sum2 1Meg"}, "rx", "extra"),
        ({"extra": "Rx sum1 sum4 1Meg"}, "rx", "between sum1 and sum4"),
        ({"extra": "Rx out1 out2 10k\nRload out1 0 1k"}, "rx", "between out1 and out2"),
        ({"extra": "Rx vcc sum5 10Meg"}, "rx", "extra"),
        ({"extra": "Cx sum4 0 100p"}, "cx", "extra"),
        ({"extra": "".join(f"Cx{k} sum4 0 {4 + k}p\n" for k in range(4))}, "cx3", "parasitic"),
    ],
)
def test_one_fault_gives_one_finding(tmp_path, style, element, words):
    (finding,) = audit(NETWORK, Drawing(CIRCUIT, **style).write(tmp_path / "a.cir")).findings
    assert finding.element == element
    assert words in finding.message


def rewritten(path, pattern, replacement, **style):
    text, count = re.subn(pattern, replacement, Drawing(CIRCUIT, **style).write(path).read_text(), flags=re.M)
    assert count
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("pattern", "replacement", "element", "words"),
    [
        ("Xa2 out2 sum2", "Xa2 sum2 out2", "b.xa2.bamp", "check its pins"),
        ("Xa2 out2 sum2", "Xa2 out2 sum5", "b.xa2.bamp", "follows sum5, not sum2"),
        (r"^(Rs2_3) \S+", r"\1 astray", "rs2_3", "ends at astray"),
        (r"^(Rs2_3 \S+) \S+", r"\1 astray", "rs2_3", "ends at astray"),
    ],
)
def test_a_miswired_part_is_blamed_and_not_its_synapses(tmp_path, pattern, replacement, element, words):
    (finding,) = audit(NETWORK, rewritten(tmp_path / "a.cir", pattern, replacement)).findings
    assert finding.element == element
    assert words in finding.message


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"^Bamp out 0 V=(.*)V\(in\)", r"Rg in gate 1k\nBamp out 0 V=\1V(gate)"),
        (r"^Bamp out 0 V=(.*)", r"Bamp 0 out I=\1\nRo out 0 1"),
        (r"^Ib3 (\S+ \S+) (\S+)", r"Bb3 \1 I=\2"),
        (r"^(Ib\d) 0 (\S+)", r"R\1 p\1 \2 1k\n\1 0 p\1"),
        (r"^(Rs\S+) (\S+) (\S+)", r"V\1 \2 p\1 DC 0\n\1 p\1 \3"),
        (r"^(Rl\S+) (\S+) 0", r"V\1 p\1 0 0\n\1 \2 p\1"),
        (r"^\.end$", "D1 sum2 vcc clamp\n.model clamp d"),
    ],
)
def test_other_ways_to_draw_the_same_circuit_are_healthy(tmp_path, pattern, replacement):
    assert audit(NETWORK, rewritten(tmp_path / "a.cir", pattern, replacement)).verdict == "pass"


def test_a_table_with_rounded_corners_passes_for_the_piecewise_linear_law(tmp_path):
    path = rewritten(tmp_path / "a.cir", "^Bamp.*", "E1 out 0 TABLE {g*V(in)} = (-1,-2.5) (1,2.5)")
    assert audit(replace(NETWORK, activation="piecewise-linear"), path).verdict == "pass"


def test_another_law_is_named(tmp_path):
    path = rewritten(tmp_path / "a.cir", r"tanh\(\{g\}", "2/pi*atan(pi/2*{g}")
    assert ["follows the atan law" in f.message for f in audit(NETWORK, path).findings] == [True] * 8


@pytest.mark.parametrize(("field", "prefix"), [("tau", "cm"), ("gain", "b.xa"), ("bias", "ib")])
def test_an_error_in_every_neuron_is_not_taken_for_a_scale(tmp_path, field, prefix):
    design = replace(NETWORK, **{field: 1.02 * getattr(NETWORK, field)})
    names = blamed(audit(design, Drawing(CIRCUIT).write(tmp_path / "a.cir")))
    assert len(names) == 8
    assert all(name.startswith(prefix) for name in names)


def test_the_scales_are_recovered_in_spite_of_faults(tmp_path):
    faults = {"Rs0_0": "1M", "Rs2_3": 3, "Cm1": 2, "gain4": 1.3, "swing5": 0.5}
    scales = audit(NETWORK, Drawing(CIRCUIT, faults=faults).write(tmp_path / "a.cir")).scales
    assert scales.output_volts == pytest.approx(2.5)
    assert scales.amperes == pytest.approx(2.5 / 47e3)
    assert scales.volts == pytest.approx(NETWORK.gain / CIRCUIT.gain)


@pytest.mark.parametrize("spared", [0, 2])
def test_a_row_of_wrong_synapses_is_not_taken_for_a_scale(tmp_path, spared):
    names = [f"Rs2_{j}" for j in CIRCUIT.conductance[[2]].indices[spared:]]
    path = Drawing(CIRCUIT, faults=dict.fromkeys(names, 1.02)).write(tmp_path / "a.cir")
    assert blamed(audit(NETWORK, path)) == {name.lower() for name in names}


@pytest.mark.parametrize(("units", "elements"), [(32, set()), (31, {"C3"})])
def test_small_unit_capacitors_are_no_parasitics(tmp_path, units, elements):
    array = "".join(f"Cu{k} sum3 0 {CIRCUIT.capacitance[3] / 32}\n" for k in range(units))
    path = Drawing(CIRCUIT, faults={"Cm3": "missing"}, parasitics=True, extra=array).write(tmp_path / "a.cir")
    assert blamed(audit(NETWORK, path)) == elements


def test_a_contact_in_series_is_not_blamed_for_its_synapse(tmp_path):
    contacts = r"^(Rs(\d)_(\d)) (\S+)", r"\1c \4 via\2\3 1.\2\3\n\1 via\2\3"
    path = rewritten(tmp_path / "a.cir", *contacts, faults={"Rs2_3": 1.005})
    assert blamed(audit(CIRCUIT, path)) == {"rs2_3"}


@pytest.mark.parametrize(
    "source", ["Vmid mid 0 1.65", "Vtop top 0 3.3\nRt top d 1k\nRu d 0 1.2k\nEmid mid 0 d mid 1e6"]
)
def test_a_single_supply_circuit_counts_from_its_reference(tmp_path, source):
    def shifted(**style):
        text = Drawing(CIRCUIT, **style).write(tmp_path / "a.cir").read_text()
        text = re.sub(r"(?<= )0(?= )", "mid", re.sub("^V(cc|ee).*", "", text, flags=re.M))
        text = text.replace("V(in)", "V(in,mid)").replace(".global vcc vee", f".global mid\n{source}")
        (tmp_path / "a.cir").write_text(text)
        return audit(NETWORK, tmp_path / "a.cir")

    assert shifted().verdict == "pass"
    faulty = shifted(faults={"Rs2_3": 1.005, "Rl1": 0.995, "Ib4": -1, "gain5": 1.005})
    assert blamed(faulty) == {"rs2_3", "rl1", "ib4", "b.xa5.bamp"}
    assert faulty.summary()["reference"] == pytest.approx(1.65 if "Vmid" in source else 1.8, rel=1e-5)


def test_a_circuit_design_has_no_free_scale(tmp_path):
    path = Drawing(scaled_by_hand(NETWORK, ohms=48e3)).write(tmp_path / "a.cir")
    assert (audit(NETWORK, path).verdict, audit(CIRCUIT, path).verdict) == ("pass", "fail")


@pytest.mark.parametrize("style", [{}, {"bias": "resistor"}])
def test_a_leak_far_weaker_than_its_synapses_is_still_checked(tmp_path, style):
    loading = np.abs(CIRCUIT.bias_current) / SUPPLY * bool(style)
    circuit = replace(CIRCUIT, leak_resistance=1 / (1e-7 + loading))
    path = Drawing(circuit, faults={"Rl2": 1.005}, **style).write(tmp_path / "a.cir")
    assert blamed(audit(circuit, path)) == {"rl2"}


def test_a_leak_inside_the_amplifiers_subcircuit(tmp_path):
    circuit = replace(CIRCUIT, leak_resistance=1e7)
    path = Drawing(circuit, faults={f"Rl{i}": "missing" for i in range(8)}).write(tmp_path / "a.cir")
    text = path.read_text().replace("g=1 sw=1", "g=1 sw=1 rl=10Meg\nRl in 0 {rl}")
    path.write_text(text.replace("sum4 amp", "sum4 amp rl=10.1Meg"))
    assert blamed(audit(circuit, path)) == {"r.xa4.rl"}


def test_three_digit_values_are_healthy(tmp_path):
    assert (
        audit(NETWORK, Drawing(CIRCUIT, digits=3, bias="resistor").write(tmp_path / "a.cir")).verdict
        == "pass"
    )


def test_square_law_amplifiers_are_inconclusive_and_still_compared_with_each_other(tmp_path):
    pair = "M1 a in t vee n w=20u l=1u\nM2 b 0 t vee n w=20u l=1u\nIt t vee 100u\n"
    pair += "Ra vcc a 10k\nRb vcc b 10k\nEo out 0 b a {sw}"
    circuit, model = replace(CIRCUIT, gain=4.6), ".model n nmos level=1 kp=100u vto=0.7"
    alike = audit(circuit, rewritten(tmp_path / "a.cir", "^Bamp.*", pair, extra=model))
    assert (alike.verdict, alike.findings) == ("inconclusive", [])
    odd = rewritten(tmp_path / "a.cir", "^Bamp.*", pair, extra=model, faults={"swing3": 1.01})
    assert blamed(audit(circuit, odd)) == {"e.xa3.eo"}


def test_a_vendor_macromodel_as_inverter(tmp_path, data):
    slow = replace(NETWORK, tau=1e3 * NETWORK.tau)
    library = f'.include "{data / "opamps" / "Lm358.mod"}"'
    path = Drawing(scaled_by_hand(slow), inverter="op-amp", faults={"Rf3": 1.01}, extra=library).write(
        tmp_path / "a"
    )
    path.write_text(re.sub(r"(outb\d) opamp", r"vcc vee \1 LM358/NS", path.read_text()))
    assert blamed(audit(slow, path)) == {"rf3"}


@pytest.mark.parametrize("style", [*STYLES[2:4], {"synapse": "subcircuit"}])
def test_blocks_of_rows_see_what_the_whole_netlist_sees(tmp_path, monkeypatch, style):
    network = random_network(32)
    path = Drawing(scaled_by_hand(network), faults={"Rl9": 1.01}, **style).write(tmp_path / "a.cir")
    whole = audit(network, path)
    monkeypatch.setattr(blocks, "PARTS_PER_BLOCK", 100)
    cut = audit(network, path)
    assert (len(whole.extraction.probe.blocks), len(cut.extraction.probe.blocks) > 1) == (1, True)
    assert blamed(cut) == blamed(whole) == {"rl9"}
    assert cut.transient.coverage == 1
    assert cut.transient.typical_fault == pytest.approx(whole.transient.typical_fault, rel=0.1)
