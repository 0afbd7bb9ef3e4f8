"""The poles of a system at one state, and whether it can rest there."""

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.saddles import LEAST_GROWTH, Loop
from hopfield_vlsi.ode.system import System, dense_jacobian

MAX_STATES = 2000
_FEW_STATES = 64


def poles_at(system: System, t: float, y: Array) -> Array:
    """Return the poles in 1/s, rightmost first."""
    poles = np.linalg.eigvals(dense_jacobian(system, t, y)).astype(complex)
    return poles[np.argsort(-poles.real)]


def grows(poles: Array, tau: float) -> bool:
    """Whether the first pole lies to the right by more than a neutral mode's, or than rounding."""
    return bool(poles[0].real > max(LEAST_GROWTH / tau, 1e-12 * np.abs(poles).max()))


def is_unstable(system: System, t: float, y: Array) -> bool:
    """Whether a small disturbance of y would grow. A large system is first judged by its neurons alone."""
    linear = isinstance(system.model, Network) or system.model.synapse.linear
    if len(y) > (_FEW_STATES if linear else MAX_STATES):
        u, _ = system.observe(np.array([t]), y[None])
        inputs = u if isinstance(system.model, Network) else u + system.model.offset
        suspect = bool(Loop.of(system.model).unstable(inputs, float(system.transient.control(t)))[0])
        if not suspect or len(y) > MAX_STATES:
            return suspect
    return grows(poles_at(system, t, y), system.model.time_constants.max())
