"""Telling a saddle from a place of rest, which no waveform can while the way out is below rounding."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigs

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.settling import swing_of
from hopfield_vlsi.core.weights import StructuredWeights, Weights, fastest_form, weighted_sum

LEAST_GROWTH = 1e-3
"""A mode that grows by less than this in the slowest time constant counts as neutral."""
_SATURATED = 1e-6  # of an amplifier's gain
_DAMPED = 1e-4
_DAMPING_STEPS = 60
_DENSE_NEURONS = 300


@dataclass(frozen=True, eq=False)
class Loop:
    """A model's small-signal loop, without amplifier lag or loading.

    With slopes S, a small change x in the nodes obeys ``time_constants dx/dt = drive W S x - leak x``.
    """

    model: Network | Circuit
    weights: Weights
    drive: Array
    leak: Array

    @classmethod
    def of(cls, model: Network | Circuit) -> Loop:
        if isinstance(model, Network):
            return cls(
                model, fastest_form(model.weights), model.time_constants / model.tau, 1.0 * (model.leak > 0)
            )
        drive = model.time_constants / model.capacitance
        leak = model.node_conductance if model.topology == "passive" else 1 / model.leak_resistance
        return cls(model, fastest_form(model.conductance), drive, drive * leak)

    def unstable(self, inputs: Array, control: float) -> Mask:
        """Say which rows of amplifier `inputs`, shape (K, N), offsets included, have a mode that grows."""
        unstable = self._is_strong(inputs, control)
        if unstable.any():
            slopes = self._slopes(inputs[unstable], control)
            undamped = self._undamped(slopes)
            undamped[undamped] = [self._growth(row) > LEAST_GROWTH for row in slopes[undamped]]
            unstable[unstable] = undamped
        return unstable

    def _slopes(self, inputs: Array, control: float) -> Array:
        model, step = self.model, 1e-4 / self.model.gain / control
        u = inputs - (model.offset if isinstance(model, Circuit) else np.zeros(1))
        slopes = (model.outputs(u + step, control) - model.outputs(u - step, control)) / (2 * step)
        return slopes * (np.abs(slopes) > _SATURATED * swing_of(model) * model.gain)

    def _is_strong(self, inputs: Array, control: float) -> Mask:
        """Clear saturated states by a bound on the loop's Frobenius norm, which bounds its gain.

        It takes no matrix product, whose threads would spin against those of the fast engine.
        """
        model = self.model
        if isinstance(self.weights, StructuredWeights) or not self.leak.all():
            return np.ones(len(inputs), bool)
        gain = np.broadcast_to(model.gain_at(control), model.size)
        slopes = model.activation.slope(gain.astype(inputs.dtype) * inputs)
        slopes = np.maximum(slopes, 1e-7) * (swing_of(model) * gain * self.drive / self.drive.max()).astype(
            inputs.dtype
        )
        return ~(slopes.max(axis=1) * np.vecdot(slopes, self._squares) < 0.99)

    @cached_property
    def _squares(self) -> Any:
        squares: Any = self.weights
        return ((squares * squares).sum(axis=0) * self.drive.max() ** 2).astype(np.float32)

    def _undamped(self, slopes: Array) -> Mask:
        """Clear most states at the cost of a few matrix products, where eigenvalues would cost N times more.

        No forward Euler step, of any length, shrinks a mode that grows. So a state is stable if some steps
        shrink a random disturbance to nothing. Each is as long as would have suited the one before.
        """
        heard = np.sqrt(np.abs(slopes) * self.drive)  # in these units a symmetric W gives a symmetric loop
        sent = np.copysign(heard, slopes)
        x = (slopes != 0) * np.random.default_rng(1).standard_normal(self.model.size)
        left, length = np.arange(len(x)), np.ones((len(x), 1))
        with np.errstate(all="ignore"):  # a disturbance may overflow, and is then not damped
            for _ in range(_DAMPING_STEPS):
                decay = (self.leak + LEAST_GROWTH) * x - heard * weighted_sum(self.weights, sent * x)
                suited = np.abs(np.vecdot(x, decay) / np.vecdot(decay, decay))[:, None]
                x, length = x - length * decay, np.nan_to_num(suited)
                if (damped := np.vecdot(x, x) < _DAMPED**2).any():
                    left, x, length, heard, sent = (each[~damped] for each in (left, x, length, heard, sent))
                if not left.size:
                    break
        return np.isin(np.arange(len(slopes)), left)

    def _growth(self, slopes: Array) -> float:
        """Return the real part of the rightmost pole, times the slowest time constant."""
        active, taus = np.flatnonzero(slopes), self.model.time_constants

        def rates(changes: Array) -> Array:
            x = np.zeros((*changes.shape[:-1], len(slopes)))
            x[..., active] = changes
            inflow = self.drive * weighted_sum(self.weights, slopes * x) - self.leak * x
            return (inflow * taus.max() / taus)[..., active]

        if len(active) <= _DENSE_NEURONS:
            return float(np.linalg.eigvals(rates(np.eye(len(active)))).real.max())
        operator = LinearOperator((len(active),) * 2, lambda x: rates(x.reshape(-1)), dtype=float)
        try:
            return float(eigs(operator, 1, which="LR", tol=1e-4, ncv=40, maxiter=100, rng=0)[0].real.max())
        except ArpackNoConvergence:  # no pole stands out from the rest
            return 0.0
