from dataclasses import replace

import numpy as np
import pytest

from benchmarks.designs import dense
from hopfield_vlsi import Circuit, Design, Hardware, Transient, simulate
from hopfield_vlsi.core.circuit import Wires
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.nodal.mesh import mesh_of
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.parts import PartsSystem


@pytest.mark.ngspice
@pytest.mark.parametrize("engine", ["ode", "ngspice"])
def test_dc_against_a_hand_solution(engine):
    """Neuron 1 is pinned at 1 V and feeds neuron 0 through 1k and 1 + 3 segments of 100 ohms."""
    circuit = Circuit([[0, 1e-3], [0, 0]], 1e-10, 2e3, bias_current=[0, 1e-3], gain=100)
    waves = simulate(Design(circuit, Transient(0.0, 5e-6), Hardware(wire_resistance=100)), engine)
    assert waves.u[-1, 0] == pytest.approx(2e3 / (2e3 + 1e3 + 400), rel=1e-5)


def test_a_shared_segment_against_a_hand_solution():
    """Two synapses on one row: the far one's path holds the near one's segment too."""
    circuit = replace(Circuit([[1e-3, 1e-3], [0, 0]], 1e-12), wires=Wires(100.0))
    mesh = mesh_of(circuit)
    near, far = 100 + 1e3, 100 + 1e3 + 200
    assert mesh.conductance[mesh.state[0], mesh.state[0]] == pytest.approx(
        1 / (100 + 1 / (1 / near + 1 / far))
    )


def test_lumping_the_capacitance_of_short_wires_changes_nothing_visible():
    run = Run(dense(8, wire_resistance=10, wire_capacitance=1e-14))
    assert equations_of(run.chip.circuit).size == 8
    lumped, exact = (
        integrate(PartsSystem(equations, run.circuit_transient))
        for equations in (equations_of(run.chip.circuit), equations_of(run.chip.circuit, lumped=False))
    )
    t = np.linspace(0, run.stop, 50)
    assert lumped.at(t).u == pytest.approx(exact.at(t).u, abs=1e-4 * np.abs(exact.trajectory.u).max())
