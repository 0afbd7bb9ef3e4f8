from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.designs import dense, random_design
from hopfield_vlsi import (
    PRESETS,
    Circuit,
    Design,
    Hardware,
    InputError,
    Network,
    Transient,
    UnsupportedError,
    build,
    simulate,
    synthesize,
)
from hopfield_vlsi.hardware.resistors import nearest_preferred, preferred_values
from hopfield_vlsi.hardware.synthesis import equivalent_network


@pytest.mark.parametrize("seed", range(24))
def test_parts_are_sensible_and_realise_the_network(seed):
    design = random_design(seed)
    network, (circuit, scales) = design.model, synthesize(design.model, design.hardware)
    back = equivalent_network(circuit)
    assert back.time_constants == pytest.approx(network.time_constants)
    assert back.weights.toarray() / scales.amperes[:, None] == pytest.approx(network.weights)
    assert back.gain * scales.volts == pytest.approx(network.gain)
    assert 1e-12 <= circuit.capacitance.min() <= circuit.capacitance.max() <= 1e-6
    assert np.abs(circuit.conductance.data).max(initial=0) <= 1.0001e-3


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (Design(Network(1, leak=0)), "no leak.*virtual-ground"),
        (Design(Network(sparse.eye_array(30_000))), "may have 20,000 neurons"),
        (Design(Network(1, tau=1e-16)), "would need .* F.*change tau"),
        (Design(Network([[1, 1e-200], [0, 0]])), r"weights\[0\]\[1\] would need"),
        (Design(Circuit(1e-5, 1e-12), hardware=Hardware(unit_resistance=1e3)), "used as given"),
    ],
)
def test_an_unrealisable_design_is_refused_with_the_remedy(design, message):
    with pytest.raises(UnsupportedError, match=message):
        build(design)


def test_preferred_values():
    assert preferred_values("E6").tolist() == [100, 150, 220, 330, 470, 680]
    assert preferred_values("E96")[[1, 17, 67, 95]].tolist() == [102, 150, 499, 976]
    assert 920 in preferred_values("E192")
    ohms = np.array([4.6e3, 9.2e4, 1e5, 0.13, np.inf])
    assert nearest_preferred(ohms, "E12") == pytest.approx([4.7e3, 1e5, 1e5, 0.12, np.inf])


def made(**hardware):
    circuit = Circuit(np.array([[70, -33], [12, 2]]) * 1e-6, 1e-12, 1e5)
    return build(Design(circuit, hardware=Hardware(**hardware)))


@pytest.mark.parametrize(
    ("hardware", "microsiemens"),
    [
        ({"conductance_bits": 3}, [70, -30, 10, 0]),
        ({"min_resistance": 2e4, "max_resistance": 5e4}, [50, -33, 20, 0]),
        ({"resistor_series": "E6"}, [1e3 / 15, -1e3 / 33, 1e3 / 100, 1e3 / 470]),
        ({"resistor_shift": 1.0}, [35, -16.5, 6, 1]),
        ({"temperature_coefficient": 0.01, "temperature": 127}, [35, -16.5, 6, 1]),
        ({"drift_exponent": 0.25, "age": 16}, [35, -16.5, 6, 1]),
    ],
)
def test_value_effects_are_applied_and_announced(hardware, microsiemens):
    built = made(**hardware)
    assert built.nominal.conductance.toarray().ravel() * 1e6 == pytest.approx(microsiemens)
    assert "moves synapses" in built.notes[0]
    assert any("left out" in note for note in built.notes) == (0 in microsiemens)


def test_drift_needs_an_age():
    with pytest.raises(InputError, match="needs age"):
        made(drift_exponent=0.1)


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_build(preset):
    built = build(replace(dense(6), hardware=PRESETS[preset]))
    assert 1 / abs(built.ideal.conductance).max() == pytest.approx(PRESETS[preset].min_resistance)


@pytest.mark.ngspice
@pytest.mark.parametrize("engine", ["ode", "ngspice"])
def test_node_noise_is_kt_over_c(engine):
    circuit = Circuit(np.zeros((400, 400)), 1e-13, np.geomspace(1e5, 1.5e5, 400))
    waves = simulate(
        Design(circuit, Transient(0.0, 2e-7), Hardware(thermal_noise=True, temperature=85)), engine
    )
    late = waves.t > 5e-8
    variance = np.trapezoid((waves.u[late] ** 2).mean(axis=1), waves.t[late]) / np.ptp(waves.t[late])
    assert variance == pytest.approx(1.380649e-23 * 358.15 / 1e-13, rel=0.04)
