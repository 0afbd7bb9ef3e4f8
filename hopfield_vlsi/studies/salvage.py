"""Taking from a checkpoint of format 1 the chips that would be counted alike today."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.settling import BAND, FINAL_BAND, swing_of
from hopfield_vlsi.core.trajectory import Status
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.studies import first_format
from hopfield_vlsi.studies.chips import nominal, run_chips, stopped_at, without_noise
from hopfield_vlsi.studies.standard import Standard, cases, distance
from hopfield_vlsi.studies.tally import Tally

SCREENED = 256
"""The least number of chips that are screened for saddles."""
_SCREENED_SHARE = 0.01
_SCREEN_MARGIN = 10  # a chip that comes this near to resting warns of rarer ones that did
_CHECK_SPACING = 5.0  # time constants
_SAME_DISTANCE = 0.01
_OTHER_BITS = "chips are now held to the ideal design"
_SADDLE = "some chips linger near a saddle, where they could be taken for settled"


class Salvage:
    """The `results` of one study, in which the hardware keys `studied` were swept or budgeted."""

    def __init__(self, results: dict[str, Any], seed: int, engine: str, studied: Collection[str]) -> None:
        self._results, self._seed, self._engine, self._studied = results, seed, engine, studied
        self._kept, self._causes = 0, dict[str, None]()

    @property
    def notes(self) -> list[str]:
        if not self._causes:
            return []
        kept = f"{self._kept:,} of its chips were kept and the rest" if self._kept else "its chips were"
        return [
            f"the checkpoint is from version {first_format.PACKAGE_VERSION}; {kept} run again, because "
            + ", and ".join(self._causes)
        ]

    def end(self, design: Design, engine: str, chip: int) -> list[Any] | None:
        """Return a run that settled, if it still stands and is dearer to repeat than to screen."""
        if not self._results or self._refuse(_changed(design)) or CIRCUIT_ENGINES[engine].batched:
            return None
        end = self._results.get(self._name(engine, design, chip))
        if end is None or end[1] != Status.SETTLED or (chip and design.starts_vary):
            return None
        return None if self._refuse(_SADDLE * _lingers(design, range(chip, chip + 1), self._seed)) else end

    def tally(self, design: Design, standard: Standard, first: int) -> Tally | None:
        """Return the count of the design's chips from number `first` on, if there is one and it stands."""
        if not self._results or self._refuse(_changed(design)):
            return None
        if self._refuse(first_format.OWN_START * any(case.starts_vary for case in cases(design))):
            return None
        for old in self._standards(standard):
            if saved := self._results.get(self._name(self._engine, design, old, first)):
                tally = self._checked(Tally.restored(saved), design, standard, old.outputs, first)
                self._kept += tally.chips if tally else 0
                return tally
            self._refuse(_OTHER_BITS * _differs(standard, old.outputs))
        return None

    def _checked(
        self, tally: Tally, design: Design, standard: Standard, old: Array, first: int
    ) -> Tally | None:
        """A tally names only its worst chips. Those must repeat, and a sample of the rest avoid saddles."""
        if self._refuse(_OTHER_BITS * _differs(standard, old)):
            return None
        runs, worst = cases(design), []
        count = (
            tally.chips
            if not CIRCUIT_ENGINES[self._engine].batched
            else max(SCREENED, int(_SCREENED_SHARE * tally.chips))
        )
        sample = range(first, first + min(count, tally.chips))
        if self._refuse(_SADDLE * any(_lingers(run, sample, self._seed) for run in runs)):
            return None
        for badness, chip, case in tally.worst:
            chips = range(chip, chip + 1)
            end = run_chips(runs[case], "fast", chips, self._seed, threads=1)
            (grade,), (gap,), _ = standard.marks(case, runs[case], chips, end)
            moved = abs(distance(design, end.outputs, old[case])[0] - badness % 1) > _SAME_DISTANCE
            if grade != int(badness) or (end.settled[0] and moved):
                self._refuse(f"chip {chip} now ends otherwise")
                return None
            worst.append((float(grade + gap), chip, case))
        return Tally() + replace(tally, worst=tuple(worst))  # the sum puts them in order

    def _standards(self, standard: Standard) -> Iterator[first_format.Standard]:
        """Yield what the chips may have been held to, rebuilt from the runs that were saved."""
        meant = standard.design
        if standard.first is None:
            yield from self._problem_standard(standard)
            return
        quiet = nominal(without_noise(meant))
        sources = {"the nominal chip": quiet, "the ideal design": quiet.ideal()}
        if varied := [key for key in quiet.hardware.effects() if key in self._studied]:
            plainer = replace(quiet, hardware=quiet.hardware.without(*varied))
            sources = {f"the nominal chip without {', '.join(varied)}": plainer} | sources
        for source, design in sources.items():
            end = self._results.get(self._name(self._engine, design, 0))
            if end and end[1] == Status.SETTLED:
                yield first_format.Standard(np.array([end[0]]), standard.first.decided[0], source)
                return
        self._refuse(_OTHER_BITS * (not standard.first.ends.settled[0]))

    def _problem_standard(self, standard: Standard) -> Iterator[first_format.Standard]:
        outputs, best = [], []
        for run, now in zip(cases(standard.design.ideal()), standard.best, strict=True):
            if not run.problem or not (end := self._results.get(self._name(self._engine, run, 0))):
                return
            answer = run.problem.decode(np.array(end[0]), end[1] == Status.SETTLED)
            if run.problem.least_cost is not None:
                answer = replace(answer, cost=run.problem.least_cost)
            if self._refuse("the ideal design's best answer is now another" * (answer.cost != now.cost)):
                return
            outputs.append(end[0])
            best.append(answer)
        every = np.ones(len(outputs[0]), bool)
        yield first_format.Standard(
            np.array(outputs), every, "the ideal design", tuple(best), standard.within
        )

    def _name(self, engine: str, *what: object) -> str:
        return first_format.name_of(engine, CIRCUIT_ENGINES[engine].version(), *what)

    def _refuse(self, cause: str | None) -> bool:
        if cause:
            self._causes[cause] = None
        return bool(cause)


def _changed(design: Design) -> str | None:
    """Say why the design's chips are not those that they were, if they are not."""
    if design.transient.gain and design.hardware.open_loop_gain:
        return "open_loop_gain now acts on the scheduled gain"
    return first_format.nameless(design)


def _differs(standard: Standard, outputs: Array) -> bool:
    """Whether chips that were held to `outputs` were held to anything but the ideal design's bits."""
    aims = standard.first
    return aims is not None and bool(not aims.ends.settled[0] or aims.wrong_bits(outputs).any())


def _lingers(design: Design, chips: range, seed: int) -> bool:
    """Whether any chip seems at rest, short of its true end, at a time when format 1 looked for rest."""
    quiet, run = without_noise(design), design.transient
    tau, calm, swing = design.model.time_constants.max(), run.breakpoints[-1], swing_of(design.model)
    band = BAND if run.stop else _SCREEN_MARGIN * FINAL_BAND

    def outputs(time: float) -> Array:
        return run_chips(stopped_at(quiet, time), "fast", chips, seed).outputs

    try:
        ends = run_chips(stopped_at(quiet, None), "fast", chips, seed)
        if (ends.status == Status.OUT_OF_RANGE).any():
            return True
        time, last = run.stop or calm + _CHECK_SPACING * tau, run.stop or ends.time.max()
        while True:
            now = outputs(time)
            still = np.abs(now - outputs(time - min(tau, time / 4))).max(axis=1) <= band * swing
            short = np.abs(now - ends.outputs).max(axis=1) > _SCREEN_MARGIN * BAND * swing
            if (still & (short | ~ends.settled)).any():
                return True
            if (time := time + max(_CHECK_SPACING * tau, 0.3 * (time - calm))) > last:
                return False
    except UnsupportedError:  # beyond a measured neuron's model, nothing can be ruled out
        return True
