"""The runs that the kernel cannot take go to the reference integrator, which is slower but fully implicit."""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.batch.runs import STOP_MARGIN, Runs
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.nodal.equations import NEGLIGIBLE_DELAY, equations_of
from hopfield_vlsi.nodal.mesh import wire_delay
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.ode.weights import WeightsSystem

_RTOL = 1e-6
_WIDEST_TIME_CONSTANTS = 1e5
_HEAVIEST_WIRES = 300
_MOST_WIRED_NEURONS = 3000
_SINGLE_PRECISION = 1e18


def obstacle(model: Network | Circuit) -> str | None:
    """Say what keeps a model out of the kernel, if anything does."""
    taus = model.time_constants
    if taus.max() > _WIDEST_TIME_CONSTANTS * taus.min():
        return f"time constants more than {_WIDEST_TIME_CONSTANTS:g} apart"
    if np.abs(np.log([taus, model.gain])).max() > np.log(_SINGLE_PRECISION):
        return "a time constant or gain beyond single precision"
    if isinstance(model, Network):
        return None
    ohms, wires = model.amplifier.output_resistance, model.wires
    if (ohms or wires.resistance) and model.size > _MOST_WIRED_NEURONS:
        return f"output_resistance or wire_resistance on more than {_MOST_WIRED_NEURONS} neurons"
    if max(wire_delay(model), ohms * model.size * wires.capacitance) >= NEGLIGIBLE_DELAY * taus.min():
        return "wire_capacitance whose delay shows"
    if wires.resistance * model.size * model.node_conductance.max() > _HEAVIEST_WIRES:
        return "wire_resistance far above that of the synapses"
    return None


def reference_run(model: Network | Circuit, runs: Runs, number: int) -> Trajectory:
    """Integrate run `number` on the chip `model`."""
    trial = 0 if runs.by_chip else number
    run = replace(runs.transient, initial=runs.starts(range(trial, trial + 1))[0], jitter=0.0)
    equations = None if isinstance(model, Network) else equations_of(model)

    def solve(run: Transient) -> Trajectory:
        system = PartsSystem(equations, run) if equations else WeightsSystem(model, run)  # type: ignore[arg-type]
        return integrate(system, _RTOL, dense=False).trajectory

    if run.noise is None:
        return solve(run)
    calm = run.knots[-1]
    stop = run.stop or calm + STOP_MARGIN * (solve(run).t[-1] - calm)
    return solve(run.with_noise_drawn(model.size, runs.seed, number, stop))
