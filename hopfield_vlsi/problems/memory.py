"""Associative memory: patterns stored in the weights, recalled from a cue on the capacitors."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.figure import Figure

from hopfield_vlsi.core.arrays import Array, Mask, assign, dimensions, entry, numbers, whole
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.problem import NOT_SETTLED, Answer, Trials
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.problems.posed import Posed, posed
lazy from hopfield_vlsi.problems.figures import recall_figure

MAX_PIXELS = 4096
KEPT_DIAGONAL = 0.1
"""The projector's whole diagonal would hold any cue in place; none would lose a pixel that alone tells two
patterns apart."""
_CUE_STREAM = 6


def bipolar(patterns: ArrayLike, name: str = "patterns") -> Array:
    """Return values given as 0/1 or as -1/+1, of any number type, as floats of -1/+1 in the same shape."""
    values = numbers(name, patterns)
    off = -1 if (values == -1).any() else 0
    for index in np.argwhere((values != off) & (values != 1))[:1]:
        place = entry(name, index)
        raise InputError(f"{place} is {values[tuple(index)]:g}; write every value as 0/1, or as -1/+1")
    return np.where(values > 0, 1.0, -1.0)


def hebb(patterns: ArrayLike) -> Array:
    """Return the sum of the outer products of patterns (P, N) with a zero diagonal, shape (N, N)."""
    rows = _rows(bipolar(patterns))
    return rows.T @ rows - len(rows) * np.eye(rows.shape[1])


def projection(patterns: ArrayLike) -> Array:
    """Return the projector onto the span of patterns (P, N), with a tenth of its diagonal, shape (N, N).

    Every pattern is a fixed point, however much the patterns resemble each other.
    """
    rows = _rows(bipolar(patterns))
    projector = np.linalg.pinv(rows, rtol=1e-10) @ rows
    weights = (projector + projector.T) / 2 - (1 - KEPT_DIAGONAL) * np.diag(np.diag(projector))
    # Rounding noise would otherwise be built, as resistors of 1e20 ohms.
    return np.where(np.abs(weights) > 1e-12, weights, 0.0)


RULES: dict[str, Callable[[ArrayLike], Array]] = {"hebb": hebb, "projection": projection}


def corrupt(patterns: Array, noise: float, rng: np.random.Generator) -> Array:
    """Return -1/+1 patterns of shape (K, N) with the share `noise` of each one's pixels flipped."""
    if not 0 <= noise <= 1:
        raise InputError(f"noise is {noise:g}; give the share of pixels to flip, from 0 to 1")
    order = rng.random(patterns.shape).argsort(axis=1)
    return np.where(order < round(noise * patterns.shape[1]), -patterns, patterns)


@dataclass(frozen=True, eq=False, kw_only=True)
class Recall(Answer):
    """The final `state` as 0/1, the index of the stored `pattern` that it equals, and its `errors`: the
    pixels that differ from the stored pattern nearest to the cue."""

    state: Array
    pattern: int | None
    errors: int


@posed
class Memory(Posed):
    """Stores patterns, and recalls the one nearest to a cue.

    Parameters
    ----------
    patterns : (P, N) or (P, height, width) array
        0/1 or -1/+1.
    cue : array, optional
        One cue of N pixels, or several: a run starts from the first, and a good chip recalls them all.
        NaN marks an unknown pixel, as does 0 among -1/+1. By default each pattern is a cue.
    rule : "hebb" or "projection"
    noise : float, optional
        The share of each cue's pixels to flip, drawn from `seed`: 0.1 of the default cues, none of yours.
        Those are the cues of chip 0. Every other chip draws its own flips.
    gain : float
        Loop gain; the weights are scaled so that a stored pattern drives its neurons with about 1.
    tau : float
        The neurons' time constant, seconds.

    Examples
    --------
    >>> memory = hv.Memory([[1, 1, 1, 0, 0, 0], [1, 0, 1, 0, 1, 0]], cue=[1, 1, 1, 0, 0, np.nan])
    >>> hv.solve(memory, "ode").best.state
    array([1, 1, 1, 0, 0, 0])
    """

    patterns: Any
    cue: Any = None
    rule: str = "hebb"
    noise: Any = None
    seed: int = 0
    gain: float = 10.0
    tau: float = 1e-6
    shape: tuple[int, ...] = field(init=False, repr=False)
    cues: Array = field(init=False, repr=False)
    clean_cues: Array = field(init=False, repr=False)
    _network: Network = field(init=False, repr=False)
    _first_cue = 0  # the number of this one's first cue among those of the memory that it came from

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise unknown("rule", self.rule, RULES)
        stored = np.atleast_2d(bipolar(self.patterns))
        assign(self, patterns=stored, shape=stored.shape[1:], seed=whole("seed", self.seed))
        self._resolve(patterns=_rows(stored))
        if self.noise is None:
            self._resolve(noise=0.1 * (self.cue is None))
        clean = self.patterns if self.cue is None else self._read_cues(self.cue)
        cues = corrupt(clean, self.noise, np.random.default_rng(self.seed))
        assign(self, cue=None if self.cue is None else self._as_given(clean), cues=cues, clean_cues=clean)
        self._resolve(cue=cues[0])
        weights = RULES[self.rule](self.patterns)
        drive = np.mean(self.patterns @ weights * self.patterns)
        assign(self, _network=Network(weights / (drive if drive > 0 else 1.0), gain=self.gain, tau=self.tau))

    @property
    def network(self) -> Network:
        return self._network

    @property
    def transient(self) -> Transient:
        return Transient(initial=self.cue)

    def with_cue(self, cue: ArrayLike) -> Memory:
        """Return the same network with other cues."""
        cues = self._read_cues(cue)
        return self._started_from(cues, clean_cues=cues, noise=0.0)

    def holding(self, count: int) -> Memory:
        """Return a memory built alike that stores only the first `count` patterns."""
        patterns = self.patterns[:count].reshape(-1, *self.shape)
        return replace(self, patterns=patterns, cue=None, noise=None, seed=0)

    def stimuli(self) -> list[Memory]:
        return [
            self._started_from(cue[None], clean_cues=clean[None], _first_cue=self._first_cue + k)
            for k, (cue, clean) in enumerate(zip(self.cues, self.clean_cues, strict=True))
        ]

    def drawn_starts(self, seed: int, chips: range) -> Array | None:
        size = self.cue.size
        if not 0 < round(self.noise * size) < size:
            return None
        stream = np.random.PCG64([seed, _CUE_STREAM, self.seed, self._first_cue]).advance(chips.start * size)
        clean = np.broadcast_to(self.clean_cues[0], (len(chips), size))
        cues = corrupt(clean, self.noise, np.random.Generator(stream))
        if 0 in chips:
            cues[0] = self.cue
        return cues

    def on_chip(self, seed: int, chip: int) -> Memory:
        drawn = (case.drawn_starts(seed, range(chip, chip + 1)) for case in self.stimuli()) if chip else ()
        cues = [cue for cue in drawn if cue is not None]
        return self._started_from(np.concatenate(cues)) if cues else self

    def decode(self, outputs: Array, settled: bool = True) -> Recall:
        state = np.where(outputs > 0, 1.0, -1.0)
        matches = np.flatnonzero((self.patterns == state).all(axis=1))
        errors = int(self._errors(self.cue, outputs))
        reason = None
        if not settled:
            reason = NOT_SETTLED
        elif not matches.size:
            reason = f"a spurious state, {errors} of {state.size} pixels from the pattern nearest to the cue"
        return Recall(
            valid=reason is None,
            cost=None if reason else errors,
            reason=reason,
            state=(state > 0).astype(int).reshape(self.shape),
            pattern=None if reason else int(matches[0]),
            errors=errors,
        )

    def figure(self, trials: Trials) -> Figure:
        return recall_figure(
            self.patterns, self.cues, self.shape, [trials.answer], [self.is_right(trials.answer)]
        )

    def is_right(self, answer: Answer) -> bool:
        return answer.valid and answer.cost == 0

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        """Accept the stored pattern nearest to the cue, with at most a share `within` of its pixels wrong."""
        return self.accepts_from(self.cue, outputs, reference, within)

    def accepts_from(self, starts: Array, outputs: Array, reference: Answer, within: float) -> Mask:
        return self._errors(starts, outputs) <= within * self.cue.size

    def _errors(self, cues: Array, outputs: Array) -> Array:
        """Count the pixels by which outputs of shape (..., N) miss the pattern nearest to their cues."""
        overlaps, size = cues @ self.patterns.T, self.cue.size
        nearest = overlaps == overlaps.max(axis=-1, keepdims=True)
        agreement = np.where(outputs > 0, 1.0, -1.0) @ self.patterns.T
        return (size - np.where(nearest, agreement, -size).max(axis=-1)) / 2

    def _started_from(self, cues: Array, **others: object) -> Memory:
        """Return a case that shares the network, which `replace` would build anew for every cue."""
        case, stated = copy(self), self._stated | {"cue": self._as_given(cues), "noise": 0.0}
        assign(case, cue=cues[0], cues=cues, _stated=stated, **others)
        return case

    def _as_given(self, cues: Array) -> Array:
        return np.where(cues == 0, np.nan, cues).reshape(-1, *self.shape)

    def _read_cues(self, cue: ArrayLike) -> Array:
        size = self.patterns.shape[1]
        given = np.asarray(cue, dtype=object)
        hidden = given != given
        values = numbers("cue", np.where(hidden, 0, given).tolist())
        if not values.size or (
            values.shape[-1:] != (size,) and values.shape[-len(self.shape) :] != self.shape
        ):
            found, wanted = dimensions(values.shape), dimensions(self.shape)
            raise InputError(f"the cue is {found or 'one number'} and a pattern {wanted}; make them equal")
        if (values < 0).any():
            hidden = values == 0
        return np.where(hidden, 0.0, bipolar(np.where(hidden, 1, values), "cue")).reshape(-1, size)


def _rows(patterns: Array) -> Array:
    patterns = np.atleast_2d(patterns)
    if not patterns.size:
        raise InputError("there are no patterns; give one row of pixels per pattern")
    if patterns[0].size > MAX_PIXELS:
        raise InputError(
            f"a pattern has {patterns[0].size:,} pixels and the limit is {MAX_PIXELS:,}; shrink it"
        )
    return patterns.reshape(len(patterns), -1)
