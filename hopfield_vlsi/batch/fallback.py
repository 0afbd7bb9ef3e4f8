"""The runs that the kernel cannot take go to the reference integrator, slower but fully implicit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hopfield_vlsi.batch.runs import STOP_MARGIN, Runs
from hopfield_vlsi.devices.build import MeasuredBuild
from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.hardware.build import Build
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.hardware import Hardware
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.nodal.mesh import wire_delay
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.ode.system import System
from hopfield_vlsi.ode.weights import WeightsSystem

_RTOL = 1e-6
_WIDEST_TIME_CONSTANTS = 1e5
_SINGLE_PRECISION = 1e15
_MOST_WIRED_NEURONS = 3000
_LUMPED_DELAY = 1e-4  # of a time constant
_HEAVIEST_WIRES = 300  # a row's resistance over that of its synapses; the sweeps needed grow with it


class DivergedError(InputError):
    """A run grew without bound."""


def fits_kernel(model: Network | Circuit, hardware: Hardware) -> bool:
    taus = model.time_constants
    if taus.max() > _WIDEST_TIME_CONSTANTS * taus.min():
        return False
    if np.abs(np.log([taus, model.gain])).max() > np.log(_SINGLE_PRECISION):
        return False
    if isinstance(model, Network):
        return True
    ohms, wires = model.amplifier.output_resistance, model.wires
    short = 1 / hardware.short_resistance if hardware.stuck_short and hardware.short_resistance else 0.0
    return bool(
        (model.size <= _MOST_WIRED_NEURONS or not (ohms or wires.resistance))
        and wire_delay(model) + ohms * model.size * wires.capacitance < _LUMPED_DELAY * taus.min()
        and wires.resistance * model.size * (model.node_conductance.max() + short) < _HEAVIEST_WIRES
    )


def reference_run(
    model: Network | Circuit, runs: Runs, number: int, build: Build | None = None
) -> Trajectory:
    """Integrate run `number` on the chip `model`. `build` matters only if its neurons are real ones."""
    run = replace(runs.transient, initial=runs.starts(range(number, number + 1))[0], jitter=0.0)
    system_for: Callable[[Transient], System]
    if isinstance(model, Network):
        system_for = partial(WeightsSystem, model)
    elif isinstance(build, MeasuredBuild):
        system_for = partial(MeasuredSystem, build, model)
    else:
        system_for = partial(PartsSystem, equations_of(model))

    def solve(run: Transient) -> Trajectory:
        try:
            return integrate(system_for(run), _RTOL, dense=False).trajectory
        except UnsupportedError:  # a measured model was asked beyond its range
            raise
        except InputError as error:
            raise DivergedError(str(error)) from None

    if run.noise is None:
        return solve(run)
    calm = run.knots[-1]
    stop = run.stop or calm + STOP_MARGIN * (solve(run).t[-1] - calm)
    return solve(run.with_noise_drawn(model.size, runs.seed, number, stop))
