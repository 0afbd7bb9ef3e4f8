"""Dealing a study's chips out to workers in chunks, and keeping what comes back."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_vlsi.engines.names import CIRCUIT_ENGINES
from hopfield_vlsi.errors import InputError, SimulatorError, unknown
from hopfield_vlsi.model.arrays import numbers, whole
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.trajectory import Outcomes
from hopfield_vlsi.spice import process
from hopfield_vlsi.studies.checkpoint import Checkpoint, resuming
from hopfield_vlsi.studies.chips import run_chips, varies
from hopfield_vlsi.studies.fingerprint import fingerprint
from hopfield_vlsi.studies.standard import Standard, cases
from hopfield_vlsi.studies.statistics import binomial_interval
from hopfield_vlsi.studies.tally import Tally

Progress = Callable[[int, int], None]
Task = tuple[Any, Callable[[], Any]]

MAX_CHIPS = 10**10
FIRST_CHUNK = 32
CHUNK_SECONDS = 0.3
CHUNK_OUTPUTS = 1_000_000
MOST_IN_FLIGHT = 512


def no_progress(done: int, total: int) -> None:
    """Report no progress."""


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    """How a study is run.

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
    progress : function of (done, total), optional
    """

    seed: int = 0
    engine: str = "fast"
    within: float = 0.0
    confidence: float = 0.95
    executor: Executor | None = None
    checkpoint: str | Path | None = None
    progress: Progress = no_progress

    def __post_init__(self) -> None:
        whole("seed", self.seed)
        numbers("within", self.within, "non-negative")
        binomial_interval(0, 0, self.confidence)
        if self.engine not in CIRCUIT_ENGINES:
            raise unknown("engine", self.engine, CIRCUIT_ENGINES)


DEFAULT_OPTIONS: StudyOptions = StudyOptions()


@dataclass(frozen=True, eq=False)
class Lot:
    """Chips of one design, and the standard that they are held to."""

    design: Design
    standard: Standard
    chips: range


class Runner:
    """Runs a study's simulations, leaving out those that its checkpoint already holds."""

    def __init__(self, options: StudyOptions, checkpoint: Checkpoint) -> None:
        self.options, self._checkpoint = options, checkpoint
        self._threads = 1 if options.executor else None

    def ends(
        self, runs: Iterable[tuple[Design, int]], engine: str | None = None, progress: Progress = no_progress
    ) -> list[Outcomes]:
        """Run each (design, chip) once."""
        engine, keys, tasks = engine or self.options.engine, [], {}
        for design, chip in runs:
            keys.append(key := self._key(engine, design, chip))
            if key not in self._checkpoint.results:
                tasks[key] = partial(_end, design, engine, chip, self.options.seed)
        with closing(self._completed(tasks.items(), engine)) as results:
            for done, (key, end) in enumerate(results, 1):
                self._checkpoint.keep(key, end)
                progress(done, len(tasks))
        saved = map(self._checkpoint.results.__getitem__, keys)
        return [Outcomes(np.array([v]), np.array([status], np.int8), np.array([t])) for v, status, t in saved]

    def tallies(self, lots: Sequence[Lot], progress: Progress = no_progress) -> list[Tally]:
        """Count each lot. Where all its chips are alike, one run stands for them."""
        varied = [lot for lot in lots if varies(lot.design)]
        self.ends((case, 0) for lot in lots if not varies(lot.design) for case in cases(lot.design))
        counted = dict(zip(varied, self._sampled(varied, progress), strict=True))
        return [
            counted.get(lot) or self.first_chip(lot.design, lot.standard) * len(lot.chips) for lot in lots
        ]

    def first_chip(self, design: Design, standard: Standard) -> Tally:
        runs = cases(design)
        return standard.tally(range(1), zip(runs, self.ends((run, 0) for run in runs), strict=True))

    def _sampled(self, lots: Sequence[Lot], progress: Progress) -> list[Tally]:
        engine, kept = self.options.engine, self._checkpoint.results
        keys = [self._key(engine, lot.design, lot.standard, lot.chips.start) for lot in lots]
        saved = [Tally.restored(kept[key]) if key in kept else Tally() for key in keys]
        tallies = [
            old if old.chips <= len(lot.chips) else Tally() for old, lot in zip(saved, lots, strict=True)
        ]
        done, total = sum(tally.chips for tally in tallies), sum(len(lot.chips) for lot in lots)
        pace = _Pace(engine)
        tasks = (
            (
                k,
                partial(
                    _count, Lot(lot.design, lot.standard, chunk), engine, self.options.seed, self._threads
                ),
            )
            for k, lot in enumerate(lots)
            for chunk in pace.chunks(lot.chips[tallies[k].chips :], lot.design.model.size)
        )
        # Chunks are added in order, so a tally always covers the first chips of its lot.
        with closing(self._completed(tasks, engine)) as results:
            for k, (tally, seconds) in results:
                pace.update(tally.chips, seconds)
                tallies[k] += tally
                if tallies[k].chips > saved[k].chips:
                    self._checkpoint.keep(keys[k], asdict(tallies[k]))
                done += tally.chips
                progress(done, total)
        return tallies

    def _key(self, engine: str, *what: object) -> str:
        return fingerprint(engine, process.version() if engine == "ngspice" else None, *what)

    def _completed(self, tasks: Iterable[Task], engine: str) -> Any:
        """Yield each task's label with its result, in order."""
        with ExitStack() as stack:
            executor = self.options.executor
            if executor is None and engine == "ngspice":
                executor = stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
            if executor is None:
                yield from ((label, work()) for label, work in tasks)
            else:
                yield from _in_order(executor, tasks)


@contextmanager
def running(design: Design, options: StudyOptions, request: object) -> Iterator[Runner]:
    """Start a study of `design`, or resume it. `request` is whatever else tells it from other studies."""
    if options.within and design.problem is None:
        raise InputError("within loosens a problem's test, and this design has no [problem]; leave it out")
    settings = {"seed": int(options.seed), "engine": options.engine, "within": float(options.within)}
    with resuming(options.checkpoint, design, settings, request) as checkpoint:
        yield Runner(options, checkpoint)


def chip_count(chips: int) -> int:
    if whole("chips", chips, least=1) > MAX_CHIPS:
        raise InputError(f"chips is {chips:,}; give at most {MAX_CHIPS:,}")
    return int(chips)


class _Pace:
    """Sizes chunks so that each is brief, yet long beside the fixed cost of starting one."""

    def __init__(self, engine: str) -> None:
        self.least = self.size = FIRST_CHUNK if engine == "fast" else 1
        self.quickest = np.inf

    def chunks(self, chips: range, neurons: int) -> Iterator[range]:
        while chips:
            self.size = min(self.size, max(self.least, CHUNK_OUTPUTS // neurons))
            chunk, chips = chips[: self.size], chips[self.size :]
            yield chunk

    def update(self, chips: int, seconds: float) -> None:
        if self.least > 1 and chips >= self.size:
            self.quickest = min(self.quickest, seconds)
            growth = max(CHUNK_SECONDS, 4 * self.quickest) / max(seconds, 1e-6)
            self.size = max(self.least, int(chips * min(growth, 16)))


def _in_order(executor: Executor, tasks: Iterable[Task]) -> Iterator[tuple[Any, Any]]:
    """An executor does not say how many workers it has, so the tasks in flight double with each round."""
    flying: deque[tuple[Any, Future[Any]]] = deque()
    window = 8
    try:
        for label, work in tasks:
            flying.append((label, executor.submit(work)))
            if len(flying) >= window:
                yield flying[0][0], flying[0][1].result()
                flying.popleft()
                window = min(window + 1, MOST_IN_FLIGHT)
        for label, future in flying:
            yield label, future.result()
    except (BrokenExecutor, CancelledError) as error:
        raise SimulatorError(f"the workers were lost ({error!r}); start them again and resume") from None
    finally:
        for _, future in flying:
            future.cancel()


def _end(design: Design, engine: str, chip: int, seed: int) -> list[Any]:
    end = run_chips(design, engine, range(chip, chip + 1), seed, threads=1)
    return [end.outputs[0].tolist(), int(end.status[0]), float(end.time[0])]


def _count(lot: Lot, engine: str, seed: int, threads: int | None) -> tuple[Tally, float]:
    started = time.perf_counter()
    runs = ((case, run_chips(case, engine, lot.chips, seed, threads)) for case in cases(lot.design))
    return lot.standard.tally(lot.chips, runs), time.perf_counter() - started
