"""What makes a chip good."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Answer
from hopfield_vlsi.core.settling import swing_of
from hopfield_vlsi.core.trajectory import Outcomes, Status
from hopfield_vlsi.studies.aims import Aims, Starts, aims_of
from hopfield_vlsi.studies.stimuli import stimulated
from hopfield_vlsi.studies.tally import WORST_KEPT, Tally

GRADES = ("good", "wrong", "unsettled", "failed")
GOOD, WRONG, UNSETTLED, FAILED = range(4)


def cases(design: Design) -> list[Design]:
    """Return the runs that a good chip must all get right."""
    if design.problem is None:
        return [design]
    return [
        design if case is design.problem else stimulated(design, case) for case in design.problem.stimuli()
    ]


class Marks(NamedTuple):
    """Each run's index in GRADES and its `distance` from the ideal design, and what the runs missed."""

    grades: Array
    distance: Array
    misses: list[int]


@dataclass(frozen=True, eq=False)
class Standard:
    """What chips are held to if they are meant to be `design`, which without its imperfections is `ideal`.

    `outputs` are the ideal design's from chip 0's start of each case, shape (cases, N). A problem's chips
    are held to its own test, with the `best` answer known for each case and the slack `within`. Other chips
    must do what the ideal design does on `engine` from their own start; `first` is that for chip 0.
    Unless the standard `exists`, no chip can be good.
    """

    design: Design
    ideal: Design
    seed: int
    engine: str
    outputs: Array
    first: Aims | None = None
    exists: bool = True
    best: tuple[Answer, ...] = ()
    within: float = 0.0

    def describe(self) -> str:
        if self.first is None:
            text = "it passes the problem's test"
            if len(self.best) > 1:
                text += f" in all {len(self.best)} cases"
            return text + (f", within {100 * self.within:g}%" if self.within else "")
        if self.ideal.starts_vary:
            return "it does what the ideal design does from the same random start"
        if self.first.moving[0]:
            return (
                f"it {'keeps swinging' if self.first.periods[0] else 'is on its way'}, like the ideal design"
            )
        return "it settles on the bits of the ideal design"

    def aims(self, chips: range, threads: int | None = None) -> Aims:
        """Run the ideal design from the chips' starts, unless chip 0's stands for them."""
        if self.first and (chips == range(1) or not self.ideal.starts_vary):
            return self.first
        starts = Starts(self.engine, chips, self.seed, threads)
        return aims_of(self.ideal, starts.ends(self.ideal), starts)

    def marks(
        self, case: int, design: Design, chips: range, ends: Outcomes, threads: int | None = None
    ) -> Marks:
        """Mark the `ends` of `chips` on one `case`, whose own `design` is given."""
        grades = np.select([ends.settled, ends.failed], [WRONG, FAILED], UNSETTLED)
        if problem := design.problem:
            if (settled := ends.settled).any():
                test = ends.outputs[settled], self.best[case], self.within
                starts = problem.drawn_starts(self.seed, chips)
                good = (
                    problem.accepts(*test) if starts is None else problem.accepts_from(starts[settled], *test)
                )
                grades[settled] = np.where(good, GOOD, WRONG)
            return Marks(
                grades, distance(design, ends.outputs, self.outputs[case]), [int(np.count_nonzero(grades))]
            )
        aims = self.aims(chips, threads)
        in_manner = aims.in_manner(design, ends, Starts(self.engine, chips, self.seed, threads))
        wrong = aims.wrong_bits(ends.outputs, ends.settled)
        grades[in_manner] = np.where(wrong[in_manner].any(axis=1) | (not self.exists), WRONG, GOOD)
        misses = wrong[grades == WRONG].sum(axis=0).tolist()
        return Marks(grades, distance(design, ends.outputs, aims.ends.outputs), misses)

    def tally(
        self, chips: range, runs: Iterable[tuple[Design, Outcomes]], threads: int | None = None
    ) -> Tally:
        """Count `chips` from their `runs` of each case in turn. A chip gets the grade of its worst case."""
        badness, worst_case, time = np.zeros(len(chips)), np.zeros(len(chips), int), np.zeros(len(chips))
        misses, strayed = [], np.zeros(len(chips), bool)
        for case, (design, ends) in enumerate(runs):
            marks = self.marks(case, design, chips, ends, threads)
            score = marks.grades + marks.distance
            worst_case[score > badness] = case
            badness, time = np.maximum(badness, score), np.fmax(time, ends.time)
            misses += marks.misses
            strayed |= ends.status == Status.OUT_OF_RANGE
        good, wrong, unsettled, failed = np.bincount(badness.astype(int), minlength=len(GRADES)).tolist()
        slowest = float(time[badness < WRONG].max(initial=0))
        worst = tuple((float(badness[k]), chips[k], int(worst_case[k])) for k in _largest(badness))
        return Tally(good, wrong, unsettled, failed, slowest, tuple(misses), worst, int(strayed.sum()))


def distance(design: Design, outputs: Array, reference: Array) -> Array:
    """The root-mean-square distance of each row of `outputs` from the `reference`, squeezed into [0, 1/2]."""
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = outputs - reference
        rms = np.sqrt(np.einsum("kn,kn->k", gaps, gaps) / gaps.shape[1]) / swing_of(design.model)
    return np.arctan(np.nan_to_num(rms, nan=np.inf)) / np.pi


def _largest(values: Array) -> Array:
    """Return the places of the WORST_KEPT largest values, the earlier of equals first."""
    kept = min(WORST_KEPT, len(values))
    contenders = np.flatnonzero(values >= np.partition(values, -kept)[-kept])
    return contenders[np.argsort(-values[contenders], kind="stable")[:kept]]
