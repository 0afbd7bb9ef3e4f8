"""The circuits that the kernels can take. The rest go to the reference integrator."""

import numpy as np

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.nodal.mesh import wire_delay

_WIDEST_TIME_CONSTANTS = 1e5
_SINGLE_PRECISION = 1e15
_MOST_WIRED_NEURONS = 3000
_LUMPED_DELAY = 1e-4  # of a time constant
_HEAVIEST_WIRES = 300  # a row's resistance over that of its synapses; the sweeps needed grow with it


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
