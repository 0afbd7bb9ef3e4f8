import numpy as np
import pytest
from scipy.optimize import brentq

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.reading import oscillation
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.trajectory import Status
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.errors import InputError

LATCH = Network([[0, -1], [-1, 0]], gain=5)
RING = Network(-np.roll(np.eye(3), 1, axis=1), gain=5)
LATE_KICK = Schedule([50e-6, 51e-6], [[0, 0], [-3, 3]])


def noisy(sigma):
    return Transient([0.1, -0.1], noise=Schedule.constant(sigma), noise_interval=2e-7)


SETTLE = {
    "latch": Design(LATCH),
    "long after rest": Design(LATCH, Transient(stop=1e-3)),
    "at rest from the start": Design(Network(0.0, bias=0.3), Transient(0.3)),
    "off a saddle in the end": Design(Network(1.2), Transient(1e-9)),
    "a latch that starts nearly balanced": Design(Network(LATCH.weights, gain=1.2), Transient([0.1001, 0.1])),
    "dying away": Design(Network(0.5), Transient(0.1)),
    "balanced on its threshold": Design(Network([[0, -0.3], [-0.7, 0]], [0.15, 0.35], activation="logistic")),
    "kicked over late": Design(LATCH, Transient([0.1, -0.1], bias=LATE_KICK)),
    "an integrator that saturates": Design(Network(0.0, bias=1, leak=0)),
    "an integrator that flips before its stop": Design(
        Network(0.0, -1, 50, leak=0), Transient(80, stop=1e-4)
    ),
    "a little noise": Design(LATCH, noisy(0.05)),
    "time constants a million apart": Design(Network([[0, -1], [1, 0]], [0.2, 0], tau=[1e-6, 1e-12])),
}
MOVE = {
    "ring": Design(RING),
    "on a saddle for ever": Design(LATCH, Transient(0.0)),
    "stopped early": Design(LATCH, Transient([0.01, 0], stop=1e-6)),
    "stopped before it could move": Design(LATCH, Transient(stop=1e-15)),
    "creeping off a saddle": Design(Network(1.2), Transient(1e-6, stop=10e-6)),
    "saturated but about to flip": Design(Network(0.0, -1, 100), Transient(10, stop=2e-6)),
    "much noise": Design(Network(np.zeros((2, 2))), noisy(1.0)),
}


@pytest.mark.parametrize("name", SETTLE)
def test_settles_as_the_reference_does(name):
    expected, ends = Run(SETTLE[name]).integrated(1e-8), Fast().run_trials(SETTLE[name], range(1))
    assert expected.settled
    assert ends.status[0] == Status.SETTLED
    assert ends.outputs[0] == pytest.approx(expected.final_outputs, abs=5e-4)
    assert ends.time[0] == pytest.approx(expected.settling_time, rel=0.05, abs=1e-7)
    assert Fast().waveforms(Run(SETTLE[name])).settling_time == pytest.approx(
        ends.time[0], rel=0.05, abs=1e-7
    )


@pytest.mark.parametrize("name", MOVE)
def test_does_not_settle(name):
    assert not Run(MOVE[name]).integrated(1e-6).settled
    assert Fast().run_trials(MOVE[name], range(1)).status[0] == Status.UNSETTLED
    assert not Fast().waveforms(Run(MOVE[name])).settled


def test_a_chip_that_faults_have_slowed_is_given_its_own_time():
    # With its synapse open, the node is 50 times slower, and its output sits on the rail until it flips.
    circuit = Circuit(1e-5, 1e-11, 5e6, bias_current=-1e-7, gain=100)
    design = Design(circuit, Transient(0.5), Hardware(stuck_open=1))
    ends = Fast().run_chips(design, range(1))
    assert ends.settled[0]
    assert ends.outputs[0] == pytest.approx([-1])


def test_a_run_ends_soon_after_it_rests():
    assert Fast().waveforms(Run(SETTLE["latch"])).t[-1] < 20e-6


@pytest.mark.parametrize(("bandwidth", "rings"), [(2e6, True), (2e8, False)])
def test_slow_amplifiers_make_inhibition_ring(bandwidth, rings):
    network = Network(np.eye(16) - 1, gain=5)
    design = Design(network, Transient(0.01, stop=10e-6), Hardware(amplifier_bandwidth=bandwidth))
    expected = oscillation(Run(design).integrated(1e-6))
    assert (expected is not None) == rings
    assert oscillation(Fast().waveforms(Run(design))) == (expected and pytest.approx(expected, rel=0.02))
    assert not Fast().run_chips(design, range(1)).settled[0]  # it rings, or rests on its tie


@pytest.mark.parametrize("tau", [1e-6, [1e-6, 1e-12]])
def test_a_diverging_run_fails(tau):
    design = Design(Network(np.diag([3.0, 0.0]), tau=tau, activation="linear"))
    ends = Fast().run_trials(design, range(2))
    assert (ends.status == Status.FAILED).all()
    assert np.isnan(ends.outputs).all()
    with pytest.raises(InputError, match="without bound"):
        Fast().waveforms(Run(design))


def test_a_diverging_chip_leaves_the_next_unharmed():
    network = Network(-0.5 * np.array([[0, 1.9], [1.9, 0]]), activation="linear")
    design = Design(network, hardware=Hardware(resistor_sigma=0.4, topology="virtual-ground"))
    ends = Fast().run_chips(design, range(40), threads=1)
    assert {Status.SETTLED, Status.FAILED} <= set(ends.status)
    assert np.array_equal(
        ends.status, [Fast().run_chips(design, range(k, k + 1)).status[0] for k in range(40)]
    )


@pytest.mark.parametrize(
    ("network", "start", "loop_gain"),
    [
        (Network(1.02), 1e-3, 1.02),
        (Network([[0, -1], [-1, 0]], gain=1.2), [0.1001, 0.1], 1.2),
        (Network([[0, -1], [-1, 0]], gain=1.5), [0.100001, 0.1], 1.5),
    ],
)
def test_a_run_that_creeps_off_a_saddle_goes_on_to_rest(network, start, loop_gain):
    ends = Fast().run_trials(Design(network, Transient(start)), range(1))
    rest = brentq(lambda v: np.tanh(loop_gain * v) - v, 0.01, 1)
    assert ends.status[0] == Status.SETTLED
    assert ends.outputs[0, 0] == pytest.approx(rest, abs=2e-3)
