"""When waveforms count as at rest, on every engine. Whether they can stay there is for `saddles`."""

import numpy as np

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient

BAND = 1e-2
"""Settled outputs stay within this share of the swing."""
FINAL_BAND = 1e-4
"""A run with no stop time goes on until this share is reached."""
PATIENCE = 400
"""Time constants after the last schedule that a run with no stop time may take."""
STOP_MARGIN = 1.2
"""A run that needs a stop time is given this many times what it takes to rest without noise."""
LONGEST_MOTION = 20_000
"""Time constants, or cycles, for which a network that does not settle may be run."""
UNLATCHED = 0.25
"""An output that has no bit may be off by this share of the swing."""
SAME_PACE = 2.0
"""A chip may swing up to this many times faster or slower than its ideal design."""
LOOK_AHEAD = 2.0
"""Time constants over which a node's drift is projected: a saturated output can hide a coming flip."""
UNDECIDED = 1e-2
"""No run ends early while an output drifts by this share of its distance from threshold, plus of the band."""


def swing_of(model: Network | Circuit) -> float:
    return model.swing if isinstance(model, Circuit) else 1.0


def bits(model: Network | Circuit, outputs: Array) -> Mask:
    """Read outputs of shape (..., N) as bits. Only those of a settled run mean anything."""
    return outputs > swing_of(model) * model.activation.midpoint


def is_undecided(model: Network | Circuit, t: Array, v: Array) -> bool:
    """Whether an output close to its threshold still moves: it may be crossing, or leaving a saddle."""
    tau, swing = model.time_constants.max(), swing_of(model)
    first = max(int(np.searchsorted(t, t[-1] - tau, side="right")) - 1, 0)
    drift = (v[-1] - v[first]) * LOOK_AHEAD * tau / (t[-1] - t[first])
    side = v[-1] - swing * model.activation.midpoint
    # However small, a move away from the threshold may grow; one towards it ends somewhere.
    negligible = swing * np.where(drift * side > 0, 1e-12, FINAL_BAND)
    return bool((np.abs(drift) > UNDECIDED * (np.abs(side) + negligible)).any())


def settling_time(
    model: Network | Circuit, transient: Transient, t: Array, u: Array, v: Array, band: float = BAND
) -> float | None:
    """Return when the outputs last entered `band` around their final values, or None if they still move.

    They must stay there for the last time constant (or quarter of a shorter run), and also if each node kept
    its drift. The band shrinks to the distance travelled, so creeping off a saddle is not taken for rest.
    """
    tau = model.time_constants
    window = min(tau.max(), (t[-1] - t[0]) / 4)
    first = min(int(np.searchsorted(t, t[-1] - window, side="right")) - 1, len(t) - 2)
    drift = (u[-1] - u[first]) / (t[-1] - t[first])
    control = transient.control(t[-1])
    ahead = model.outputs(u[-1] + LOOK_AHEAD * tau * drift, control) - model.outputs(u[-1], control)
    distance = np.abs(v - v[-1]).max(axis=1)
    full_scale = max(swing_of(model), np.abs(v[-1]).max())
    growing = distance[first] > 1e-12 * full_scale and distance[first] > 0.2 * distance.max()
    limit = band * (min(full_scale, distance.max()) if growing else full_scale)
    if max(distance[first:].max(), np.abs(ahead).max()) > limit:
        return None
    outside = np.flatnonzero(distance > limit)
    if not outside.size:
        return 0.0
    k = outside[-1]  # the approach is exponential
    return float(np.interp(np.log(limit), np.log(distance[[k + 1, k]] + 1e-3 * limit), t[[k + 1, k]]))
