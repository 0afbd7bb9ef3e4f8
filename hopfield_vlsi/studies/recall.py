"""What a memory recalls: from each of its cues, and on average against noise and load."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.arrays import Array, numbers, whole
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.shown import Shown
from hopfield_vlsi.problems.memory import Memory, Recall, corrupt
from hopfield_vlsi.studies.statistics import binomial_interval
from hopfield_vlsi.studies.stimuli import stimulated

MAX_CUE_PIXELS = 5_000_000


@dataclass(frozen=True, eq=False)
class Recalls(Shown):
    """One answer for each of a memory's cues."""

    design: Design
    memory: Memory
    engine: str
    seed: int
    answers: list[Recall]

    @property
    def right(self) -> list[bool]:
        """Whether each cue led to the stored pattern nearest to it."""
        return [self.memory.is_right(answer) for answer in self.answers]

    def summary(self) -> dict[str, Any]:
        cues = [a.summary() | {"right": right} for a, right in zip(self.answers, self.right, strict=True)]
        return {
            "engine": self.engine,
            "rule": self.memory.rule,
            "recall_rate": np.mean(self.right),
            "cues": cues,
        }


@dataclass(frozen=True, eq=False)
class RecallRates(Shown):
    """`recalled[i, j]` of `trials` cues came back with `stored[i]` patterns and `noise[j]` flipped."""

    design: Design
    engine: str
    seed: int
    neurons: int
    stored: Array
    noise: Array
    recalled: Array
    trials: int

    @property
    def rates(self) -> Array:
        return self.recalled / self.trials

    @property
    def intervals(self) -> Array:
        """The 95% interval of each rate, shape (loads, noises, 2)."""
        return np.array([[binomial_interval(count, self.trials) for count in row] for row in self.recalled])

    def summary(self) -> dict[str, Any]:
        fields = {key: value for key, value in vars(self).items() if key != "design"}
        return fields | {
            "load": self.stored / self.neurons,
            "rates": self.rates,
            "intervals": self.intervals,
        }


def recall(memory: Memory | Design, engine: str = "ode", seed: int = 0) -> Recalls:
    """Run a memory, or a design that holds one, from each of its cues."""
    design, problem = _memory(memory)
    runs = (stimulated(design, case) for case in problem.stimuli())
    answers: list[Any] = [solve(run, engine, 1, seed).answers[0] for run in runs]
    return Recalls(design, problem, engine, seed, answers)


def recall_rates(
    memory: Memory | Design,
    noise: Sequence[float] = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5),
    stored: Sequence[int] | None = None,
    trials: int = 20,
    engine: str = "fast",
    seed: int = 0,
) -> RecallRates:
    """Store the first few of a memory's patterns, flip pixels in them, and count the exact recalls.

    `stored` lists how many to store; by default a quarter, a half, three quarters and all of them.
    """
    design, problem = _memory(memory)
    count, neurons = problem.patterns.shape
    loads = (
        np.unique(np.ceil(np.arange(1, 5) * count / 4)).astype(int) if stored is None else np.array(stored)
    )
    if max(whole("stored", load, least=1) for load in loads) > count:
        raise InputError(
            f"stored reaches {loads.max()}, but the memory has {count} patterns; give more of them"
        )
    if whole("trials", trials, least=1) * neurons > MAX_CUE_PIXELS:
        raise InputError(f"trials is {trials:,}; give at most {MAX_CUE_PIXELS // neurons:,} for this memory")
    shares, rng = numbers("noise", noise).ravel(), np.random.default_rng(whole("seed", seed))
    recalled = np.zeros((len(loads), len(shares)), dtype=int)
    for i, load in enumerate(loads):
        loaded = problem.holding(load)
        sources = loaded.patterns[np.arange(trials) % load]
        for j, share in enumerate(shares):
            cued = replace(design, subject=loaded.with_cue(corrupt(sources, share, rng)))
            answers = recall(cued, engine, seed).answers
            recalled[i, j] = sum(
                a.valid and np.array_equal(a.state.ravel(), s > 0)
                for a, s in zip(answers, sources, strict=True)
            )
    return RecallRates(design, engine, seed, neurons, loads, shares, recalled, trials)


def _memory(given: Memory | Design) -> tuple[Design, Memory]:
    design = Design.of(given)
    if not isinstance(design.problem, Memory):
        raise InputError('give a Memory, or a design whose [problem] has kind = "memory"')
    return design, design.problem
