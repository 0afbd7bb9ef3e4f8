"""Does the chip do its job? A problem has its own test; a network must end as its ideal design does."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import Judgement
from hopfield_vlsi.core.problem import Answer, Problem
from hopfield_vlsi.core.reading import Reading, late_cycles, read
from hopfield_vlsi.core.settling import SAME_PACE, UNLATCHED, bits
from hopfield_vlsi.core.units import listed, si
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.verification.signoff import SignOff

_NUDGE = 1e-10  # of an amplifier's linear range: far above rounding, and far below any intended difference
_UNTIE = "start away from the tie, or give the transient some jitter"


@dataclass(frozen=True, eq=False)
class Function:
    """Judges a reading of the chip in `signoff`. With `may_be_tied`, rounding may have chosen the bits."""

    signoff: SignOff
    may_be_tied: bool

    @cached_property
    def ideal(self) -> Reading:
        return read(self.signoff.run.design, self.signoff.ideal_waves)

    def judge(self, reading: Reading) -> Judgement:
        problem = self.signoff.run.design.problem
        if problem and reading.answer:
            judgement = _judge_answer(problem, reading.answer, reading)
        else:
            judgement = self._judge_network(reading)
        if judgement.verdict == "pass" and reading.bits is not None and self._would_ring:
            return Judgement("fail", "the chip rests on an unstable point, and any noise will make it ring")
        return judgement

    @property
    def _would_ring(self) -> bool:
        """Whether amplifier lag makes the chip's place of rest unstable. The poles are costly to find."""
        signoff = self.signoff
        poles = signoff.stability if signoff.lags and signoff.waves.settled else None
        return poles is not None and poles.stable is False

    def _judge_network(self, reading: Reading) -> Judgement:
        ideal = self.ideal
        if reading.oscillation and (ideal.unstable or ideal.bits is not None):
            return Judgement("fail", f"the chip {reading.describe()}, where its ideal design comes to rest")
        if ideal.unstable:
            return Judgement("inconclusive", f"even the ideal design rests on an unstable point; {_UNTIE}")
        if ideal.bits is not None and self.may_be_tied and self._is_tied:
            return Judgement("inconclusive", f"only rounding takes the design off a saddle; {_UNTIE}")
        if reading.unstable:
            return Judgement("fail", "the chip rests on an unstable point, where its ideal design does not")
        if ideal.bits is None:
            return self._judge_motion(reading)
        if reading.bits is None:
            return Judgement("fail", "the chip does not settle, where its ideal design does")
        if (wrong := reading.wrong_bits(ideal)).any():
            ends = f"the chip ends on {reading.describe()} and its ideal design on {ideal.describe()}"
            return Judgement("fail", f"{ends}; look at neuron {listed(wrong)}")
        return Judgement("pass", "the chip ends on the bits of its ideal design")

    def _judge_motion(self, reading: Reading) -> Judgement:
        """The ideal design has not settled. Left to run on, the chip must swing if and only if that does."""
        run = self.signoff.run
        if not run.design.effects():
            manner = reading.describe() if reading.oscillation else "still moves at the stop"
            return Judgement("pass", f"the chip {manner}, as its ideal design does")
        chip, ideal = (late_cycles(each.scout) for each in (run, self.signoff.ideal_run))
        if chip.size and ideal.size:
            ours, theirs = (si(1 / periods.mean(), "Hz") for periods in (chip, ideal))
            if 1 / SAME_PACE < chip.mean() / ideal.mean() < SAME_PACE:
                return Judgement("pass", "the chip keeps swinging, as its ideal design does")
            return Judgement("fail", f"the chip swings at about {ours}, and its ideal design at {theirs}")
        if chip.size:
            return Judgement("fail", "the chip keeps swinging, where its ideal design does not")
        if ideal.size:
            return Judgement("fail", "the chip comes to rest, where its ideal design keeps swinging")
        return self._judge_mid_way(reading)

    def _judge_mid_way(self, reading: Reading) -> Judgement:
        """A chip that is still on its way may run at another pace, but to the same sides."""
        model = self.signoff.run.design.model
        ours, theirs = reading.final_outputs, self.ideal.final_outputs
        wrong = np.abs(ours - theirs) > UNLATCHED * self.ideal.full_scale
        if reading.bits is None:
            wrong &= bits(model, ours) != bits(model, theirs)
        if wrong.any():
            return Judgement("fail", f"at the stop, neuron {listed(wrong)} is far from the ideal design's")
        return Judgement("pass", "the chip is stopped on its way, as its ideal design is")

    @cached_property
    def _is_tied(self) -> bool:
        """Whether a push on the biases that is barely above rounding, either way, changes the ideal bits."""
        run = self.signoff.ideal_run
        push = _NUDGE * np.random.default_rng(0).standard_normal(run.design.model.size)
        return any(_pushed(run, sign * push).wrong_bits(self.ideal).any() for sign in (1, -1))


def _pushed(run: Run, push: Array) -> Reading:
    model = run.design.model
    if isinstance(model, Circuit):
        amperes = push / model.gain * model.capacitance / model.time_constants
        model = replace(model, bias_current=model.bias_current + amperes)
    else:
        model = replace(model, bias=model.bias + push / model.gain)
    design = replace(run.design, subject=model)
    return read(design, replace(run, design=design).integrated())


def _judge_answer(problem: Problem, answer: Answer, reading: Reading) -> Judgement:
    # Proving a linear program infeasible gives no point, and may be right.
    if not answer.valid and not (problem.has_one_answer and problem.is_right(answer)):
        cause = reading.describe() if reading.oscillation or reading.unstable else answer.reason
        return Judgement("fail", f"the chip gives no valid answer: {cause}")
    match problem.is_right(answer):
        case True:
            return Judgement("pass", "the chip gives the right answer")
        case None:
            return Judgement("pass", "the chip gives a valid answer, and the best one is not known")
        case False if problem.has_one_answer:
            return Judgement("fail", f"the chip gives the wrong answer: {reading.describe()}")
    gap = problem.gap(answer)
    short = "not the optimum" if gap is None else f"{100 * gap:.3g}% from the optimum"
    return Judgement("pass", f"the chip gives a valid answer, {short}")
