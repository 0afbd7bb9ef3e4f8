"""Running a study's chips, and keeping what comes back."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import numbers, whole
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.statistics import binomial_interval
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES, chosen, handover, named
from hopfield_vlsi.errors import InputError, OutOfRangeError
from hopfield_vlsi.studies.checkpoint import Checkpoint, resuming
from hopfield_vlsi.studies.chips import run_chips
from hopfield_vlsi.studies.chunking import Pace, completed
from hopfield_vlsi.studies.fingerprint import fingerprint
from hopfield_vlsi.studies.salvage import Salvage
from hopfield_vlsi.studies.standard import Standard, cases
from hopfield_vlsi.studies.tally import Tally

Progress = Callable[[int, int], None]

MAX_CHIPS = 10**10
RARE = 0.05
"""The share of a lot that may leave the range of a measured neuron's model, and count as failed."""


def no_progress(done: int, total: int) -> None:
    """Report no progress."""


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    """How `estimate_yield`, `sweep` and `budget` are run.

    Parameters
    ----------
    engine : "fast", "ode" or "ngspice"
    within : float
        The slack in a problem's test, as a share: 0.05 takes a tour up to 5% longer than the best.
    confidence : float
        Of every interval.
    executor : concurrent.futures.Executor, optional
        By default the work is done here, on every core. The result does not depend on it.
    checkpoint : path, optional
        A file to save finished work to and resume from, or a folder for such files.
    checkpoint_optional : bool
        Go on, with a warning, if the checkpoint cannot be read or written.
    progress : function of (done, total), optional

    Examples
    --------
    >>> options = hv.StudyOptions(seed=1, engine="ode", confidence=0.99)
    >>> hv.estimate_yield(hv.load("circuits/yield.toml"), 4, replay=0, options=options).estimate.tally.chips
    4
    """

    seed: int = 0
    engine: str = "fast"
    within: float = 0.0
    confidence: float = 0.95
    executor: Executor | None = None
    checkpoint: str | Path | None = None
    checkpoint_optional: bool = False
    progress: Progress = no_progress

    def __post_init__(self) -> None:
        whole("seed", self.seed)
        numbers("within", self.within, "non-negative")
        binomial_interval(0, 0, self.confidence)
        named(self.engine, CIRCUIT_ENGINES)


DEFAULT_OPTIONS: StudyOptions = StudyOptions()


@dataclass(frozen=True, eq=False)
class Lot:
    """Chips of one design, and the standard that they are held to."""

    design: Design
    standard: Standard
    chips: range


class Runner:
    """Runs a study's simulations, leaving out those that its checkpoint already holds."""

    def __init__(
        self, options: StudyOptions, checkpoint: Checkpoint, salvage: Salvage, handovers: list[str]
    ) -> None:
        self.options, self._checkpoint, self._salvage = options, checkpoint, salvage
        self._threads, self._handovers = 1 if options.executor else None, handovers
        self._strays = list[Tally]()

    @property
    def notes(self) -> list[str]:
        """What the user should know of the work that was resumed, given to another engine, or lost."""
        return [*dict.fromkeys(self._handovers), *_range_notes(self._strays), *self._salvage.notes]

    def ends(
        self, runs: Iterable[tuple[Design, int]], engine: str | None = None, progress: Progress = no_progress
    ) -> list[Outcomes]:
        """Run each (design, chip) once."""
        engine, keys, tasks = engine or self.options.engine, [], {}
        for design, chip in runs:
            keys.append(key := self._key(engine, design.on_chip(self.options.seed, chip), chip))
            if key in self._checkpoint.results:
                continue
            if end := self._salvage.end(design, engine, chip):
                self._checkpoint.keep(key, end)
            else:
                tasks[key] = partial(_end, design, engine, chip, self.options.seed)
        with closing(completed(tasks.items(), self.options.executor, engine)) as results:
            for done, (key, end) in enumerate(results, 1):
                self._checkpoint.keep(key, end)
                progress(done, len(tasks))
        saved = map(self._checkpoint.results.__getitem__, keys)
        return [Outcomes(np.array([v]), np.array([status], np.int8), np.array([t])) for v, status, t in saved]

    def tallies(self, lots: Sequence[Lot], progress: Progress = no_progress) -> list[Tally]:
        """Count each lot. Where all its chips are alike, one run stands for them."""
        self._handovers += [note for lot in lots for note in handover(lot.design, self.options.engine)]
        varied = [lot for lot in lots if lot.design.varies]
        self.ends((case, 0) for lot in lots if not lot.design.varies for case in cases(lot.design))
        counted = dict(zip(varied, self.sampled(varied, self.options.engine, progress), strict=True))
        return [
            counted.get(lot) or self.first_chip(lot.design, lot.standard) * len(lot.chips) for lot in lots
        ]

    def first_chip(self, design: Design, standard: Standard) -> Tally:
        runs = cases(design)
        return standard.tally(range(1), zip(runs, self.ends((run, 0) for run in runs), strict=True))

    def sampled(self, lots: Sequence[Lot], engine: str, progress: Progress = no_progress) -> list[Tally]:
        """Count each lot by running every one of its chips."""
        keys = [self._key(engine, lot.design, lot.standard.ideal, lot.chips.start) for lot in lots]
        saved = [self._saved(key, lot, engine) for key, lot in zip(keys, lots, strict=True)]
        tallies = [
            old if old.chips <= len(lot.chips) else Tally() for old, lot in zip(saved, lots, strict=True)
        ]
        done, total = sum(tally.chips for tally in tallies), sum(len(lot.chips) for lot in lots)
        pace = Pace(engine)
        count = partial(_count, engine=engine, seed=self.options.seed, threads=self._threads)
        tasks = (
            (k, partial(count, replace(lot, chips=chunk)))
            for k, lot in enumerate(lots)
            for chunk in pace.chunks(lot.chips[tallies[k].chips :], lot.design.model.size)
        )
        # Chunks are added in order, so a tally always covers the first chips of its lot.
        with closing(completed(tasks, self.options.executor, engine)) as results:
            for k, (tally, seconds) in results:
                pace.update(tally.chips, seconds)
                tallies[k] += tally
                _check_range(tallies[k], lots[k])
                if tallies[k].chips > saved[k].chips:
                    self._checkpoint.keep(keys[k], asdict(tallies[k]))
                done += tally.chips
                progress(done, total)
        for tally, lot in zip(tallies, lots, strict=True):
            _check_range(tally, lot)
            if tally.out_of_range:
                self._strays.append(tally)
        return tallies

    def _saved(self, key: str, lot: Lot, engine: str) -> Tally:
        if key in self._checkpoint.results:
            return Tally.restored(self._checkpoint.results[key])
        if engine == self.options.engine and (
            old := self._salvage.tally(lot.design, lot.standard, lot.chips.start)
        ):
            self._checkpoint.keep(key, asdict(old))
            return old
        return Tally()

    def _key(self, engine: str, *what: object) -> str:
        return fingerprint(engine, CIRCUIT_ENGINES[engine].version(), *what)


@contextmanager
def running(
    design: Design, options: StudyOptions, request: object, studied: Collection[str] = ()
) -> Iterator[Runner]:
    """Start a study of `design`, or resume it.

    `request` is whatever else tells it from other studies, and `studied` the hardware keys that it changes.
    """
    if options.within and design.problem is None:
        raise InputError("within loosens a problem's test, and this design has no [problem]; leave it out")
    notes = handover(design, options.engine)
    options = replace(options, engine=chosen(design, options.engine, CIRCUIT_ENGINES).name)
    settings = {"seed": int(options.seed), "engine": options.engine, "within": float(options.within)}
    with resuming(options.checkpoint, design, settings, request, options.checkpoint_optional) as checkpoint:
        salvage = Salvage(checkpoint.inherited, options.seed, options.engine, studied)
        yield Runner(options, checkpoint, salvage, notes)


def chip_count(chips: int) -> int:
    if whole("chips", chips, least=1) > MAX_CHIPS:
        raise InputError(f"chips is {chips:,}; give at most {MAX_CHIPS:,}")
    return int(chips)


def _check_range(tally: Tally, lot: Lot) -> None:
    if tally.out_of_range > ceil(RARE * (len(lot.chips) - 1)):
        raise OutOfRangeError(
            f"over {RARE:.0%} of the chips take a neuron beyond the range that it was measured in, so the "
            f"yield is unknown; lower the mismatch, the bias or the noise (see chip {tally.worst[0][1]})"
        )


def _range_notes(tallies: Sequence[Tally]) -> list[str]:
    if not tallies:
        return []
    most = max(tallies, key=lambda tally: tally.out_of_range / tally.chips)
    count = f"{'up to ' * (len(tallies) > 1)}{most.out_of_range:,} of {most.chips:,} chips"
    return [f"{count} took a neuron beyond the range that it was measured in, and count as failed"]


def _end(design: Design, engine: str, chip: int, seed: int) -> list[Any]:
    end = run_chips(design, engine, range(chip, chip + 1), seed, threads=1)
    return [end.outputs[0].tolist(), int(end.status[0]), float(end.time[0])]


def _count(lot: Lot, engine: str, seed: int, threads: int | None) -> tuple[Tally, float]:
    started = time.perf_counter()
    runs = ((case, run_chips(case, engine, lot.chips, seed, threads)) for case in cases(lot.design))
    return lot.standard.tally(lot.chips, runs, threads), time.perf_counter() - started
