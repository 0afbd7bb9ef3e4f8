"""A circuit's own values, and finite gain under a schedule, against closed forms on every engine."""

from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi import (
    PRESETS,
    Circuit,
    Design,
    Hardware,
    InputError,
    Network,
    Population,
    Schedule,
    Transient,
    audit,
    load,
    netlist,
    save,
    signoff,
    simulate,
    verify,
)
from hopfield_vlsi.chips.build import build
from hopfield_vlsi.core.laws import LAWS
from hopfield_vlsi.studies.axes import changed, find_key

pytestmark = pytest.mark.ngspice
each_engine = pytest.mark.parametrize("engine", ["ode", "fast", "ngspice"])
each_topology = pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
LONE = '[circuit]\nconductance = 0\ncapacitance = "1pF"\nleak_resistance = "1Meg"\n'
RAMP = Schedule([0, 2e-6, 5e-6], [0.01, 3, 0.2])


@pytest.fixture
def written(tmp_path):
    def read(text):
        (tmp_path / "design.toml").write_text(text)
        return load(tmp_path / "design.toml")

    return read


@each_engine
def test_a_gain_written_as_a_product_is_the_same_gain(engine, written):
    text = 'bias_current = "10nA"\ngain = 1000\n[transient]\ngain = 0.01\nstop = "20us"\n'
    design = written(LONE + text + "[hardware]\nopen_loop_gain = 1000")
    assert simulate(design, engine).final_outputs == pytest.approx(np.tanh(0.1 / 1.01), abs=1e-5)


@each_engine
def test_finite_gain_acts_on_the_scheduled_gain_at_every_instant(engine):
    """Each law twice, with a gain of its own: once scheduled and once not. The nodes stay at -10 mV."""
    laws = [Population(law, 1, scheduled) for scheduled in (True, False) for law in LAWS]
    gain, swing, most = np.linspace(40, 150, len(laws)), 0.7, 30
    circuit = Circuit(np.zeros((len(laws),) * 2), 1e-12, 1e6, -1e-8, gain, swing, laws)
    waves = simulate(Design(circuit, Transient(-0.01, 6e-6, RAMP), Hardware(open_loop_gain=most)), engine)
    assert not np.isin(waves.t, [*RAMP.times, 6e-6]).all()
    for i, population in enumerate(laws):
        asked = gain[i] * (np.interp(waves.t, RAMP.times, RAMP.values) if population.scheduled else 1.0)
        volts_per_volt = swing * asked * (0.25 if population.activation == "logistic" else 1)
        expected = swing * population.law.value(np.asarray(-0.01 * asked / (1 + volts_per_volt / most)))
        assert waves.v[:, i] == pytest.approx(expected, abs=1e-5)


@each_engine
def test_a_schedule_may_start_decades_below_the_open_loop_gain(engine):
    circuit, run = Circuit(0, 1e-12, 1e6, 1e-8, gain=1e9), Transient(0.01, 1e-6, Schedule.constant(1e-7))
    waves = simulate(Design(circuit, run, Hardware(open_loop_gain=100)), engine)
    assert waves.final_outputs == pytest.approx(np.tanh(0.5), abs=1e-5)


def latch(gain, schedule, topology):
    network = Network([[0, 1.2], [0.8, 0]], [0.1, -0.05], gain, activation="logistic")
    return Design(
        network, Transient([0.2, 0.1], 25e-6, schedule), Hardware(topology=topology, open_loop_gain=8)
    )


@each_topology
def test_sign_off_and_audit_see_the_gain_that_the_schedule_ends_on(topology, tmp_path):
    ramped, plain = latch([10, 15], RAMP, topology), latch([2, 3], None, topology)
    ours, theirs = signoff(ramped), signoff(plain)
    assert ours.figures["static_power"] == pytest.approx(theirs.figures["static_power"], rel=1e-5)
    assert ours.stability.equilibrium == pytest.approx(theirs.stability.equilibrium, rel=1e-5)
    for design in ramped, plain:
        (tmp_path / "deck.cir").write_text(netlist(design).text)
        assert not audit(ramped, tmp_path / "deck.cir").findings


@pytest.mark.parametrize("method", ["closed-loop", "open-loop"])
def test_a_ramp_on_finite_gain_verifies(method):
    result = verify(latch([10, 15], RAMP, "passive"), method=method)
    assert not result.findings
    assert result.max_error < 1e-3


@each_engine
def test_a_circuit_has_its_own_offset_and_the_hardware_adds_to_it(engine, written):
    text = LONE + 'gain = 100\noffset = "1mV"\n[transient]\ninitial = 0\nstop = "20us"\n'
    assert simulate(written(text), engine).final_outputs == pytest.approx(np.tanh(0.1), abs=1e-5)
    both = written(text + '[hardware]\noffset = "2mV"')
    assert simulate(both, engine).final_outputs == pytest.approx(np.tanh(0.3), abs=1e-5)


EVERY_KEY = """
[circuit]
conductance = [[0, "10uS"], ["10uS", 0]]
capacitance = ["10pF", "7pF"]
leak_resistance = ["100k", "50k"]
bias_current = ["1uA", "-2uA"]
gain = [8, 5]
offset = ["30mV", "-80mV"]
swing = "0.6V"
activation = "atan"
populations = [{ size = 1 }, { size = 1, activation = "logistic", scheduled = false }]
[transient]
initial = [0.1, -0.2]
"""


@each_topology
def test_every_key_of_a_circuit_is_saved_verified_and_audited(topology, written, tmp_path):
    given = written(f'{EVERY_KEY}[hardware]\ntopology = "{topology}"')
    design = load(save(given, tmp_path / "saved.toml"))
    assert netlist(design).text == netlist(given).text
    result = verify(design)
    assert not result.findings
    assert result.max_error < 1e-4
    assert result.energy_fell
    (tmp_path / "deck.cir").write_text(netlist(design).text)
    assert not audit(design, tmp_path / "deck.cir").findings
    centred = replace(design, subject=replace(design.subject, offset=0))
    assert len(audit(centred, tmp_path / "deck.cir").findings) == 2


def test_a_real_neuron_keeps_the_circuits_offset(written):
    text = LONE + "offset = {}\nbias_current = {}\n[transient]\ninitial = 0\n[neuron]\n"
    shifted, biased = written(text.format(0.01, 0)), written(text.format(0, 1e-8))
    for engine in "ode", "fast", "ngspice":
        assert simulate(shifted, engine).final_outputs == pytest.approx(
            simulate(biased).final_outputs, rel=0.02
        )


@each_engine
def test_parts_on_virtual_ground_are_used_as_given_by_every_route(engine, written, tmp_path):
    circuit = Circuit(-1e-5, 1e-11, 1e5, 3e-6, activation="linear")
    in_python = Design(circuit, hardware=Hardware(topology="virtual-ground"))
    routes = (
        in_python,
        replace(Design(circuit), hardware=in_python.hardware),
        replace(circuit, topology="virtual-ground"),
        load(save(in_python, tmp_path / "saved.toml")),
        written(
            '[circuit]\nconductance = "-10uS"\ncapacitance = "10pF"\nleak_resistance = "100k"\n'
            'bias_current = "3uA"\nactivation = "linear"\n[hardware]\ntopology = "virtual-ground"'
        ),
    )
    for design in routes:
        assert simulate(design, engine).final_outputs == pytest.approx(0.15, abs=2e-4)


@pytest.mark.parametrize("start", ["passive", "virtual-ground"])
def test_a_sweep_moves_the_same_parts_to_either_topology(start):
    design = Design(Circuit(-1e-5, 1e-11, 1e5, 3e-6, activation="linear", topology=start))
    for topology, volts in ("passive", 0.1), ("virtual-ground", 0.15):
        moved = changed(design, {find_key(design, "topology"): topology})
        assert simulate(moved).final_outputs == pytest.approx(volts, abs=2e-4)


@pytest.mark.parametrize(
    ("parts", "hardware", "message"),
    [
        ({"topology": "virtual-ground"}, Hardware(rail=2), "these parts are for virtual ground"),
        ({"topology": "virtual"}, Hardware(), "did you mean 'virtual-ground'"),
        ({}, PRESETS["integrated"], "a swing of 1 V, but .* preset has 0.5 V"),
    ],
)
def test_parts_that_contradict_the_hardware_are_refused(parts, hardware, message):
    with pytest.raises(InputError, match=message):
        build(Design(Circuit(1e-5, 1e-12, **parts), hardware=hardware))
