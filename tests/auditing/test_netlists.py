"""Our own netlists, editors' exports, extraction, node names and the transient check."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi.auditing import extraction
from hopfield_vlsi.auditing.audit import audit
from hopfield_vlsi.auditing.extraction import extract
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.calls import netlist
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.files.design import load
from tests.auditing.drawing import Drawing, random_network, scaled_by_hand

pytestmark = pytest.mark.ngspice

EXPORTS = Path(__file__).with_name("exports")
TOPOLOGIES = ["passive", "virtual-ground"]


def own(tmp_path, design, chip=0):
    (tmp_path / "own.cir").write_text(str(netlist(design, chip=chip)))
    return tmp_path / "own.cir"


def built(topology, network=None, **effects):
    network = network or random_network(5, seed=1, density=0.6)
    return Design(network, Transient(stop=2e-6), Hardware(topology=topology, **effects))


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize(
    "effects",
    [
        {},
        {
            "output_resistance": 200,
            "amplifier_bandwidth": 1e8,
            "rail": 0.9,
            "open_loop_gain": 1e3,
            "swing": 2,
        },
        {"slew_rate": 1e6, "offset": 1e-3, "inverter_gain_error": 0.02, "input_capacitance": 1e-13},
        {"resistor_series": "E24", "conductance_bits": 4, "wire_capacitance": 1e-14, "thermal_noise": True},
    ],
)
def test_our_own_netlists_are_healthy(tmp_path, topology, effects):
    design = built(topology, **effects)
    result = audit(design, own(tmp_path, design))
    assert (result.verdict, result.extraction.wiring.topology) == ("pass", topology)


@pytest.mark.parametrize("weights", [[[0]], [[1]], [[0, -1], [0, 0]]])
def test_the_smallest_integrators_are_healthy(tmp_path, weights):
    design = built("virtual-ground", Network(weights), output_resistance=50, inverter_gain_error=0.005)
    assert audit(design, own(tmp_path, design)).verdict == "pass"


@pytest.mark.parametrize("name", ["adc", "lp", "maxcut"])
def test_problems_with_schedules_and_populations_are_healthy(tmp_path, name):
    design = load(Path(__file__).parents[2] / "circuits" / f"{name}.toml")
    assert audit(design, own(tmp_path, design)).verdict == "pass"


def test_a_netlist_may_be_the_chip_asked_for_or_the_nominal_one(tmp_path):
    design = built("passive", resistor_sigma=0.02, offset_sigma=1e-3)
    assert audit(design, own(tmp_path, design.ideal())).verdict == "pass"
    path = own(tmp_path, design, chip=3)
    assert [audit(design, path, chip=chip).verdict for chip in (3, 4)] == ["pass", "fail"]


def test_faults_on_virtual_ground(tmp_path):
    design = built("virtual-ground", random_network(5))
    path = own(tmp_path, design)
    text = path.read_text().replace("Xo3 s3 u3 opamp", "Eweak u3 0 0 s3 20")
    path.write_text("".join(line for line in text.splitlines(True) if not line.startswith("R1_2 ")))
    assert {finding.element for finding in audit(design, path).findings} == {"eweak", "R1_2"}


def test_integrators_may_hold_the_negative_of_each_state(tmp_path):
    network = random_network(5)
    result = audit(network, own(tmp_path, built("virtual-ground", replace(network, bias=-network.bias))))
    assert result.verdict == "pass"
    assert any("every bias is reversed" in note for note in result.notes)


def test_vendor_opamps_as_integrators(tmp_path, data):
    design = built("virtual-ground", replace(random_network(4), tau=1e-3, bias=0), unit_resistance=1e4)
    path = own(tmp_path, design)
    text = re.sub(r"(Xo\d) (s\d) (u\d) opamp", r"\1 0 \2 vcc vee \3 LM358/NS", path.read_text())
    parts = f'Vcc vcc 0 15\nVee vee 0 -15\n.include "{data / "opamps" / "Lm358.mod"}"\nRx v1 s2 10Meg\n'
    path.write_text(text.replace("* Neurons\n", parts))
    assert [finding.element for finding in audit(design, path).findings] == ["rx"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "elements"),
    [
        ("^$", "", []),
        (r"^(R2_1 \S+ \S+) (\S+)", r"\1 {1.005*\2}", ["r2_1"]),
        (r"^(R2_1 \S+ \S+) (\S+)", r"\1 1M", ["r2_1"]),
        (r"^(Xn3 .*offset=)\S+", r"\g<1>2m", ["v.xn3.voffset"]),
    ],
)
def test_transistor_neurons_are_held_to_their_model(tmp_path, pattern, replacement, elements):
    design = load(Path(__file__).parents[2] / "circuits" / "cmos_maxcut.toml")
    path = own(tmp_path, design)
    path.write_text(re.sub(pattern, replacement, path.read_text(), flags=re.M))
    result = audit(design, path)
    assert [finding.element for finding in result.findings] == elements
    assert (result.verdict, result.summary()["reference"]) == ("fail" if elements else "pass", 0.9)


def test_a_neuron_of_vendor_opamps_is_healthy(tmp_path, data, monkeypatch):
    monkeypatch.setenv("OPAMP_MODELS", str(data / "opamps"))
    design = load(Path(__file__).parents[2] / "circuits" / "opamp_adc.toml")
    assert audit(design, own(tmp_path, design)).verdict == "pass"


def test_amplifiers_far_slower_than_the_design_are_inconclusive(tmp_path):
    design = built("passive", amplifier_bandwidth=1e5, inverter_delay=0)
    result = audit(design.ideal(), own(tmp_path, design))
    assert (result.verdict, result.findings) == ("inconclusive", [])
    assert result.transient.lag == pytest.approx(1 / (2 * np.pi * 1e5), rel=1e-2)


@pytest.mark.parametrize(
    ("name", "nodes", "healthy", "faulty", "element"),
    [
        ("xschem.spice", None, "value=1Meg", "value=1M", "r.x1.x6.r1"),
        ("kicad.cir", "sum{i}", "12k5", "12k7", "r3"),
        ("ltspice.net", ["N001", "N002", "N003"], "-1\N{MICRO SIGN}", "1\N{MICRO SIGN}", "i2"),
    ],
)
def test_editors_exports(tmp_path, drawn, name, nodes, healthy, faulty, element):
    assert audit(drawn, EXPORTS / name, nodes).verdict == "pass"
    (tmp_path / "parts").symlink_to(EXPORTS / "parts")
    text = (EXPORTS / name).read_text("utf-8")
    (tmp_path / name).write_text(text.replace(healthy, faulty), "utf-16-le" if "lt" in name else "utf-8")
    assert [finding.element for finding in audit(drawn, tmp_path / name, nodes).findings] == [element]


def test_a_file_of_subcircuits_is_audited_at_its_top_cell(tmp_path):
    design = built("passive")
    (tmp_path / "cell.cir").write_text(netlist(design).subcircuit())
    assert audit(design, tmp_path / "cell.cir").verdict == "pass"


def test_the_copy_is_reported_and_the_file_untouched(drawn, edited):
    path = edited()
    before = path.read_bytes()
    assert "without its .control, .tran" in audit(drawn, path).notes[0]
    assert path.read_bytes() == before


@pytest.mark.parametrize("times", [0.5, 2])
def test_the_transient_check_sees_the_smallest_fault_that_it_reports(drawn, edited, monkeypatch, times):
    """Every synapse's listed value is falsified in turn, so that only the simulator knows the truth."""
    check, flatten, seen = audit(drawn, edited()).transient, extraction.flatten, []
    for name in "r12", "r13", "r33":

        def misread(*arguments, name=name):
            listing, factor = flatten(*arguments), 1 + times * check.smallest_fault
            parts = [p._replace(value=p.value * factor) if p.name == name else p for p in listing.elements]
            return listing._replace(elements=parts)

        monkeypatch.setattr(extraction, "flatten", misread)
        seen.append(bool(audit(drawn, edited()).transient.findings))
    assert all(seen) == (times > 1)


def test_coverage_counts_the_designs_synapses(drawn, edited):
    assert audit(drawn, edited("R12 outb2 sum1 100K", "")).transient.coverage == pytest.approx(8 / 9)


def test_a_conducting_clamp_is_named(drawn, edited):
    result = audit(drawn, edited(".tran 10n 10u", "D1 sum2 0 soft\n.model soft d is=1u"))
    assert [finding.element for finding in result.findings] == ["d1"]


def test_the_tolerance_can_be_widened(drawn, edited):
    path = edited("125K", "126.25K")
    assert [audit(drawn, path, tolerances=Tolerances(t)).verdict for t in (0.001, 0.02)] == ["fail", "pass"]


def test_extraction_recovers_the_parts(tmp_path):
    circuit = scaled_by_hand(random_network(6, density=0.7), per_row=True)
    style = {"synapse": "units", "bias": "resistor", "inverter": "op-amp", "probes": True}
    found = extract(Drawing(circuit, **style).write(tmp_path / "a.cir")).design.model
    assert found.conductance.toarray() == pytest.approx(circuit.conductance.toarray(), rel=1e-9)
    for name in "capacitance", "leak_resistance", "bias_current", "gain", "swing":
        assert getattr(found, name) == pytest.approx(getattr(circuit, name), rel=1e-5, abs=0)


@pytest.mark.parametrize("law", ["logistic", "atan", "piecewise-linear", "linear", "one-sided"])
def test_extraction_recognises_each_law(tmp_path, law):
    found = extract(own(tmp_path, built("virtual-ground", replace(random_network(3), activation=law))))
    assert (found.summary()["activation"], found.omissions) == ([law], [])


def test_extraction_says_what_the_design_leaves_out(tmp_path):
    found = extract(own(tmp_path, built("passive", output_resistance=50, offset=0.01)))
    assert len(found.omissions) == 2


@pytest.mark.parametrize(
    "text",
    [
        "sum1\nsum2\nsum3\n",
        "output\tinput\tneuron\tremark\nout2\tsum2\t1.0\tchecked\nout1\tsum1\t0.0\nout3\tsum3\t2.0\n",
        "My chip\n\nneuron;input;output\n3;SUM3;out3\n1;SUM1;out1\n2;SUM2;out2\n",
        '# comment\r\n0,"sum1"\r\n1,"sum2"\r\n2,"sum3" # last\r\n',
    ],
)
def test_map_files(tmp_path, drawn, edited, text):
    (tmp_path / "map.csv").write_text(text)
    assert audit(drawn, edited(), str(tmp_path / "map.csv")).verdict == "pass"


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ("node{i}", "no node node0 or node1"),
        ("sum{j}", "needs one {i}"),
        ("sum", "no map file"),
        ("out{i}", "a source holds out1"),
        (["sum1", "sum2"], "2 input nodes were found"),
        (["sum1", "sun2", "sum3"], "'sun2', which is no node"),
        ([["1", "sum1"], ["1", "sum2"], ["3", "sum3"]], "number each neuron once"),
        (["sum1", "sum1", "sum3"], "same input node"),
    ],
)
def test_wrong_node_names(drawn, edited, nodes, words):
    with pytest.raises(InputError, match=words):
        audit(drawn, edited(), nodes)


def test_unnumbered_inputs_are_asked_for(drawn, edited):
    with pytest.raises(InputError, match="--nodes"):
        audit(drawn, edited("sum1", "left", "sum2", "middle", "sum3", "right"))


def test_an_output_that_cannot_be_traced_is_asked_for(edited):
    """The signal passes through a supply's current, where no path is followed."""
    path = edited(
        "X3 out3 outb3 sum3 neuron",
        "X3 inner3 innerb3 sum3 neuron\nRs inner3 held 1k\nVs held 0 0\nH1 out3 0 Vs 1k\nH2 outb3 0 Vs -1k",
    )
    with pytest.raises(InputError, match="not clear whose output"):
        extract(path)
    assert extract(path, "sum{i},out{i},outb{i}").conductance.nnz == 9


def test_a_synapse_that_is_no_resistor_is_refused_by_name(drawn, edited):
    with pytest.raises(UnsupportedError, match="g12 feeds sum1"):
        audit(drawn, edited("R12 outb2 sum1 100K", "G12 0 sum1 outb2 0 10u"))
