"""What a verification found, and the verdict that follows from it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import numpy as np

from hopfield_vlsi.cells.amplifier import ModelAllowance
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.finding import Finding, Judgement, Verdict, findings_tables, headline, suspects
from hopfield_vlsi.core.reading import Reading, read
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.units import si
from hopfield_vlsi.engines.sections import chip_facts, circuit_sections
from hopfield_vlsi.pages.page import Facts, Page, Picture, Section
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.verification.evidence import Method
from hopfield_vlsi.verification.function import Function
from hopfield_vlsi.verification.signoff import SignOff
lazy from hopfield_vlsi.verification.figures import overlay_figure

AGREEMENT = {"closed-loop": 1e-4, "open-loop": 2e-3}
"""Whole-waveform errors up to this need no explanation."""
_STILL = 1e-3

type Demand = Literal["model", "chip", "strict"]
"""What a pass takes: that SPICE matches the model, that the chip does its job too, or all of `works`."""


class Deviation(NamedTuple):
    """The largest gap between two sets of waveforms: `error` is `volts` over the peak node voltage."""

    error: float
    neuron: int
    time: float
    volts: float

    @classmethod
    def between(cls, spice: Trajectory, u: Array) -> Deviation:
        # The first row is the forced start, which is checked by itself.
        gaps = np.abs(spice.u - u)[1:]
        step, neuron = np.unravel_index(gaps.argmax(), gaps.shape)
        volts, peak = float(gaps[step, neuron]), max(np.abs(spice.u).max(), 1e-12)
        return cls(float(volts / peak), int(neuron), float(spice.t[step + 1]), volts)

    def __str__(self) -> str:
        place = f"neuron {self.neuron} at t = {si(self.time, 's')}"
        return f"{place} is off by {si(self.volts, 'V')}, {self.error:.2e} of the peak node voltage"


@dataclass(frozen=True, eq=False)
class Verification(Result):
    """What `verify` found: whether SPICE matches the model, and whether the chip works.

    `spice` and `ode` are in volts, at ngspice's own times. Errors are shares of the peak node voltage.

    `numerical_floor` is what ngspice's step size alone accounts for in a time constant, before the
    dynamics magnify it. `energy` is the Lyapunov energy along ngspice's run, where the weights are symmetric.

    Examples
    --------
    >>> result = hv.verify(hv.load("circuits/two_neurons.toml"))
    >>> result.spice_matches_model, result.max_error < 1e-3
    ('pass', True)
    """

    signoff: SignOff
    method: Method
    deck: str
    spice: Trajectory
    ode: Trajectory
    worst: Deviation
    local_error: float
    numerical_floor: float
    energy: Array | None
    findings: list[Finding]
    notes: list[str]
    allowance: ModelAllowance | None = None
    """None unless the neurons are real ones, which the ODE knows only by a measured model."""
    demand: Demand = "chip"

    @property
    def design(self) -> Design:
        return self.signoff.run.design

    @property
    def max_error(self) -> float:
        return self.worst.error

    @property
    def verdict(self) -> Verdict:
        """Does SPICE match the model, and does the chip do its job?"""
        return self._judgement.verdict

    @property
    def spice_matches_model(self) -> Verdict:
        return self.model_check.verdict

    @property
    def reason(self) -> str:
        return self._judgement.reason

    @cached_property
    def reading(self) -> Reading:
        """The end of ngspice's run."""
        return read(self.design, self.signoff.run.read_back(self.spice))

    @property
    def ideal_reading(self) -> Reading:
        return self._function.ideal

    @property
    def hardware_changes_answer(self) -> bool | None:
        """Do the imperfections change the ideal answer? None if even the ideal design gives none."""
        if not self.design.effects():
            return False
        if self.ideal_reading.bits is None:
            return None
        if self.design.problem:
            return not self.signoff.reading.agrees_with(self.ideal_reading)
        return bool(self.signoff.reading.wrong_bits(self.ideal_reading).any())

    @cached_property
    def answer_is_right(self) -> bool | None:
        """Is ngspice's answer right? None without a problem, or without a quick way to know."""
        problem, answer = self.design.problem, self.reading.answer
        if problem is None or answer is None:
            return None
        right = problem.is_right(answer)
        return right if answer.valid else bool(right and problem.has_one_answer)

    @property
    def gap(self) -> float | None:
        """The share of the optimum by which a valid tour, cut or the like misses it, where that is known."""
        problem, answer = self.design.problem, self.reading.answer
        return problem.gap(answer) if problem and answer else None

    @property
    def works(self) -> bool:
        """Whether the chip does its job and settles, on the ideal design's answer, which is the best one."""
        return self.spice_matches_model != "fail" and self.chip_check.verdict == "pass" and not self.shortfall

    @property
    def shortfall(self) -> str | None:
        """What a strict verdict holds against a chip that does its job."""
        if self.reading.bits is None:
            return f"it gives no bits: {self.reading.describe()}"
        if self.answer_is_right is False:
            return "its answer is not the best one"
        return "the hardware's imperfections change the answer" if self.hardware_changes_answer else None

    @property
    def energy_fell(self) -> bool | None:
        """None where it need not: with asymmetric weights, a schedule or noise."""
        if self.energy is None or self.signoff.run.circuit_transient.breakpoints.size > 1:
            return None
        rise = (self.energy - np.minimum.accumulate(self.energy)).max()
        return bool(rise <= AGREEMENT[self.method] * np.ptp(self.energy) + 1e-9 * np.abs(self.energy).max())

    @property
    def netlist_hash(self) -> str:
        return sha256(self.deck.encode()).hexdigest()

    @cached_property
    def chip_check(self) -> Judgement:
        """Does the chip do its job? Where the engines end differently, neither is believed alone."""
        spice, ode = map(self._function.judge, (self.reading, self.signoff.reading))
        if spice.verdict == ode.verdict:
            return spice
        worse = ode if spice.verdict == "pass" else spice
        return worse if self.spice_matches_model == "pass" else worse._replace(verdict="inconclusive")

    @cached_property
    def _function(self) -> Function:
        # Two solvers would not keep in step if rounding chose the way.
        in_step = self.method == "closed-loop" and self.max_error <= AGREEMENT[self.method]
        proven = self.design.transient.jitter or (in_step and not self.design.effects())
        return Function(self.signoff, may_be_tied=not proven)

    @cached_property
    def _judgement(self) -> Judgement:
        model = self.model_check
        if model.verdict == "fail" or self.demand == "model":
            return model
        chip = self.chip_check
        if chip.verdict != "fail" and self.demand == "strict" and self.shortfall:
            return Judgement("fail", f"{chip.reason}, but the check is strict, and {self.shortfall}")
        if chip.verdict == "pass":
            return model if model.verdict != "pass" else Judgement("pass", f"{chip.reason}; {model.reason}")
        return model if model.verdict == chip.verdict else chip

    @cached_property
    def model_check(self) -> Judgement:
        """Does SPICE match the model?"""
        return Judgement(*self._compare())

    def _compare(self) -> tuple[Verdict, str]:
        if self.findings:
            return "fail", headline(self.findings)
        if np.ptp(self.spice.u, axis=0).max() <= _STILL * np.abs(self.spice.u).max() + 1e-12:
            return (
                "inconclusive",
                "nothing moves, so a wrong part could hide; start away from the equilibrium",
            )
        if self.allowance:
            return self._judge_measured(self.allowance.allowed)
        if self.max_error <= AGREEMENT[self.method]:
            return "pass", "ngspice obeys the design's equations on every step and follows the ODE throughout"
        if self.method == "open-loop":
            return (
                "inconclusive",
                "the rows obey the design's equations but stray from the ODE; close the loop",
            )
        sensitive = (
            "every step obeys the design's equations, but sensitive dynamics magnify the numerical floor"
        )
        if self.reading.agrees_with(self.signoff.reading):
            return "pass", f"{sensitive}; both engines reach the same answer"
        return "inconclusive", f"{sensitive} until the engines end differently; try another start"

    def _judge_measured(self, allowed: float) -> tuple[Verdict, str]:
        parts = (
            f"the parts are exact and each neuron is within the {allowed:.2%} allowed for its measured model"
        )
        if self.max_error <= allowed:
            return "pass", f"{parts}, as are the whole waveforms, at {self.max_error:.2%}"
        magnified = f"{parts}, but the dynamics magnify that to {self.max_error:.2%}"
        if self.reading.agrees_with(self.signoff.reading):
            return "pass", f"{magnified}; both engines reach the same answer"
        return "inconclusive", f"{magnified}, and the engines end differently; try another start"

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.design.name,
            "verdict": self.verdict,
            "reason": self.reason,
            "spice_matches_model": self.spice_matches_model,
            "hardware_changes_answer": self.hardware_changes_answer,
            "answer_is_right": self.answer_is_right,
            "gap": self.gap,
            "max_error": self.max_error,
            "worst": self.worst._asdict(),
            "local_error": self.local_error,
            "numerical_floor": self.numerical_floor,
            "neuron_model": self.allowance and self.allowance._asdict(),
            "findings": [asdict(finding) for finding in self.findings],
            "energy_fell": self.energy_fell,
            **self.reading.summary(),
            "method": self.method,
            "notes": self.notes,
            "chip": self.signoff.run.number,
            "netlist_sha256": self.netlist_hash,
            "signoff": self.signoff.summary(with_bandwidth=self.signoff.lags),
        }

    def page(self) -> Page:
        signoff, run = self.signoff, self.signoff.run

        def sections() -> Iterator[Section]:
            intended = "Settling time, power and margin are the design's, not those of the faulty netlist."
            yield Section(
                tiles={"largest error / peak": f"{self.max_error:.1e}", **signoff.tiles()},
                facts=self.answers(),
                tables=findings_tables(self.findings),
                notes=[intended] * bool(self.findings),
            )
            yield self.check_section()
            yield replace(signoff.power_section(signoff.lags), notes=run.scale_notes)

        def appendix() -> Iterator[Section]:
            yield signoff.answer_section(self.reading, "ngspice")
            yield from circuit_sections(run, suspects(self.findings))

        return Page(
            "Verification",
            self.design.name,
            self.reason,
            sections(),
            appendix(),
            self.verdict,
            self.caution,
            design=self.design,
            run=chip_facts(run.seed, run.number, self.netlist_hash),
        )

    @property
    def caution(self) -> str | None:
        """Why the chip does not do its job, where a verdict on the model alone would hide that."""
        hidden = self.demand == "model" and self.verdict != "fail" and self.chip_check.verdict != "pass"
        return self.chip_check.reason if hidden else None

    def answers(self) -> Facts:
        """Return the questions that a verification asks, each with its answer."""
        changed = {
            True: f"yes: {self.signoff.reading.describe()}; ideally {self.ideal_reading.describe()}",
            False: "no" if self.design.effects() else "no: the hardware is ideal",
            None: "cannot tell: the ideal design does not settle either",
        }
        unknown = (
            "no exact method can tell at this size" if self.design.problem else "the design states no problem"
        )
        right = {True: "yes", False: "no", None: f"unknown: {unknown}"}
        chip = ": ".join(self.chip_check)
        if self.demand == "strict" and self.chip_check.verdict != "fail" and self.shortfall:
            chip = f"fail: {self.reason}"
        return {
            "Does SPICE match the model?": ": ".join(self.model_check),
            "Does the chip do its job?": None if self.findings else chip,
            "Do imperfections change the answer?": changed[self.hardware_changes_answer],
            "Is the answer right?": right[self.answer_is_right],
        }

    def check_section(self) -> Section:
        facts = {
            "result in ngspice": self.reading.describe(),
            "largest error": str(self.worst),
            "numerical floor": f"{self.numerical_floor:.1e}",
            "local error": f"{self.local_error:.1e}",
            "energy fell": {True: "yes", False: "no", None: None}[self.energy_fell],
            "method": self.method,
            **(self.allowance.facts() if self.allowance else {}),
        }
        neurons = [*[each.neuron for each in self.findings if each.neuron is not None][:4], self.worst.neuron]
        picture = Picture(
            "The dashed ODE lies on ngspice's waveforms where they agree. The error is the worst neuron's.",
            lambda: overlay_figure(self.spice, self.ode, self.energy, self.numerical_floor, neurons),
        )
        return Section("The check", picture=picture, facts=facts, notes=self.notes)
