import numpy as np
import pytest

from hopfield_vlsi import Design, Network, Transient, simulate
from hopfield_vlsi.core.reading import read


def run(network, initial, stop=None):
    design = Design(network, Transient(initial, stop))
    return read(design, simulate(design))


def test_settling_time_of_a_decay():
    reading = run(Network(0, activation="linear", tau=1), 1.0, stop=20)
    assert reading.settling_time == pytest.approx(np.log(100), rel=5e-3)


def test_creeping_off_a_saddle_is_not_rest():
    assert run(Network(1, gain=2, tau=1), 1e-7, stop=3).bits is None
    assert run(Network(1, gain=2, tau=1), 1e-7).final_outputs == pytest.approx([0.957504], abs=1e-4)


def test_a_saturated_output_about_to_flip_is_not_rest():
    network = Network(0, bias=-0.1, gain=1000, tau=1)
    assert run(network, 1.0, stop=1.5).bits is None
    assert run(network, 1.0).bits.tolist() == [False]


def test_an_integrator_settles_when_its_output_does():
    assert run(Network(0, bias=1, gain=5, leak=0, tau=1), 0.0).bits.tolist() == [True]


def test_an_oscillator_gives_its_frequency_and_no_bits():
    # Just past the Hopf point the frequency is the linear one.
    reading = run(Network([[1.02, -3], [3, 1.02]], tau=1), [0.2, 0], stop=200)
    assert reading.bits is None
    assert reading.oscillation == pytest.approx(3 / 1.02 / (2 * np.pi), rel=1e-2)


def test_an_output_that_decays_onto_its_threshold_has_no_bit():
    reading = run(Network(np.zeros((3, 3)), bias=[0, 1e-3, -1]), 0.1)
    assert reading.summary()["bits"] == [None, 1, 0]
    assert reading.describe() == "bits ?10"


def test_a_limit_cycle_ends_a_run_early_and_a_slow_spiral_does_not():
    assert simulate(Network([[2, -3], [3, 2]], tau=1)).t[-1] < 60
    assert run(Network([[0.95, -3], [3, 0.95]], tau=1), [0.5, 0]).bits is not None


@pytest.mark.parametrize(("gain", "start", "rest"), [(1.2, 0.1001, 0.65857), (1.5, 0.100001, 0.85856)])
def test_a_latch_that_starts_nearly_balanced_runs_until_it_decides(gain, start, rest):
    latch = Network([[0, -1], [-1, 0]], gain=gain, tau=1)
    assert run(latch, [start, 0.1]).final_outputs == pytest.approx([rest, -rest], abs=1e-3)
