"""Both engines against witnesses that share nothing with them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi import (
    Circuit,
    Design,
    Hardware,
    InputError,
    Network,
    Schedule,
    Transient,
    load,
    run_trials,
    simulate,
    verify,
)
from hopfield_vlsi.spice import runner

pytestmark = pytest.mark.ngspice
CIRCUITS = Path(__file__).parents[2] / "circuits"
each_engine = pytest.mark.parametrize("engine", ["ode", "ngspice"])
each_topology = pytest.mark.parametrize("topology", ["passive", "virtual-ground"])


@each_engine
@each_topology
def test_rc_decay_towards_the_bias(engine, topology):
    circuit = Circuit(0, 1e-11, 1e5, bias_current=2e-6)
    waves = simulate(Design(circuit, Transient(1.0, 5e-6), Hardware(topology=topology)), engine)
    assert waves.u[:, 0] == pytest.approx(0.2 + 0.8 * np.exp(-waves.t / 1e-6), abs=2e-5)


@each_engine
@each_topology
@pytest.mark.parametrize("sign", [1, -1])
def test_two_neuron_attractors(engine, topology, sign):
    design = load(CIRCUITS / "two_neurons.toml")
    design = replace(
        design, transient=Transient(sign * design.transient.initial), hardware=Hardware(topology=topology)
    )
    waves = simulate(design, engine)
    assert waves.settled
    assert waves.final_outputs == pytest.approx([sign * 0.572873] * 2, abs=5e-5)


@each_engine
def test_a_leak_free_neuron_integrates_a_bias_ramp(engine):
    run = Transient(0.0, 2e-6, bias=Schedule([0, 2e-6], [0, 1]), gain=Schedule([0, 2e-6], [1, 3]))
    waves = simulate(Design(Network(0, leak=0), run, Hardware(topology="virtual-ground")), engine)
    x = waves.t / 1e-6
    assert waves.u[:, 0] == pytest.approx(x**2 / 4, abs=2e-5)
    assert waves.v[:, 0] == pytest.approx(np.tanh((1 + x) * x**2 / 4), abs=2e-5)


@each_engine
def test_the_hand_written_deck(engine):
    witness = runner.run((CIRCUITS / "three_neurons_by_hand.cir").read_text(), 1e-5)
    waves = simulate(load(CIRCUITS / "three_neurons.toml"), engine)
    for i in range(3):
        expected = np.interp(waves.t, witness.sweep, witness.vectors([f"u{i}"])[:, 0])
        assert waves.u[:, i] == pytest.approx(expected, abs=3e-4)


def test_the_hand_written_deck_verifies():
    result = verify(load(CIRCUITS / "three_neurons.toml"), CIRCUITS / "three_neurons_by_hand.cir")
    assert (result.verdict, result.findings) == ("pass", [])
    assert result.max_error < 1e-4


def test_trials_start_alike_on_both_engines():
    network = Network(-1 + np.eye(6), gain=4)
    ode, spice = (run_trials(network, engine, 4, seed=3) for engine in ("ode", "ngspice"))
    assert ode.outputs == pytest.approx(spice.outputs, abs=1e-3)
    assert len(np.unique(ode.outputs > 0, axis=0)) > 1


def test_a_runaway_is_refused():
    with pytest.raises(InputError, match="grows without bound"):
        simulate(Network(3, activation="linear"))
