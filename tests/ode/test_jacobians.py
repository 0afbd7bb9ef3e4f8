import numpy as np
import pytest

from benchmarks.designs import dense
from hopfield_vlsi import Design, Network, Transient, simulate
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.ode.system import dense_jacobian
from hopfield_vlsi.ode.weights import WeightsSystem

LIMITED = {"amplifier_bandwidth": 3e6, "slew_rate": 4e6, "rail": 0.1, "output_resistance": 2e3}


@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
@pytest.mark.parametrize("hardware", [{}, LIMITED, {"wire_resistance": 300, "wire_capacitance": 1e-12}])
def test_jacobians_match_finite_differences(topology, hardware):
    run = Run(dense(4, topology=topology, **hardware))
    systems = (
        WeightsSystem(run.design.model, run.transient),
        run.chip.system(run.circuit_transient),
    )
    for system in systems:
        y = np.random.default_rng(0).normal(0, 0.1, len(system.start))
        columns = [(system.rate(0.0, y + d) - system.rate(0.0, y - d)) / 2e-7 for d in 1e-7 * np.eye(len(y))]
        analytic = dense_jacobian(system, 0.0, y)
        assert analytic == pytest.approx(np.transpose(columns), abs=1e-6 * np.abs(analytic).max())


def test_a_stiff_network_takes_few_steps():
    waves = simulate(Design(Network([[0, 0], [1, 0]], 0.5, tau=[1, 1e-7]), Transient(0.0, 10)))
    assert len(waves.t) < 2000
    assert waves.u[-1, 1] == pytest.approx(0.5 + np.tanh(0.5 * (1 - np.exp(-10))), abs=1e-5)


def test_stiffness_that_sets_in_midway_is_caught():
    waves = simulate(Design(Network(-1, 0.25, gain=1e7, tau=1), Transient(1.0, 5)))
    assert len(waves.t) < 3000
    assert waves.final_outputs == pytest.approx([0.25], abs=1e-5)
