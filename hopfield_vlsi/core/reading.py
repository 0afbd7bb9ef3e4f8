"""What the end of a run says: bits, a problem's answer, or an oscillation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Answer
from hopfield_vlsi.core.settling import BAND, UNLATCHED, bits, swing_of
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.units import si

_CYCLES = 3
_RIPPLE = 1e-4  # of the peak output: what a solver's steps can leave on a run at rest
_SHOWN = 100


@dataclass(frozen=True, eq=False)
class Reading:
    """`bits` are None unless the run settled. `oscillation` is the hertz of one that lasts to the end."""

    final_outputs: Array
    settling_time: float | None
    bits: Mask | None
    answer: Answer | None
    oscillation: float | None
    full_scale: Array
    on_threshold: Mask
    """Outputs that rest on their threshold, or are closing in on it. Their bits mean nothing."""
    unstable: bool = False
    """Whether the outputs stand still on a point that any noise would take them off."""

    def wrong_bits(self, ideal: Reading) -> Mask:
        """Say which outputs miss the bits of a settled `ideal` run, or latch where that has none."""
        if self.bits is None:
            return np.ones_like(self.on_threshold)
        latched = np.abs(self.final_outputs - ideal.final_outputs) > UNLATCHED * ideal.full_scale
        return np.where(ideal.on_threshold, latched, self.bits != ideal.bits)

    def agrees_with(self, other: Reading) -> bool:
        """Whether two runs give the same answer or, unsettled, end or oscillate alike."""
        close = np.abs(self.final_outputs - other.final_outputs) <= BAND * self.full_scale
        if self.oscillation and other.oscillation:
            return abs(self.oscillation / other.oscillation - 1) <= 2 * BAND
        if self.bits is None or other.bits is None:
            return (self.bits is other.bits) and bool(close.all())
        if self.answer and other.answer:
            mine, theirs = self.answer.cost or 0.0, other.answer.cost or 0.0
            if self.answer.valid != other.answer.valid or abs(mine - theirs) > BAND * abs(theirs) + 1e-9:
                return False
        # An output that rests on its threshold has no bit to get wrong.
        return bool(np.all((self.bits == other.bits) | close))

    def describe(self) -> str:
        if self.oscillation:
            return f"oscillates at {si(self.oscillation, 'Hz')}"
        if self.bits is None:
            return f"not settled{', but on an unstable point' * self.unstable}, so no bits are read"
        if self.answer is None:
            text = "bits " + "".join(
                "?" if bit is None else str(bit) for bit in self._decided_bits()[: _SHOWN + 1]
            )
        elif not self.answer.valid:
            text = f"invalid: {self.answer.reason}"
        else:
            fields = {k: v for k, v in self.answer.summary().items() if k != "valid" and v is not None}
            short_first = sorted(fields.items(), key=lambda field: isinstance(field[1], list))
            text = ", ".join(f"{k} {v:.6g}" if isinstance(v, float) else f"{k} {v}" for k, v in short_first)
        return text if len(text) <= _SHOWN else text[:_SHOWN] + " ..."

    def summary(self) -> dict[str, Any]:
        return {
            "final_outputs": self.final_outputs.tolist(),
            "settled": self.bits is not None,
            "settling_time": self.settling_time,
            "bits": None if self.bits is None else self._decided_bits(),
            "answer": self.answer and self.answer.summary(),
            "oscillation_frequency": self.oscillation,
        }

    def _decided_bits(self) -> list[int | None]:
        return np.where(self.on_threshold, np.array(None), np.asarray(self.bits, dtype=int)).tolist()


def read(design: Design, waves: Trajectory) -> Reading:
    """Read waveforms that are in the design's own units."""
    model, final = design.model, waves.final_outputs
    earlier = waves.v[np.searchsorted(waves.t, 0.75 * waves.t[-1], "right") - 1]
    threshold = swing_of(model) * model.activation.midpoint
    return Reading(
        final_outputs=final,
        settling_time=waves.settling_time,
        bits=bits(model, final) if waves.settled else None,
        answer=design.problem.decode(final, waves.settled) if design.problem else None,
        oscillation=None if waves.settled else oscillation(waves),
        full_scale=np.maximum(swing_of(model), np.abs(final)),
        on_threshold=np.abs(final - threshold) <= np.abs(final - earlier).clip(1e-12, BAND * swing_of(model)),
        unstable=waves.unstable,
    )


def oscillation(waves: Trajectory, sustained: float = 0.8) -> float | None:
    """Return the frequency of the widest output's swing over the second half of a run, if it is regular.

    The share `sustained` of its amplitude must be left in the last quarter.
    """
    periods = late_cycles(waves, sustained)
    return float(1 / periods.mean()) if periods.size and periods.std() < 0.25 * periods.mean() else None


def late_cycles(waves: Trajectory, sustained: float = 0.8) -> Array:
    """Return the lengths of the widest output's swings over the second half of a run, if they last."""
    late = waves.t >= waves.t[-1] / 2
    t, v = waves.t[late], waves.v[late]
    signal = v[:, np.ptp(v, axis=0).argmax()]
    signal = signal - (signal.max() + signal.min()) / 2
    rising = np.flatnonzero((signal[:-1] < 0) & (signal[1:] >= 0))
    if len(rising) <= _CYCLES or np.ptp(signal[t >= 0.75 * t[-1]]) < sustained * np.ptp(signal):
        return np.empty(0)
    if np.ptp(signal) < _RIPPLE * np.abs(waves.v).max():
        return np.empty(0)
    return np.diff(t[rising] - signal[rising] * np.diff(t)[rising] / np.diff(signal)[rising])
