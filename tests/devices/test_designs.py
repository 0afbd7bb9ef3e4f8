"""Whole designs at transistor level, against ngspice."""

import re
from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.calls import netlist, simulate
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.spice import runner
from hopfield_vlsi.studies.stimuli import stimulated
from hopfield_vlsi.verification.verify import verify

pytestmark = pytest.mark.ngspice


def at(design, corner, celsius, **keys):
    neuron = replace(design.neuron, corner=corner, **keys)
    return replace(design, neuron=neuron, hardware=replace(design.hardware, temperature=celsius))


@pytest.mark.parametrize(("corner", "celsius", "cue"), [("tt", 27, 0), ("ss", -40, 1), ("ff", 125, 2)])
@pytest.mark.parametrize(
    ("name", "subckt"),
    [
        ("cmos_memory", "differential-pair"),
        ("sky130_memory", "differential-pair"),
        ("sky130_memory", "inverter"),
    ],
)
def test_the_memory_recalls_at_its_corners(example, name, subckt, corner, celsius, cue):
    design = at(example(name), corner, celsius, subckt=subckt)
    case = design.problem.stimuli()[cue]
    assert (case.cue != case.patterns[cue]).sum() == 2
    result = verify(stimulated(design, case))
    assert (result.verdict, result.reading.answer.pattern) == ("pass", cue)
    assert result.max_error < 0.01
    assert "1.00% allowed" in result.reason
    assert result.signoff.figures["static_power"] == pytest.approx(result.allowance.supply_power, rel=2e-3)


def test_the_converter_on_lm358s_gives_every_code(example):
    design = example("opamp_adc")
    assert verify(design).answer_is_right
    for code, case in enumerate(design.problem.stimuli()):
        fixed = stimulated(design, case)
        fixed = replace(fixed, transient=replace(fixed.transient, stop=0.12))
        assert solve(fixed, "ngspice").best.code == code


@pytest.mark.parametrize("name", ["cmos_maxcut", "cmos_tsp"])
def test_optimisation_problems_are_solved_by_transistors(example, name):
    result = verify(example(name))
    assert (result.verdict, result.answer_is_right) == ("pass", True)
    assert ("Bgain" in result.deck) == (name == "cmos_tsp")


@pytest.mark.parametrize(
    ("activation", "gain"), [("tanh", None), ("logistic", None), ("tanh", Schedule([0, 6e-6], [0.3, 2]))]
)
def test_parts_around_an_exact_tanh_follow_the_weights(own, lopsided, activation, gain):
    """The neuron is off centre in its input and its outputs, which the parts must cancel."""
    text = own.text.replace("10k", "1").replace("v=0.8*", "v=0.05+0.7*").replace("0.1p", "1f")
    bias = Schedule([0, 4e-6], [[0.2, 0, -0.1, 0], [0, 0.1, 0, 0]])
    design = lopsided(own(text), activation=activation, gain=gain, bias=bias)
    real, ideal = simulate(design, "ngspice"), simulate(design.ideal())
    for mine, wanted in (real.u, ideal.u), (real.v, ideal.v):
        wanted = np.column_stack([np.interp(real.t, ideal.t, each) for each in wanted.T])
        assert np.abs(mine - wanted).max() < 0.02


def test_the_parts_stay_as_they_are_across_corners(example):
    design = example("cmos_memory")

    def passives(design):
        return [part for part in netlist(design).parts() if part.name[0] in "RCI" or "start" in part.name]

    assert passives(at(design, "ss", -40, supply=1.62)) == passives(design)


def test_switches_load_the_start_and_the_model_knows_their_error(example):
    run = Run(example("cmos_memory"))
    assert ".ic" not in run.netlist.text
    found = run.netlist.waveforms(runner.run(run.netlist.text, run.stop)).u[0]
    missed = np.abs(found - run.circuit_transient.initial).max()
    assert 1e-3 < missed < 0.01
    assert np.abs(found - run.chip.system(run.circuit_transient).start[:16]).max() < missed / 50


def scaled(factor):
    return lambda found: f"{found[1]}{float(found[2]) * factor}"


@pytest.mark.parametrize(
    ("pattern", "change", "element", "words"),
    [
        (r"(?m)^(R3_9 \S+ \S+ )(\S+)", scaled(1.01), "R3_9", "1.0% high"),
        (r"(?m)^R12_1 .*", "", "R12_1", "missing"),
        (r"(?m)^(C5 \S+ \S+ )(\S+)", scaled(1.1), "C5", "where the design has"),
        (r"(?m)^(Xn7 .*offset=)\S+", r"\g<1>0.03", "Xn7", "from its measured model"),
        (r"(?m)^(Vstart2 \S+ \S+ )(\S+)", scaled(0.8), "u2", "starts at"),
        (r"(?m)^(Vdd vdd 0 )(\S+)", scaled(0.95), "Vdd", "1.71 V"),
    ],
)
def test_a_planted_fault_is_named(example, tmp_path, pattern, change, element, words):
    design = example("cmos_memory")
    (tmp_path / "edited.cir").write_text(re.sub(pattern, change, netlist(design).text))
    result = verify(design, tmp_path / "edited.cir")
    assert (result.verdict, result.findings[0].element) == ("fail", element)
    assert words in result.findings[0].message


def test_a_saved_deck_passes_only_for_its_own_transistors(example, tmp_path):
    design, path = example("cmos_memory"), tmp_path / "deck.cir"
    path.write_text(netlist(design).text)
    assert verify(design, path).verdict == "pass"
    path.write_text(netlist(design).text.replace("Rbias vdd bias 100k", "Rbias vdd bias 300k"))
    assert verify(design, path).findings[0].element.startswith("Xn")
    path.write_text(netlist(design.ideal()).text)
    with pytest.raises(InputError, match="use audit"):
        verify(design, path)


def test_given_parts_are_used_as_they_are():
    circuit = Circuit([[0, 5e-6], [-4e-6, 8e-6]], [2e-11, 3e-11], 5e4, [1e-6, 0], gain=50, swing=0.85)
    result = verify(Design(circuit, Transient([0.05, -0.02]), neuron=Neuron()))
    assert result.verdict == "pass"
    assert re.search(r"(?m)^R1_0 vn0 u1 250000$", result.deck)
    assert result.spice.final_outputs == pytest.approx([-0.87, -0.87], abs=0.03)


def test_noise_and_fixed_effects_reach_both_engines(lopsided):
    hardware = Hardware(resistor_series="E12", offset=2e-3, noise_density=2e-11)
    result, plain = verify(lopsided(hardware=hardware)), verify(lopsided())
    assert (result.verdict, result.max_error < 0.01) == ("pass", True)
    assert np.abs(result.spice.u[-1] - plain.spice.u[-1]).max() > 1e-3


def test_the_subcircuit_and_pyspice_forms_run(lopsided):
    deck = netlist(lopsided())
    final = deck.waveforms(runner.run(deck.text, deck.stop)).u[-1]
    sources = [
        f"{part.name} {' '.join(part.nodes)} {part.value}" for part in deck.parts() if part.name[0] == "V"
    ]
    pins = "u0 u1 u2 u3 v0 v1 v2 v3 start0 start1 start2 start3 reset ref vdd vss"
    bench = "\n".join([deck.subcircuit(), f"X1 {pins} hopfield", *sources])
    for text in bench, str(deck.to_pyspice()):
        plot = runner.run(f"{text}\n.options filetype=binary\n.tran 0.1n 12u 0 20n\n.end\n", 12e-6)
        assert deck.waveforms(plot).u[-1] == pytest.approx(final, abs=2e-3)


def test_the_jacobian_is_that_of_the_rate(lopsided):
    run = Run(lopsided(Neuron(subckt="inverter"), gain=Schedule([0, 6e-6], [0.3, 2])))
    system = run.chip.system(run.circuit_transient)
    y = system.start + np.random.default_rng(0).normal(0, 0.01, 12)
    differences = [(system.rate(1e-6, y + h) - system.rate(1e-6, y - h)) / 2e-7 for h in 1e-7 * np.eye(12)]
    assert system.jacobian(1e-6, y).toarray() == pytest.approx(np.transpose(differences), rel=1e-4, abs=10)


def test_too_little_gain_is_reported(own, lopsided):
    (note, _) = Run(lopsided(own(own.text.replace("tanh(50*", "tanh(5*")))).chip.notes
    assert re.search(r"the gain of known, 3\.6\d, gives as little as \d+% of the design's", note)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"hardware": Hardware(amplifier_bandwidth=1e8, rail=1)},
            "takes the place of amplifier_bandwidth, rail",
        ),
        ({"hardware": Hardware(wire_resistance=1)}, "rules out wire_resistance"),
        ({"hardware": Hardware(topology="virtual-ground")}, "rules out topology"),
        ({"activation": "linear"}, "cannot be linear"),
        ({"hardware": Hardware(unit_resistance=2e4)}, r"drives .* holds down to 66\.7 kOhm"),
        ({"tau": 5e-9}, "fastest time constant is 4 ns, but the model of differential-pair holds from"),
        ({"hardware": Hardware(unit_resistance=1e9)}, "smallest capacitor"),
    ],
)
def test_what_the_model_cannot_do_is_refused(lopsided, keys, message):
    with pytest.raises(UnsupportedError, match=message):
        simulate(lopsided(**keys))


def test_the_loop_is_not_opened(lopsided):
    with pytest.raises(UnsupportedError, match="use closed-loop"):
        verify(lopsided(), method="open-loop")
