"""The share of a design's chips that work."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from hopfield_vlsi.core.arrays import whole
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.units import percent, si
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Page, Picture, Section, Table
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.spice import process
from hopfield_vlsi.studies import replay as replaying
from hopfield_vlsi.studies.estimate import Estimate, estimates
from hopfield_vlsi.studies.libraries import check_library
from hopfield_vlsi.studies.page import method_facts, study_page
from hopfield_vlsi.studies.reference import cautions, required_standard
from hopfield_vlsi.studies.runner import DEFAULT_OPTIONS, Lot, StudyOptions, chip_count, running
from hopfield_vlsi.studies.standard import GRADES, Standard, cases
lazy from hopfield_vlsi.engines.calls import netlist
lazy from hopfield_vlsi.spice.netlist import Netlist
lazy from hopfield_vlsi.studies.figures import yield_figure

DEFAULT_CHIPS = 1000
_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Yield(Result):
    """The share of chips that work, from `estimate_yield`.

    The `estimate`, the `standard` that chips were held to, and their `replays` in ngspice.

    Examples
    --------
    >>> estimate = hv.estimate_yield(hv.load("circuits/yield.toml"), chips=100, replay=0).estimate
    >>> estimate.interval[0] < estimate.share < estimate.interval[1]
    True
    """

    design: Design
    options: StudyOptions
    standard: Standard
    estimate: Estimate
    replays: tuple[replaying.Replay, ...]
    target: float | None
    notes: tuple[str, ...]

    @property
    def share(self) -> float:
        return self.estimate.share

    @property
    def interval(self) -> tuple[float, float]:
        return self.estimate.interval

    @property
    def worst(self) -> list[dict[str, Any]]:
        """The chips furthest from the reference, each with its worst case."""
        worst = self.estimate.tally.worst
        return [{"chip": chip, "case": case, "grade": GRADES[int(badness)]} for badness, chip, case in worst]

    @property
    def agreement(self) -> float | None:
        """The share of the replayed chips on which ngspice agrees."""
        return sum(each.agrees for each in self.replays) / len(self.replays) if self.replays else None

    @property
    def verdict(self) -> str | None:
        """Whether the whole interval meets the target, if there is one. ngspice must not disagree."""
        if self.target is None:
            return None
        return self.estimate.verdict(self.target) if self.agreement in (None, 1) else "inconclusive"

    def netlist(self, chip: int, case: int = 0) -> Netlist:
        """Return the deck of any chip, started on one of the problem's cases."""
        return netlist(cases(self.design)[case], self.options.seed, chip)

    def summary(self) -> dict[str, Any]:
        tally = self.estimate.tally
        return self.estimate.summary() | {
            "confidence": self.options.confidence,
            "engine": self.options.engine,
            "good_when": self.standard.describe(),
            "target": self.target,
            "verdict": self.verdict,
            "slowest_good_chip": tally.slowest if tally.good else None,
            "lost_by_case" if self.design.problem else "wrong_by_neuron": list(tally.misses),
            "worst": self.worst,
            "replay_agreement": self.agreement,
            "replays": [asdict(each) for each in self.replays],
            "notes": list(self.notes),
        }

    def page(self) -> Page:
        estimate, tally, by_case = self.estimate, self.estimate.tally, bool(self.design.problem)
        counts = {grade: f"{count:,}" for grade, count in estimate.counts.items()}
        lost = sorted((k for k, chips in enumerate(tally.misses) if chips), key=lambda k: -tally.misses[k])
        culprits = ", ".join(f"{k} ({tally.misses[k]:,} chips)" for k in lost[:_SHOWN] if tally.misses[1:])
        agreeing = sum(each.agrees for each in self.replays)
        facts = {
            "yield": str(estimate),
            "chips": f"{tally.chips:,}: " + ", ".join(f"{count} {grade}" for grade, count in counts.items()),
            **method_facts(self.options, self.target, self.standard.describe()),
            "cases most often lost" if by_case else "neurons most often wrong": culprits or None,
            "slowest good chip": si(tally.slowest, "s") if tally.good else None,
            "worst chips": ", ".join(str(each["chip"]) for each in self.worst[:_SHOWN]),
            "ngspice agrees on": f"{agreeing} of {len(self.replays)} chips" if self.replays else None,
        }
        header = ["chip", "case", "chosen as", self.options.engine, "ngspice", "largest difference", "agrees"]
        picture = Picture(
            "How the chips came out, and where the lost ones went wrong.",
            lambda: yield_figure(estimate, by_case),
            f"{self.design.name}: yield {estimate}",
        )
        section = Section(
            tiles={"yield": percent(self.share), "chips": f"{tally.chips:,}", **counts},
            picture=picture,
            facts=facts,
            tables=[Table(header, [each.row() for each in self.replays], "Replayed")],
            notes=self.notes,
        )
        headline = f"yield {estimate} on {tally.chips:,} chips"
        page = study_page("Yield", headline, self.verdict, section, self.design, self.options)
        disputed = agreeing < len(self.replays)
        return replace(page, caution="ngspice disagrees on a replayed chip" if disputed else None)


def estimate_yield(
    design: Designed,
    chips: int = DEFAULT_CHIPS,
    *,
    replay: int | None = None,
    target: float | None = None,
    options: StudyOptions = DEFAULT_OPTIONS,
) -> Yield:
    """Estimate the share of chips that work, under the mismatch and faults of a design's hardware.

    Run chips 0 to ``chips - 1``, then `replay` some in ngspice: by default a few, if that is quick.

    Returns
    -------
    Yield
        The `estimate`, with its `share` and `interval`.

    Examples
    --------
    >>> hv.estimate_yield(hv.load("circuits/yield.toml"), chips=100, replay=0).estimate.share > 0.5
    True
    """
    design, chips = Design.of(design), chip_count(chips)
    if target is not None:
        check_target(target)
    notes: list[str] = []
    if CIRCUIT_ENGINES[options.engine].external:
        replay = 0
    elif replay is None:
        replay, notes = replaying.default_replays(design)
    elif whole("replay", replay) and options.executor is None:
        process.executable()
    check_library(design)
    if not design.parts_vary:
        cause = "only the start varies" if design.varies else "nothing varies"
        notes.append(f"{cause}, so every chip is the nominal one; set resistor_sigma or offset_sigma")
    with running(design, options, ("yield", chips)) as runner:
        lot = Lot(design, required_standard(design, runner), range(chips))
        notes = cautions(design, lot.standard, runner) + notes
        (estimate,) = estimates([lot], runner, options.progress)
        replays = replaying.replay(lot, estimate.tally, replay, runner) if replay else ()
    if disputed := [str(each.chip) for each in replays if not each.agrees]:
        notes.append(f"ngspice disagrees on chips {', '.join(disputed)}; look into them with verify --chip")
    return Yield(design, runner.options, lot.standard, estimate, replays, target, (*notes, *runner.notes))


def check_target(target: float) -> None:
    if not 0 < target < 1:
        raise InputError(f"target is {target:g}; give a share between 0 and 1, such as 0.99 or 99%")
