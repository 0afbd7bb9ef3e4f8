"""What every problem offers to the engines and studies. Problems know nothing of ohms or engines."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hopfield_vlsi.model.arrays import Array, Mask
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.transient import Transient

NOT_SETTLED = "the outputs had not settled"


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


class Problem(ABC):
    """Builds a network, and reads and scores its outputs."""

    has_one_answer: ClassVar[bool] = True
    """False where a valid answer short of the optimum is still of use, as a tour or a cut is."""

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

    def stimuli(self) -> Sequence[Problem]:
        """Every case that a good chip must get right. They share `network` and differ in `transient`."""
        return [self]

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        """Say which rows of settled `outputs`, shape (K, N), count as good in a yield study.

        By default those that are valid and cost no more than a share `within` above the `reference`.
        """
        best = np.inf if reference.cost is None else reference.cost
        limit = best + (within + 1e-9) * abs(best)
        return np.array([a.valid and (a.cost or 0.0) <= limit for a in map(self.decode, outputs)], dtype=bool)
