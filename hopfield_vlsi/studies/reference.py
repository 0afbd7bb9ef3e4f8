"""Finding the bits or answers that a design's chips should give."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.arrays import Array, Mask
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.problem import Answer, Problem
from hopfield_vlsi.model.settling import BAND, swing_of
from hopfield_vlsi.model.trajectory import Outcomes
from hopfield_vlsi.studies.chips import nominal
from hopfield_vlsi.studies.runner import Runner
from hopfield_vlsi.studies.standard import Standard, cases
lazy from hopfield_vlsi.engines.solve import solve

SEARCH_TRIALS = 32
_LONGER = 4
_ROUNDING = 1e-8
_SHOWN = 8


def standard_of(design: Design, runner: Runner, ignoring: Collection[str] = ()) -> Standard:
    """Return what a design's chips are held to.

    A problem's reference is the ideal design. Otherwise it is the first of these that settles on bits: the
    nominal chip without the imperfections under study (`ignoring`), the nominal chip, the ideal design.
    """
    if design.problem:
        runs = cases(design.ideal())
        ends = runner.ends((run, 0) for run in runs)
        best = tuple(_best(run, end, runner) for run, end in zip(runs, ends, strict=True))
        outputs = np.concatenate([end.outputs for end in ends])
        return Standard(
            outputs, np.ones(design.model.size, bool), "the ideal design", best, runner.options.within
        )
    quiet = replace(nominal(design), transient=replace(design.transient, noise=None))
    candidates = {"the nominal chip": quiet, "the ideal design": quiet.ideal()}
    if varied := [key for key in quiet.hardware.effects() if key in ignoring]:
        plainer = replace(quiet, hardware=quiet.hardware.without(*varied))
        candidates = {f"the nominal chip without {', '.join(varied)}": plainer} | candidates
    for source, candidate in candidates.items():
        (end,) = runner.ends([(candidate, 0)])
        standard = Standard(end.outputs, _decided(candidate, end, runner), source)
        if standard.exists:
            break
    return standard


def required_standard(design: Design, runner: Runner, ignoring: Collection[str] = ()) -> Standard:
    """Refuse a design that has no bits for its chips to match."""
    standard = standard_of(design, runner, ignoring)
    if not standard.exists:
        raise InputError(
            f"{design.name} has no bits for chips to match: even on ideal hardware it does not settle, or "
            "every output rests on its threshold; look at it with simulate, then lengthen stop, or change "
            "the gain, bias or start"
        )
    return standard


def cautions(design: Design, standard: Standard, runner: Runner) -> list[str]:
    """Say whatever about the reference would make a yield mislead."""
    if design.problem:
        return _problem_cautions(design, standard, runner)
    notes = []
    quiet = replace(design, transient=replace(design.transient, noise=None))
    built, ideal = runner.ends([(nominal(quiet), 0), (quiet.ideal(), 0)])
    if not built.settled[0]:
        notes.append(f"the nominal chip does not settle, so the bits are those of {standard.source}")
    if not standard.decided.all():
        notes.append(
            f"the outputs of neurons {_listed(~standard.decided)} rest on their thresholds, "
            "so they have no bit; a good chip does not latch them"
        )
    differing = standard.wrong_bits(design, ideal.outputs)[0] & ideal.settled[0]
    if differing.any() and (differing := differing & _decided(quiet.ideal(), ideal, runner)).any():
        notes.append(
            f"{standard.source} itself differs from the ideal design, at neurons {_listed(differing)}; "
            "chips are held to it all the same"
        )
    if _start_decides(nominal(quiet), standard, runner):
        notes.append(
            "the start is random and decides the bits, so the yield holds for this seed's start alone; "
            "set initial in [transient] to the start that you mean"
        )
    return notes


def _start_decides(design: Design, standard: Standard, runner: Runner) -> bool:
    """Whether a random start and its mirror image, which is as likely, settle on different bits."""
    run = design.transient
    if not run.jitter:
        return False
    (start,) = run.starts(design.model.gain, runner.options.seed, range(1))
    mirrored = replace(run, initial=2 * run.initial_state(len(start)) - start, jitter=0.0)
    ends = runner.ends([(design, 0), (replace(design, transient=mirrored), 0)])
    one, other = (standard.wrong_bits(design, end.outputs) for end in ends)
    return all(end.settled[0] for end in ends) and not np.array_equal(one, other)


def _problem_cautions(design: Design, standard: Standard, runner: Runner) -> list[str]:
    notes = []
    for name, version in ("the ideal design", design.ideal()), ("the nominal chip", nominal(design)):
        if (missed := np.array(runner.first_chip(version, standard).misses) > 0).any():
            where = f" in cases {_listed(missed)}" if len(missed) > 1 else ""
            notes.append(f"{name} itself fails the test{where}, so variation is not the only cause of loss")
            break
    if any(best.cost is None for best in standard.best) and notes:
        notes.append("no valid answer is known to compare with")
    elif design.problem and design.problem.is_right(standard.best[0]) is None:
        notes.append("the optimum is not known, so the best answer that the ideal design found stands in")
    return notes


def _best(design: Design, end: Outcomes, runner: Runner) -> Answer:
    """Return the ideal design's answer, with the optimum's cost or else the best of several starts."""
    problem = design.problem
    assert isinstance(problem, Problem)
    answer = problem.decode(end.outputs[0], bool(end.settled[0]))
    if (least := problem.least_cost) is not None:
        return replace(answer, cost=least)
    if problem.is_right(answer) or not design.transient.jitter:
        return answer
    others = solve(design, "fast", SEARCH_TRIALS, runner.options.seed).answers
    return min([answer, *others], key=lambda each: np.inf if each.cost is None else each.cost)


def _decided(design: Design, end: Outcomes, runner: Runner) -> Mask:
    """Which outputs rest off their thresholds. One that is still decaying to it has only a stray sign."""
    model = design.model
    if not end.settled[0]:
        return np.zeros(model.size, bool)

    def margins(run: Outcomes) -> Array:
        return np.abs(run.outputs[0] / swing_of(model) - model.activation.midpoint)

    clear = margins(end) > 10 * BAND
    if clear.all():
        return clear
    stop = _LONGER * max(design.transient.stop or 0.0, end.time[0], 10 * model.time_constants.max())
    longer = (replace(design, transient=replace(design.transient, stop=k * stop)) for k in (1, 2))
    late, later = map(margins, runner.ends(((run, 0) for run in longer), "ode"))
    return clear | (np.minimum(late, later) > _ROUNDING + late / 2)


def _listed(mask: Mask) -> str:
    places = np.flatnonzero(mask)
    return ", ".join(map(str, places[:_SHOWN])) + (
        f" and {len(places) - _SHOWN} more" * (len(places) > _SHOWN)
    )
