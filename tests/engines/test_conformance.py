"""What every engine in the registry must do, and that it has each feature that it declares."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from benchmarks.designs import dense
from hopfield_vlsi import Design, Hardware, MaxCut, Neuron, UnsupportedError, build, run_trials, simulate
from hopfield_vlsi.core.circuit import Wires
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES, DIGITAL_ENGINES, ENGINES, chosen, handover
from hopfield_vlsi.engines.run import Run

pytestmark = pytest.mark.ngspice
each_engine = pytest.mark.parametrize("engine", ENGINES.values(), ids=list(ENGINES))
each_circuit_engine = pytest.mark.parametrize("engine", CIRCUIT_ENGINES.values(), ids=list(CIRCUIT_ENGINES))
RING = Design(MaxCut(np.roll(np.eye(6), 1, axis=0) + np.roll(np.eye(6), -1, axis=0)))
FEATURES = {
    "amplifier bandwidth": {"amplifier_bandwidth": 1e6},
    "amplifier slew_rate": {"slew_rate": 1e5},
    "amplifier rail": {"rail": 0.3},
    "amplifier open_loop_gain": {"open_loop_gain": 20},
    "amplifier opamp_gain": {"open_loop_gain": 20, "topology": "virtual-ground"},
    "amplifier output_resistance": {"output_resistance": 2e4},
    "amplifier input_capacitance": {"input_capacitance": 2e-11},
    "amplifier inverter_gain": {"inverter_gain_error": 0.2},
    "amplifier inverter_delay": {"inverter_delay": 3e-7},
    "wire resistance": {"wire_resistance": 5e3},
    "wire capacitance": {"wire_capacitance": 3e-12},
    "nonlinear synapses": {"synapse": "memristor", "memristor_v0": 0.2},
    "offset_sigma": {"offset_sigma": 0.02},
    "stuck_open": {"stuck_open": 0.3},
    "stuck_short": {"stuck_short": 0.3},
} | {f"{part}_sigma": {f"{part}_sigma": 0.3} for part in ("resistor", "die", "capacitor", "bias")}


def mid_flight(**hardware):
    return dense(4, seed=1, stop=2e-6, **hardware)


@each_engine
def test_trial_k_depends_on_the_seed_and_k_alone(engine):
    whole, part = engine.run_trials(RING, range(3), 5), engine.run_trials(RING, range(2, 3), 5)
    assert (whole.outputs.shape, whole.status.shape, whole.time.shape) == ((3, 6), (3,), (3,))
    assert np.array_equal(whole.outputs[2:], part.outputs)
    assert np.abs(whole.outputs).min() > 0.9


@each_circuit_engine
def test_chip_k_is_the_same_chip_in_a_study_and_alone(engine):
    design = mid_flight(resistor_sigma=0.2, offset_sigma=0.01)
    expected = np.array([Run(design, 3, chip).integrated(1e-9).final_outputs for chip in (4, 5)])
    assert engine.run_chips(design, range(4, 6), 3).outputs == pytest.approx(expected, abs=2e-3)
    assert engine.waveforms(Run(design, 3, 5)).final_outputs == pytest.approx(expected[1], abs=2e-3)


@each_circuit_engine
def test_every_declared_feature_is_tried_here(engine):
    assert engine.features <= {*FEATURES, "behavioural", "measured", "linear synapses"}


@each_circuit_engine
@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_is_simulated_or_handed_over_and_never_ignored(engine, feature):
    design = mid_flight(**FEATURES[feature])
    assert feature in build(design).features
    expected = Run(design).integrated(1e-9).final_outputs
    assert np.abs(expected - simulate(design.ideal()).final_outputs).max() > 0.01
    assert simulate(design, engine.name).final_outputs == pytest.approx(expected, abs=2e-3)
    assert bool(handover(design, engine.name)) == (feature not in engine.features)


@each_circuit_engine
def test_real_neurons_are_simulated(engine):
    design = replace(mid_flight(), neuron=Neuron(subckt="inverter"))
    assert "measured" in build(design).features
    assert simulate(design, engine.name).v[-1] == pytest.approx(Run(design).integrated().v[-1], abs=0.03)


@each_circuit_engine
def test_a_new_field_of_a_part_is_refused_until_an_engine_declares_it(engine):
    @dataclass(frozen=True)
    class Coiled(Wires):
        inductance: float = 0.0

    chip = build(mid_flight())
    coiled = replace(chip, nominal=replace(chip.nominal, wires=Coiled(inductance=1e-9)))
    with pytest.raises(UnsupportedError, match="has no wire inductance"):
        chosen(Design.of(coiled), engine.name, ENGINES)


@pytest.mark.parametrize("name", DIGITAL_ENGINES)
def test_a_digital_model_refuses_hardware(name):
    with pytest.raises(UnsupportedError, match="no offset"):
        run_trials(replace(RING, hardware=Hardware(offset=0.1)), name)
