"""What the ideal design does from each start, and how chips compare: `verify`'s rule, on many at once."""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.reading import late_cycles
from hopfield_vlsi.core.settling import BAND, FINAL_BAND, SAME_PACE, UNLATCHED, swing_of
from hopfield_vlsi.core.trajectory import Outcomes, Status
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES, chosen
from hopfield_vlsi.errors import DivergedError, OutOfRangeError
from hopfield_vlsi.studies.chips import run_chips, stopped_at, without_noise
lazy from hopfield_vlsi.engines.run import Run

_CLEAR = 10 * BAND


@dataclass(frozen=True)
class Starts:
    """The starts of `chips`, from which a design can be run on the fast engine or as an ODE."""

    engine: str
    chips: range
    seed: int
    threads: int | None = None

    def ends(self, design: Design) -> Outcomes:
        return run_chips(design, self.engine, self.chips, self.seed, self.threads)

    def periods(self, design: Design, wanted: Mask) -> Array:
        """Leave the `wanted` runs to go on without noise, and return the length of their swings, shape (K,).

        It is 0 for a run that does not keep swinging, and NaN for one that stays on an unstable point.
        """
        free, periods = stopped_at(without_noise(design), None), np.zeros(len(self.chips))
        if CIRCUIT_ENGINES[self.engine].batched and design.transient.stop and wanted.any():
            wanted = wanted & (self.ends(free).status == Status.UNSETTLED)  # only these need waveforms
        for k in np.flatnonzero(wanted).tolist():
            periods[k] = self._period(free, self.chips[k])
        return periods

    def _period(self, design: Design, chip: int) -> float:
        try:
            waves = chosen(design, self.engine, CIRCUIT_ENGINES).follow(Run(design, self.seed, chip))
        except DivergedError, OutOfRangeError:
            return 0.0
        if (cycles := late_cycles(waves)).size:
            return float(cycles.mean())
        return np.nan if waves.unstable else 0.0


@dataclass(frozen=True, eq=False)
class Aims:
    """The ideal `design`'s `ends` from K starts. Where K is 1, that run stands for every chip.

    The outputs that have a bit are `decided`, shape (K, N). `periods` are those of the unsettled runs.
    """

    design: Design
    ends: Outcomes
    decided: Mask
    periods: Array

    @property
    def moving(self) -> Mask:
        """Which runs keep swinging or are stopped on their way, shape (K,)."""
        return (self.ends.status == Status.UNSETTLED) & ~np.isnan(self.periods)

    @property
    def exist(self) -> bool:
        """Whether any run does something that a chip could be held to."""
        return bool(self.decided.any() or self.moving.any())

    def wrong_bits(self, outputs: Array, settled: Mask | bool = True) -> Mask:
        """Compare outputs of shape (K, N), neuron by neuron.

        A chip that is on its way may run at another pace, but to the same sides. A swing may be at any phase.
        """
        mine, ideal = _sides(self.design, outputs), _sides(self.design, self.ends.outputs)
        crossed = (mine > 0) != (ideal > 0)
        if self.decided.all():
            return crossed
        full_scale = np.maximum(1, np.abs(self.ends.outputs) / swing_of(self.design.model))
        far = (np.abs(mine - ideal) > UNLATCHED * full_scale) & (crossed | np.reshape(settled, (-1, 1)))
        return np.where(self.decided, crossed, far) & (self.periods == 0)[:, None]

    def in_manner(self, design: Design, ends: Outcomes, starts: Starts) -> Mask:
        """Say which of a design's chips settle, swing or are on their way as the ideal is, shape (K,)."""
        ideal, alive = self.periods, self.moving & ~ends.failed
        periods = starts.periods(design, alive & ~ends.settled)
        paced = (periods < SAME_PACE * ideal) & (ideal < SAME_PACE * periods)
        return (self.ends.settled & ends.settled) | (alive & (paced | (periods + ideal == 0)))


def aims_of(ideal: Design, ends: Outcomes, starts: Starts) -> Aims:
    """Read the `ends` of the ideal design's runs from `starts`."""
    side = np.where(ends.settled[:, None], _sides(ideal, ends.outputs), 0.0)
    # An output that is still decaying to its threshold has only a stray sign, so its last rest counts.
    early = ideal.transient.stop and (np.abs(side[ends.settled]) <= _CLEAR).any()
    last = _sides(ideal, starts.ends(stopped_at(ideal, None)).outputs) if early else side
    decided = (np.abs(side) > _CLEAR) | (last * np.sign(side) > FINAL_BAND)
    return Aims(ideal, ends, decided, starts.periods(ideal, ends.status == Status.UNSETTLED))


def _sides(design: Design, outputs: Array) -> Array:
    """Return how far outputs are above their thresholds, over the swing."""
    return outputs / swing_of(design.model) - design.model.activation.midpoint
