"""Each imperfection, on both sides of the check."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

from benchmarks.designs import dense, inhibitory
from hopfield_vlsi import (
    Circuit,
    Design,
    Hardware,
    Transient,
    UnsupportedError,
    netlist,
    signoff,
    simulate,
    verify,
)
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.spice import runner

pytestmark = pytest.mark.ngspice
EFFECTS = {
    "open_loop_gain": 50,
    "amplifier_bandwidth": 2e6,
    "slew_rate": 2e5,
    "rail": 0.5,
    "offset": 0.01,
    "output_resistance": 1e4,
    "input_capacitance": 1e-11,
    "inverter_gain_error": 0.1,
    "inverter_delay": 2e-7,
    "resistor_series": "E6",
    "conductance_bits": 3,
    "max_resistance": 3e5,
    "resistor_shift": 0.1,
    "temperature_coefficient": 2e-3,
    "drift_exponent": 0.02,
    "wire_resistance": 1e3,
    "wire_capacitance": 1e-12,
    "noise_density": 3e-10,
    "resistor_sigma": 0.1,
    "die_sigma": 0.3,
    "capacitor_sigma": 0.2,
    "bias_sigma": 0.3,
    "offset_sigma": 0.01,
    "stuck_open": 0.2,
    "stuck_short": 0.2,
}
each_topology = pytest.mark.parametrize("topology", ["passive", "virtual-ground"])


def design(topology, names):
    setting = {"topology": topology, "temperature": 100, "min_resistance": 1e5, "age": 1e4}
    if topology == "virtual-ground" and set(names) & {"input_capacitance", "wire_capacitance"}:
        setting["open_loop_gain"] = 3  # a perfect virtual ground never charges them
    return dense(4, seed=1, stop=6e-6, **setting | {name: EFFECTS[name] for name in names}), setting


@each_topology
@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_alone_is_visible_and_on_both_sides(name, topology):
    imperfect, setting = design(topology, [name])
    result = verify(imperfect, model_only=True)
    assert (result.verdict, result.findings) == ("pass", [])
    assert result.max_error < 1e-4
    without = signoff(replace(imperfect, hardware=Hardware(**setting))).ode.at(result.spice.t)
    assert np.abs(result.spice.u - without.u).max() > 5e-3 * np.abs(without.u).max()


@each_topology
def test_all_effects_together(topology):
    imperfect, _ = design(topology, EFFECTS)
    result = verify(replace(imperfect, hardware=replace(imperfect.hardware, thermal_noise=True)))
    assert result.spice_matches_model == "pass"
    assert result.max_error < 1e-3


@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
def test_the_open_loop_follows_real_amplifiers(topology):
    hardware = {"amplifier_bandwidth": 2e7, "output_resistance": 300, "input_capacitance": 1e-12, "rail": 0.8}
    result = verify(dense(6, topology=topology, **hardware), method="open-loop")
    assert (result.verdict, result.findings) == ("pass", [])
    with pytest.raises(UnsupportedError, match="wire_resistance"):
        verify(dense(3, wire_resistance=1), method="open-loop")


def test_the_three_questions_are_answered_separately():
    converter = ADC(4, 6.0)
    good, bad = (verify(Design(converter, hardware=Hardware(conductance_bits=bits))) for bits in (12, 2))
    assert (good.verdict, good.hardware_changes_answer, good.answer_is_right) == ("pass", False, True)
    assert (bad.verdict, bad.hardware_changes_answer, bad.answer_is_right) == ("fail", True, False)
    assert bad.spice_matches_model == "pass"


@pytest.mark.parametrize(("gain", "lag", "megahertz"), [(10, 20e-9, 12), (50, 5e-9, 36)])
def test_slow_amplifiers_oscillate_until_they_have_the_recommended_bandwidth(gain, lag, megahertz):
    slow = inhibitory(gain, amplifier_bandwidth=1 / (2 * np.pi * lag))
    result = verify(replace(slow, transient=replace(slow.transient, stop=12 / (megahertz * 1e6))))
    model = result.signoff
    assert result.reading.bits is None
    assert result.reading.oscillation == pytest.approx(model.reading.oscillation, rel=0.02)
    assert result.reading.oscillation == pytest.approx(megahertz * 1e6, rel=0.15)
    assert model.stability.predicted_oscillation
    fast = inhibitory(gain, amplifier_bandwidth=model.bandwidth_needed)
    assert simulate(fast, "ngspice").settled
    assert signoff(fast).stability.predicted_oscillation is None


def test_poles_of_one_neuron():
    result = signoff(Design(Circuit(1e-5, 1e-11, 1e5, gain=4), Transient(1e-6)))
    slope = 4 * (1 - result.waves.v[-1, 0] ** 2)
    assert result.stability.start == pytest.approx([(4e-5 - 2e-5) / 1e-11])
    assert result.stability.equilibrium == pytest.approx([(slope * 1e-5 - 2e-5) / 1e-11])
    assert result.stability.stable
    assert result.bandwidth_needed == 0


@each_topology
@pytest.mark.parametrize(
    "hardware", [{}, {"amplifier_bandwidth": 5e6, "output_resistance": 2e3, "wire_capacitance": 1e-13}]
)
def test_power_against_the_simulators_branch_currents(topology, hardware):
    imperfect = dense(5, seed=2, stop=60e-6, topology=topology, **hardware)
    deck = netlist(imperfect)
    plot, circuit = runner.run(deck.text), deck.circuit
    sources = {"amp": "v", "inv": "vn"} if not hardware else {"amp": "xn{}.drive", "inv": "xn{}.ndrive"}
    pairs = []
    for i in range(5):
        pairs += [
            (
                f"xn{i}.e{s}" if hardware or s == "inv" else f"xn{i}.b{s}",
                n.format(i) if hardware else f"{n}{i}",
            )
            for s, n in sources.items()
        ]
        if topology == "virtual-ground":
            pairs.append((f"xo{i}.eamp", f"xo{i}.drive" if hardware else f"u{i}"))
    amperes = -plot.vectors(f"i({source[4]}.{source})" for source, _ in pairs)
    summing = plot.vectors(f"{'u' if topology == 'passive' else 's'}{i}" for i in range(5))
    watts = (amperes * plot.vectors(node for _, node in pairs)).clip(0).sum(axis=1)
    watts += (summing * circuit.bias_current * (1 if topology == "passive" else -1)).clip(0).sum(axis=1)
    figures = signoff(imperfect).figures
    joules = cumulative_trapezoid(watts, plot.sweep, initial=0)
    assert figures["static_power"] == pytest.approx(watts[-1], rel=1e-2)
    assert figures["peak_power"] == pytest.approx(watts[1:].max(), rel=1e-2)
    assert figures["peak_amplifier_current"] == pytest.approx(np.abs(amperes[1:]).max(), rel=1e-2)
    assert figures["energy_per_solution"] == pytest.approx(
        np.interp(figures["settling_time"], plot.sweep, joules), rel=1e-2
    )
