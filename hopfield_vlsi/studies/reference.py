"""Finding the bits or answers that a design's chips should give."""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.core.arrays import Mask
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Answer, Problem
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.studies.aims import Starts, aims_of
from hopfield_vlsi.studies.chips import nominal, without_noise
from hopfield_vlsi.studies.runner import Lot, Runner
from hopfield_vlsi.studies.standard import Standard, cases
lazy from hopfield_vlsi.engines.solve import solve
lazy from hopfield_vlsi.verification.signoff import signoff

SEARCH_TRIALS = 32
_SEARCH_SEED = 0  # not the study's: the answer to beat belongs to the design
_NUDGES = 8
_FIRST_NUDGE, _NUDGE = 1e-4, 1e-10  # of an amplifier's linear range; the first clears most designs cheaply
_SHOWN = 8


def standard_of(design: Design, runner: Runner) -> Standard:
    """Return what a design's chips are held to: its problem's test, or else the ideal design."""
    options = runner.options
    # Ideal parts leave ngspice nothing to add, and a random start needs a run for every chip.
    engine = "ode" if CIRCUIT_ENGINES[options.engine].external else options.engine
    if design.problem:
        runs = cases(design.ideal())
        ends = runner.ends(((run, 0) for run in runs), engine)
        best = tuple(map(_best, runs, ends, strict=True))
        outputs = np.concatenate([end.outputs for end in ends])
        return Standard(
            design, design.ideal(), options.seed, engine, outputs, best=best, within=options.within
        )
    quiet = without_noise(design)
    # The ideal design keeps the hardware's rails if nothing else bounds it.
    ideal = signoff(quiet).ideal_run.design if design.hardware.rail else quiet.ideal()
    (end,) = runner.ends([(ideal, 0)], engine)
    first = aims_of(ideal, end, Starts(engine, range(1), options.seed))
    standard = Standard(design, ideal, options.seed, engine, end.outputs, first)
    if ideal.starts_vary:
        return replace(standard, exists=first.exist or standard.aims(range(SEARCH_TRIALS)).exist)
    # A chip that shares a tie with the ideal design follows it through rounding alone.
    by_luck = first.exist and _is_tied(standard) and runner.first_chip(nominal(quiet), standard).good
    return replace(standard, exists=first.exist and not by_luck)


def _is_tied(standard: Standard) -> bool:
    """Whether a nudge of the start that is barely above rounding changes where the ideal design ends."""
    ideal, aims = standard.ideal, standard.aims(range(1))

    def moves(jitter: float, engine: str) -> bool:
        nudged = replace(ideal, transient=replace(ideal.transient, jitter=jitter))
        ends = Starts(engine, range(_NUDGES), _SEARCH_SEED).ends(nudged)
        return bool(aims.wrong_bits(ends.outputs, ends.settled).any())

    return moves(_FIRST_NUDGE, "fast") and moves(_NUDGE, "ode")


def required_standard(design: Design, runner: Runner) -> Standard:
    """Refuse a design that does nothing for its chips to match."""
    standard = standard_of(design, runner)
    if not standard.exists:
        raise InputError(
            f"{design.name} has no bits for chips to match: even on ideal hardware it runs away, is tied on "
            "an unstable point, or leaves every output on its threshold; look at it with simulate, then "
            "change the gain, bias or start"
        )
    return standard


def cautions(design: Design, standard: Standard, runner: Runner) -> list[str]:
    """Say whatever about the reference would make a yield mislead."""
    if (first := standard.first) is None:
        return _problem_cautions(design, standard, runner)
    notes, where = [], " from chip 0's start" * design.starts_vary
    chip = runner.first_chip(nominal(without_noise(design)), standard)
    if first.exist and not chip.good:
        if any(chip.misses):
            fault = f"differs from the ideal design{where}, at neurons {_listed(np.array(chip.misses) > 0)}"
        else:
            fault = (
                f"does not {'settle' if first.ends.settled[0] else 'move'} as the ideal design does{where}"
            )
        notes.append(f"the nominal chip {fault}, so variation is not the only cause of loss")
    if first.ends.settled[0] and not first.decided.all():
        notes.append(
            f"the outputs of neurons {_listed(~first.decided[0])} rest on their thresholds{where}, "
            "so they have no bit; a good chip does not latch them"
        )
    return notes


def _problem_cautions(design: Design, standard: Standard, runner: Runner) -> list[str]:
    notes, ideal = [], design.ideal()
    if ideal.varies:
        (tally,) = runner.sampled([Lot(ideal, standard, range(SEARCH_TRIALS))], "fast")
        how_often = f", in {tally.chips - tally.good} of {tally.chips} random trials"
    else:
        tally, how_often = runner.first_chip(ideal, standard), ""
    name = "the ideal design"
    if tally.good == tally.chips:
        name, tally, how_often = "the nominal chip", runner.first_chip(nominal(design), standard), ""
    if (missed := np.array(tally.misses) > 0).any():
        where = f" in cases {_listed(missed)}" if len(missed) > 1 else ""
        notes.append(
            f"{name} itself fails the test{where}{how_often}, so variation is not the only cause of loss"
        )
    if any(best.cost is None for best in standard.best) and notes:
        notes.append("no valid answer is known to compare with")
    elif design.problem and design.problem.is_right(standard.best[0]) is None:
        notes.append("the optimum is not known, so the best answer that the ideal design found stands in")
    return notes


def _best(ideal: Design, end: Outcomes) -> Answer:
    """Return the ideal design's answer, with the optimum's cost or else the best of several trials."""
    problem = ideal.problem
    assert isinstance(problem, Problem)
    answer = problem.decode(end.outputs[0], bool(end.settled[0]))
    if (least := problem.least_cost) is not None:
        return replace(answer, cost=least)
    if problem.is_right(answer) or not (ideal.transient.jitter or ideal.transient.noise):
        return answer
    trials = solve(ideal, "fast", SEARCH_TRIALS, _SEARCH_SEED)
    return trials.best or trials.answers[0]


def _listed(mask: Mask) -> str:
    places = np.flatnonzero(mask)
    return ", ".join(map(str, places[:_SHOWN])) + (
        f" and {len(places) - _SHOWN} more" * (len(places) > _SHOWN)
    )
