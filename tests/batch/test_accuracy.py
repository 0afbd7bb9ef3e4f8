"""The fast engine against closed forms and the reference integrator, which shares no equations with it."""

from dataclasses import replace
from math import factorial

import numpy as np
import pytest
from scipy import sparse, stats

from hopfield_vlsi.batch.tableau import ADDITIVE, EXPLICIT
from hopfield_vlsi.core.activation import Population
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.laws import LAWS
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import StructuredWeights
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.reference import Ode
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.hardware.presets import PRESETS
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.tsp import TSP

TOLERANCE = 3e-4
MID_FLIGHT = Transient(stop=3e-6, gain=Schedule([0, 2e-6], [0.5, 1.2]))
EFFECTS = {
    "resistor_sigma": 0.05,
    "die_sigma": 0.1,
    "capacitor_sigma": 0.05,
    "bias_sigma": 0.1,
    "offset_sigma": 3e-3,
    "stuck_open": 0.03,
    "stuck_short": 0.03,
    "open_loop_gain": 100,
    "amplifier_bandwidth": 3e6,
    "slew_rate": 5e5,
    "rail": 0.7,
    "offset": 5e-3,
    "output_resistance": 2e3,
    "input_capacitance": 1e-11,
    "inverter_gain_error": 0.05,
    "inverter_delay": 1e-7,
    "resistor_series": "E6",
    "wire_resistance": 200,
    "wire_capacitance": 2e-13,
    "noise_density": 1e-10,
}


def lopsided(size=19, density=0.8, activation="tanh"):
    """Asymmetric and of mixed sign, with unequal neurons that do not fill their last vector."""
    rng = np.random.default_rng(1)
    weights = sparse.random_array((size, size), density=density, rng=rng, data_sampler=rng.normal)
    spread = rng.uniform(0.7, 1.3, (3, size))
    bias = 0.2 * rng.normal(size=size)
    return Network(
        weights / np.sqrt(size * density), bias, 3 * spread[0], 1e-6 * spread[1], spread[2], activation
    )


def reference(design, chip=0, trial=0):
    return Run(design, 2, chip, trial).integrated(1e-8).final_outputs


@pytest.fixture
def kernel_only(monkeypatch):
    monkeypatch.setattr(Ode, "ends", lambda *_, **__: pytest.fail("the kernel gave the run away"))


@pytest.mark.parametrize(("pair", "half"), [(EXPLICIT, 0), (ADDITIVE, 0), (ADDITIVE, 1)])
def test_a_tableau_is_of_fifth_order_and_its_error_of_fourth(pair, half):
    stages = pair.weights[half].astype(float)
    inner = np.arange(1, len(stages) - 1)
    stages[inner, inner] = half * pair.diagonal
    assert stages.sum(axis=1) == pytest.approx(pair.nodes, abs=2e-6)
    for order in range(1, 6):
        chain = np.linalg.matrix_power(stages, order - 1).sum(axis=1)
        assert stages[-1] @ pair.nodes ** (order - 1) == pytest.approx(1 / order, abs=2e-6)
        assert stages[-1] @ chain == pytest.approx(1 / factorial(order), abs=2e-6)
        assert (abs(pair.error @ chain) < 2e-6) == (order < 5)


@pytest.mark.parametrize("name", LAWS)
def test_a_law_is_followed_to_single_precision(name):
    x = np.concatenate([np.linspace(-25, 25, 2001), np.geomspace(1e-9, 1e9, 100)]).astype(np.float32)
    network = Network(sparse.csr_array((len(x), len(x))), activation=name)
    v = Fast().waveforms(Run(Design(network, Transient(x, stop=1e-9)))).v[0]
    assert v == pytest.approx(LAWS[name].value(x.astype(float)), rel=1e-6, abs=3e-7 * (name == "logistic"))


def test_a_lone_node_charges_exponentially():
    circuit = Circuit(0.0, 1e-11, 1e5, bias_current=2e-6, gain=4, swing=2)
    waves = Fast().waveforms(Run(Design(circuit, Transient(-0.1, stop=8e-6))))
    u = 0.2 - 0.3 * np.exp(-waves.t / 1e-6)
    assert waves.u[:, 0] == pytest.approx(u, abs=1e-6)
    assert waves.v[:, 0] == pytest.approx(2 * np.tanh(4 * u), abs=1e-5)
    assert (waves.t[0], waves.t[-1]) == (0, 8e-6)


@pytest.mark.usefixtures("kernel_only")
@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
@pytest.mark.parametrize("key", EFFECTS)
def test_each_effect_shows_and_matches(key, topology):
    keys = {key: EFFECTS[key]}
    if topology == "virtual-ground" and key.endswith("_capacitance"):
        keys["amplifier_bandwidth"] = 1e6  # an ideal op-amp hides them
    design = Design(lopsided(), MID_FLIGHT, Hardware(topology=topology, **keys))
    outputs = Fast().run_chips(design, range(2, 5), seed=2).outputs[1]
    without = Fast().run_chips(replace(design, hardware=design.hardware.without(key)), range(3, 4), seed=2)
    assert outputs == pytest.approx(reference(design, chip=3), abs=TOLERANCE)
    assert abs(outputs - without.outputs[0]).max() > 5 * TOLERANCE


@pytest.mark.usefixtures("kernel_only")
@pytest.mark.parametrize(
    "hardware",
    [
        *PRESETS.values(),
        replace(PRESETS["breadboard"], topology="virtual-ground"),
        Hardware(amplifier_bandwidth=1e11, topology="virtual-ground"),
        Hardware(amplifier_bandwidth=1e7, rail=0.1, topology="virtual-ground"),
        Hardware(thermal_noise=True, unit_resistance=1e10),
        Hardware(**EFFECTS).without("wire_capacitance"),
        Hardware(**EFFECTS, topology="virtual-ground").without("wire_capacitance"),
        Hardware(wire_resistance=20, wire_capacitance=3e-15),
    ],
)
def test_effects_together(hardware):
    design = Design(lopsided(), MID_FLIGHT, hardware)
    expected = reference(design, chip=3)
    assert Fast().run_chips(design, range(3, 4), seed=2).outputs[0] == pytest.approx(expected, abs=TOLERANCE)
    assert Fast().waveforms(Run(design, seed=2, number=3)).final_outputs == pytest.approx(
        expected, abs=TOLERANCE
    )


@pytest.mark.parametrize("stop", [3e-6, None])
def test_slow_wires_go_to_the_reference_integrator(stop):
    design = Design(lopsided(4), Transient(stop=stop), Hardware(**EFFECTS | {"wire_capacitance": 2e-12}))
    expected = reference(design, chip=3)
    assert Fast().run_chips(design, range(3, 4), seed=2).outputs[0] == pytest.approx(
        expected, abs=5e-3 if stop is None else TOLERANCE
    )


@pytest.mark.usefixtures("kernel_only")
@pytest.mark.parametrize(("size", "density"), [(1, 1.0), (70, 1.0), (330, 0.5), (300, 0.01)])
@pytest.mark.parametrize("keys", [(), ("resistor_sigma", "stuck_short"), ("offset_sigma", "inverter_delay")])
def test_every_layout_of_the_matrix(size, density, keys):
    design = Design(lopsided(size, density), MID_FLIGHT, Hardware(**{key: EFFECTS[key] for key in keys}))
    trials, chips = Fast().run_trials(design, range(20), seed=2), Fast().run_chips(design, range(3), seed=2)
    assert trials.outputs[19] == pytest.approx(reference(design, trial=19), abs=TOLERANCE)
    assert chips.outputs[2] == pytest.approx(reference(design, chip=2), abs=TOLERANCE)


@pytest.mark.usefixtures("kernel_only")
def test_populations_schedules_and_noise():
    populations = [Population(name, 3, scheduled=k % 2 == 0) for k, name in enumerate(LAWS)]
    bias = Schedule([0.5e-6, 0.51e-6, 2.5e-6], np.random.default_rng(0).normal(0, 0.3, (3, 18)))
    run = replace(MID_FLIGHT, bias=bias, noise=Schedule([0, 2.2e-6], [0.5, 0]), noise_interval=0.13e-6)
    design = Design(lopsided(18, activation=populations), run)
    outputs = Fast().run_trials(design, range(4, 7), seed=2).outputs[1]
    assert outputs == pytest.approx(reference(design, trial=5), abs=TOLERANCE, rel=TOLERANCE)


@pytest.mark.usefixtures("kernel_only")
@pytest.mark.parametrize(("cities", "one_way"), [(9, False), (16, False), (21, True)])
def test_structured_weights_are_applied_and_never_listed(monkeypatch, cities, one_way):
    roads = np.random.default_rng(0).random((cities, cities)) * (1 - np.eye(cities))
    problem = TSP(distances=roads if one_way else roads + roads.T)
    design = Design(problem, replace(problem.transient, stop=3e-6))
    expected = reference(design, trial=1)
    monkeypatch.setattr(type(problem.network.weights), "tocsr", lambda _: pytest.fail("listed"))
    assert Fast().run_trials(design, range(3), seed=2).outputs[1] == pytest.approx(expected, abs=TOLERANCE)


def test_a_structure_that_is_no_grid_is_refused():
    class Ring(StructuredWeights):
        shape, nnz, tocsr = (70, 70), 70, None

        def apply(self, v):
            return np.roll(v, 1, axis=-1)

    with pytest.raises(UnsupportedError, match="Ring"):
        Fast().run_trials(Design(Network(Ring())), range(1))


def test_a_racing_converter_ends_on_the_reference_bits():
    converter = ADC(4, 6.3)
    design = Design(converter, replace(converter.transient, gain=None), Hardware(resistor_sigma=0.03))
    bits = Fast().run_chips(design, range(30), seed=2).outputs > 0.5
    assert len(np.unique(bits, axis=0)) > 1
    assert np.array_equal(bits, [reference(design, chip) > 0.5 for chip in range(30)])


@pytest.mark.parametrize("start", [None, 0.1, -0.1])
def test_one_sigma_of_margin_yields_84_percent(start):
    circuit = Circuit(0.0, 1e-11, 1e5, bias_current=1e-8)
    chips = Fast().run_chips(Design(circuit, Transient(start), Hardware(offset_sigma=1e-3)), range(30_000))
    assert chips.settled.all()
    assert stats.binomtest(int((chips.outputs > 0).sum()), 30_000, stats.norm.cdf(1)).pvalue > 1e-3
