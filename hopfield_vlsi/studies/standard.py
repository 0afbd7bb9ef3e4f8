"""What makes a chip good."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.model.arrays import Array, Mask
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.problem import Answer
from hopfield_vlsi.model.settling import bits, swing_of
from hopfield_vlsi.model.trajectory import Outcomes, Status
from hopfield_vlsi.studies.stimuli import stimulated
from hopfield_vlsi.studies.tally import WORST_KEPT, Tally

GRADES = ("good", "wrong", "unsettled", "failed")
GOOD, WRONG, UNSETTLED, FAILED = range(4)
UNLATCHED = 0.25
"""An output that is meant to rest on its threshold may stray by this share of the swing."""


def cases(design: Design) -> list[Design]:
    """Return the runs that a good chip must all get right."""
    if design.problem is None:
        return [design]
    return [
        design if case is design.problem else stimulated(design, case) for case in design.problem.stimuli()
    ]


@dataclass(frozen=True, eq=False)
class Standard:
    """The reference `outputs` of each case, shape (cases, N), and how chips are held to them.

    A problem's chips are held to its own test, with the `best` answer known for each case and the slack
    `within`. Other chips must match the reference's bits, which only the `decided` neurons have.
    `source` names the reference.
    """

    outputs: Array
    decided: Mask
    source: str
    best: tuple[Answer, ...] = ()
    within: float = 0.0

    @property
    def exists(self) -> bool:
        """Whether any chip could be good."""
        return bool(self.decided.any())

    def describe(self) -> str:
        if not self.best:
            return f"it settles on the bits of {self.source}"
        text = "it passes the problem's test"
        if len(self.best) > 1:
            text += f" in all {len(self.best)} cases"
        return text + (f", within {100 * self.within:g}%" if self.within else "")

    def wrong_bits(self, design: Design, outputs: Array) -> Mask:
        """Compare outputs of shape (K, N) with the reference, neuron by neuron."""
        model, reference, loose = design.model, self.outputs[0], ~self.decided
        wrong = bits(model, outputs) != bits(model, reference)
        wrong[:, loose] = np.abs(outputs[:, loose] - reference[loose]) > UNLATCHED * swing_of(model)
        return wrong

    def grade(self, case: int, design: Design, ends: Outcomes) -> Array:
        """Return each run's index in GRADES, shape (K,). `design` is that of the `case`."""
        grades = np.where(ends.status == Status.FAILED, FAILED, UNSETTLED)
        if not (settled := ends.settled).any():
            return grades
        outputs = ends.outputs if settled.all() else ends.outputs[settled]
        if design.problem:
            good = design.problem.accepts(outputs, self.best[case], self.within)
        else:
            good = (self.wrong_bits(design, outputs).sum(axis=1) == 0) & self.exists
        grades[settled] = np.where(good, GOOD, WRONG)
        return grades

    def tally(self, chips: range, runs: Iterable[tuple[Design, Outcomes]]) -> Tally:
        """Count `chips` from their `runs` of each case in turn. A chip gets the grade of its worst case."""
        badness, worst_case, time = np.zeros(len(chips)), np.zeros(len(chips), int), np.zeros(len(chips))
        misses = []
        for case, (design, ends) in enumerate(runs):
            grades = self.grade(case, design, ends)
            score = grades + self._distance(case, design, ends.outputs)
            worst_case[score > badness] = case
            badness, time = np.maximum(badness, score), np.fmax(time, ends.time)
            if design.problem:
                misses.append(int(np.count_nonzero(grades)))
            else:
                misses = self.wrong_bits(design, ends.outputs[grades == WRONG]).sum(axis=0).tolist()
        good, wrong, unsettled, failed = np.bincount(badness.astype(int), minlength=len(GRADES)).tolist()
        slowest = float(time[badness < WRONG].max(initial=0))
        worst = tuple((float(badness[k]), chips[k], int(worst_case[k])) for k in _largest(badness))
        return Tally(good, wrong, unsettled, failed, slowest, tuple(misses), worst)

    def _distance(self, case: int, design: Design, outputs: Array) -> Array:
        """The root-mean-square distance of each row from the reference, squeezed into [0, 1/2]."""
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = outputs - self.outputs[case]
            rms = np.sqrt(np.einsum("kn,kn->k", gaps, gaps) / gaps.shape[1]) / swing_of(design.model)
        return np.arctan(np.nan_to_num(rms, nan=np.inf)) / np.pi


def _largest(values: Array) -> Array:
    """Return the places of the WORST_KEPT largest values, the earlier of equals first."""
    kept = min(WORST_KEPT, len(values))
    contenders = np.flatnonzero(values >= np.partition(values, -kept)[-kept])
    return contenders[np.argsort(-values[contenders], kind="stable")[:kept]]
