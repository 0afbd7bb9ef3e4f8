"""What a memory recalls: from each of its cues, and on average against noise and load."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array, numbers, whole
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.statistics import binomial_interval
from hopfield_vlsi.engines.sections import on_engine
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Page, Picture, Section, Table
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.problems.memory import Memory, Recall, corrupt
from hopfield_vlsi.studies.stimuli import stimulated
lazy from hopfield_vlsi.problems.figures import recall_figure
lazy from hopfield_vlsi.studies.figures import recall_rates_figure

MAX_CUE_PIXELS = 5_000_000
_DRAWN_WIDTH, _DRAWN_CUES = 64, 10


@dataclass(frozen=True, eq=False)
class Recalls(Result):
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

    def page(self) -> Page:
        memory, right = self.memory, self.right
        results = [
            answer.reason or f"pattern {answer.pattern}" + ", not the nearest to the cue" * (not is_right)
            for answer, is_right in zip(self.answers, right, strict=True)
        ]
        table = art = Table(["cue", "result"], list(enumerate(results)))
        if memory.shape[-1] <= _DRAWN_WIDTH and len(results) <= _DRAWN_CUES:
            rows = [
                (k, _art(memory.cues[k].reshape(memory.shape)), _art(2 * answer.state - 1), results[k])
                for k, answer in enumerate(self.answers)
            ]
            art = Table(["cue", "start", "end", "result"], rows)
        picture = Picture(
            "The first patterns, the first cues, and where each of those led.",
            lambda: recall_figure(memory.patterns, memory.cues, memory.shape, self.answers, right),
            text_art=art,
        )
        advice = "If the patterns resemble each other, or are many, use the projection rule."
        sections = [Section(picture=picture, notes=[advice] * (memory.rule == "hebb" and not all(right)))]
        said = f"{sum(right)} of {len(right)} cues recalled on {self.engine}, by the {memory.rule} rule"
        verdict = "pass" if all(right) else "fail"
        page = Page(
            "Recall", self.design.name, said, sections, [Section(tables=[table])], verdict, title=said
        )
        return on_engine(page, self.design, self.engine, self.seed)


@dataclass(frozen=True, eq=False)
class RecallRates(Result):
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

    def page(self) -> Page:
        loads = [(count, f"{count / self.neurons:.3f}") for count in self.stored]
        header = ["stored", "load", *(f"{share:.0%} noise" for share in self.noise)]
        rows = [
            [*load, *(f"{rate:.2f}" for rate in row)] for load, row in zip(loads, self.rates, strict=True)
        ]
        picture = Picture(
            "The bands are 95% intervals.",
            lambda: recall_rates_figure(self.neurons, self.stored, self.noise, self.rates, self.intervals),
        )
        table = Table(header, rows, f"share of {self.trials} cues recalled exactly")
        first, last = (f"{self.rates[-1, k]:.0%} at {self.noise[k]:.0%} noise" for k in (0, -1))
        page = Page(
            "Recall against noise and load",
            self.design.name,
            f"{self.stored[-1]} patterns in {self.neurons:,} neurons: recall is {first}, and {last}",
            [Section(picture=picture, tables=[table])],
            run={"trials": f"{self.trials:,} at each point"},
        )
        return on_engine(page, self.design, self.engine, self.seed)


def recall(memory: Memory | Design, engine: str = "ode", seed: int = 0) -> Recalls:
    """Run a memory, or a design that holds one, from each of its cues.

    Returns
    -------
    Recalls
        The `answers`, and whether each is `right`.

    Examples
    --------
    >>> print(*hv.recall(hv.Memory([[1, 1, 0, 0], [1, 0, 1, 0]])).right)
    True True
    """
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

    Returns
    -------
    RecallRates
        `rates` is the share recalled, with a row for each of `stored` and a column for each `noise`.

    Examples
    --------
    >>> memory = hv.Memory(np.random.default_rng(0).integers(0, 2, (2, 32)))
    >>> hv.recall_rates(memory, noise=[0.0, 0.1], stored=[2], trials=2, engine="ode").rates
    array([[1., 1.]])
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


def _art(pixels: Array) -> str:
    return "".join("".join(".?#"[int(pixel) + 1] for pixel in row) + "\n" for row in np.atleast_2d(pixels))
