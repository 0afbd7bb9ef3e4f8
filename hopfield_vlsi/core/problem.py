"""What every problem offers to the engines and studies. Problems know nothing of ohms or engines."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
lazy from matplotlib.figure import Figure

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.pages.page import Facts
lazy from hopfield_vlsi.pages.style import outputs_figure

NOT_SETTLED = "the outputs had not settled"
_LISTED = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class Answer:
    """What one run's outputs say, unrepaired. Each problem adds its own fields.

    `cost` ranks valid answers, lowest first. `reason` says why an answer is not valid.
    """

    valid: bool
    cost: float | None = None
    reason: str | None = None

    def summary(self) -> dict[str, Any]:
        """Return the answer as plain values, for JSON."""
        return {key: np.asarray(value).tolist() for key, value in vars(self).items() if key != "cost"}


class Trials(NamedTuple):
    """The `answers` of K runs and their final `outputs`, shape (K, N), as a problem is asked to show them.

    `shown` is the best trial, or the first if none is valid. `seconds` is a trial's mean circuit time, and
    `ideal` the outputs of the design on ideal hardware, where they are known.
    """

    answers: Sequence[Any]
    outputs: Array
    shown: int = 0
    seconds: float | None = None
    ideal: Array | None = None

    @property
    def answer(self) -> Any:
        return self.answers[self.shown]


class Problem(ABC):
    """Builds a network, and reads and scores its outputs."""

    has_one_answer: ClassVar[bool] = True
    """False where a valid answer short of the optimum is still of use, as a tour or a cut is."""
    key_facts: ClassVar[tuple[str, ...]] = ()
    """The labels of the `facts` that lead a page; by default the first."""

    @property
    @abstractmethod
    def network(self) -> Network: ...

    @property
    @abstractmethod
    def transient(self) -> Transient:
        """How the network is started and annealed."""

    @abstractmethod
    def decode(self, outputs: Array, settled: bool = True) -> Answer:
        """Read dimensionless outputs of shape (N,). A run that has not settled gives no valid answer."""

    @abstractmethod
    def is_right(self, answer: Answer) -> bool | None:
        """Judge an answer without the network; None where no exact method is quick enough to tell."""

    @property
    def least_cost(self) -> float | None:
        """The cost of the best answer, where that is known."""
        return None

    def gap(self, answer: Answer) -> float | None:
        """Return the share of the optimum's cost by which a valid answer misses it, where both are known."""
        if self.has_one_answer or not answer.valid or answer.cost is None or self.least_cost is None:
            return None
        if self.is_right(answer):
            return 0.0
        return (answer.cost - self.least_cost) / abs(self.least_cost) if self.least_cost else None

    def facts(self, trials: Trials) -> Facts:
        """Return labelled values for a page; by default the best answer's fields, the single values first."""
        if not trials.answer.valid:
            return {"result": "no valid trial"}
        fields = [(k, v) for k, v in vars(trials.answer).items() if k not in ("valid", "cost", "reason")]
        single = {
            k if isinstance(v, str) else f"best {k}": f"{v:.12g}" if isinstance(v, float) else v
            for k, v in fields
            if not np.ndim(v)
        }
        return single | {
            k: np.array2string(np.ravel(v), threshold=_LISTED, max_line_width=1000)
            for k, v in fields
            if np.ndim(v)
        }

    def figure(self, trials: Trials) -> Figure:
        """Draw the answer; by default the outputs of the best trial."""
        return outputs_figure(trials.outputs[trials.shown], trials.ideal)

    def verdict(self, answer: Answer) -> str | None:
        """Return any verdict against the best answer. A search may end short of the optimum."""
        right = self.is_right(answer) if answer.valid and self.has_one_answer else answer.valid
        return None if right or right is None else "fail"

    def stimuli(self) -> Sequence[Problem]:
        """Every case that a good chip must get right. They share `network` and differ in `transient`."""
        return [self]

    def drawn_starts(self, seed: int, chips: range) -> Array | None:
        """Return the start that each chip draws, shape (K, N), or None if all have that of `transient`."""
        return None

    def on_chip(self, seed: int, chip: int) -> Problem:
        """Return the problem with the cases that one chip draws. Chip 0 has those of the problem itself."""
        return self

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        """Say which rows of settled `outputs`, shape (K, N), count as good in a yield study.

        By default those that are valid and cost no more than a share `within` above the `reference`.
        """
        best = np.inf if reference.cost is None else reference.cost
        limit = best + (within + 1e-9) * abs(best)
        return np.array([a.valid and (a.cost or 0.0) <= limit for a in map(self.decode, outputs)], dtype=bool)

    def accepts_from(self, starts: Array, outputs: Array, reference: Answer, within: float) -> Mask:
        """As `accepts`, for runs that each began on their own row of `drawn_starts`."""
        return self.accepts(outputs, reference, within)
