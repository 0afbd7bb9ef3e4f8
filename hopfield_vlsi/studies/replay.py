"""Checking a study's chips against ngspice."""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.settling import BAND, bits, swing_of
from hopfield_vlsi.core.trajectory import Outcomes, Status
from hopfield_vlsi.spice import process
from hopfield_vlsi.studies.chips import synapses_of
from hopfield_vlsi.studies.runner import Lot, Runner
from hopfield_vlsi.studies.standard import GRADES, cases
from hopfield_vlsi.studies.tally import Tally

DEFAULT_REPLAYS = {2_500: 4, 10_000: 2}
"""Chips replayed unless asked otherwise, by the most synapses: ngspice's time grows steeply with them."""
_REPLAY_STREAM = 5


@dataclass(frozen=True)
class Replay:
    """One `case` of one `chip`, graded in the `study` and again in `ngspice`.

    `difference` is the largest between their final outputs, over the swing, if both settled.
    """

    chip: int
    case: int
    chosen_as: str
    study: str
    ngspice: str
    difference: float | None
    agrees: bool

    def row(self) -> list[object]:
        difference, agrees = (
            "" if self.difference is None else f"{self.difference:.1e}",
            "yes" if self.agrees else "NO",
        )
        return [self.chip, self.case, self.chosen_as, self.study, self.ngspice, difference, agrees]


def default_replays(design: Design) -> tuple[int, list[str]]:
    """Return how many chips to replay, and the reason if none."""
    synapses = synapses_of(design)
    count = next((count for most, count in DEFAULT_REPLAYS.items() if synapses <= most), 0)
    if not count:
        return 0, [f"no chip was replayed, as ngspice is slow on {synapses:,} synapses; ask with --replay"]
    if process.version() is None:
        return 0, ["no chip was replayed, as ngspice was not found"]
    return count, []


def replay(lot: Lot, tally: Tally, count: int, runner: Runner) -> tuple[Replay, ...]:
    """Run `count` chips in ngspice: the worst, each on its worst case, and as many drawn at random."""
    runs = cases(lot.design)
    chosen = _chosen(
        lot.chips if lot.design.varies else range(1), tally, count, len(runs), runner.options.seed
    )
    jobs = [(runs[case], chip) for chip, (case, _) in chosen.items()]
    replays = []
    for (chip, (case, why)), ours, theirs in zip(
        chosen.items(), runner.ends(jobs), runner.ends(jobs, "ngspice"), strict=True
    ):
        if ours.status[0] == Status.OUT_OF_RANGE:  # the study has no end for ngspice to dispute
            continue
        marks = (lot.standard.marks(case, runs[case], range(chip, chip + 1), end) for end in (ours, theirs))
        first, second = (GRADES[each.grades[0]] for each in marks)
        difference, same_bits = _compared(runs[case], ours, theirs)
        replays.append(Replay(chip, case, why, first, second, difference, first == second and same_bits))
    return tuple(replays)


def _chosen(chips: range, tally: Tally, count: int, case_count: int, seed: int) -> dict[int, tuple[int, str]]:
    count = min(count, len(chips))
    chosen = {chip: (case, "worst") for _, chip, case in tally.worst[: (count + 1) // 2]}
    rng = np.random.default_rng([seed, _REPLAY_STREAM])
    drawn = [chips[k] for k in rng.choice(len(chips), count, replace=False) if chips[k] not in chosen]
    return chosen | {chip: (int(rng.integers(case_count)), "random") for chip in drawn[: count - len(chosen)]}


def _compared(design: Design, ours: Outcomes, theirs: Outcomes) -> tuple[float | None, bool]:
    if not (ours.settled[0] and theirs.settled[0]):
        return None, True
    gaps = np.abs(ours.outputs - theirs.outputs) / swing_of(design.model)
    flipped = bits(design.model, ours.outputs) != bits(design.model, theirs.outputs)
    return float(gaps.max()), not (flipped & (gaps > BAND)).any()
