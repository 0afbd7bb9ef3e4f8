"""The scales in which somebody else built a network.

Each row may have its own conductance scale and its own node voltage scale. Every part votes for them,
and medians decide, so that a few faults move nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from hopfield_vlsi.auditing.curves import TransferCurve
from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit

_CLEAR_MAJORITY = 2
_SCATTER_MARGIN = 8
_LEAST_DOUBT = 1e-7  # the amplifiers' curves are measured no better


@dataclass(frozen=True, eq=False)
class Scaling:
    """The netlist's `siemens` and node `volts`, shape (N,), and its `swing`, per those of our own parts.

    `doubt` is the share of a node's conductance that rounded values leave undecided.
    """

    siemens: Array
    volts: Array
    swing: float = 1.0
    doubt: float = 0.0

    @classmethod
    def unity(cls, size: int) -> Scaling:
        return cls(np.ones(size), np.ones(size))

    @property
    def node(self) -> Array:
        """The scale of each node's capacitance and of its whole conductance."""
        return self.siemens * self.swing / self.volts


@dataclass(frozen=True, eq=False)
class Totals:
    """Farads, siemens to ground and bias amperes, shape (N,)."""

    capacitance: Array
    leak: Array
    bias: Array


def decay(circuit: Circuit) -> Array:
    """The siemens that drain each node."""
    return circuit.node_conductance if circuit.topology == "passive" else 1 / circuit.leak_resistance


def amplifier_swing(curve: TransferCurve, design: Circuit) -> float:
    """Where only the inverting output feeds synapses, its curve holds the inverter's gain too."""
    return curve.swing if curve.swing > 0 else -curve.swing / design.amplifier.inverter_gain


def infer(
    found: Extraction, totals: Totals, design: Circuit, wanted: Totals, tolerances: Tolerances
) -> Scaling:
    curves, size = found.amplifiers, design.size
    leeway = tolerances.leeway(found.misfit)
    swings = [
        amplifier_swing(curve, design) / design.swing for curve in curves.values() if curve.shape.saturates
    ]
    swing = median_low(swings or [1.0])
    gains = np.array([curves[j].gain if j in curves else np.nan for j in range(size)])
    synapses = _synapse_votes(found, design)
    with np.errstate(divide="ignore", invalid="ignore"):
        by_bias = totals.bias / wanted.bias
        by_capacitor = totals.capacitance / wanted.capacitance
        by_gain = design.gain / gains
        # An imitation of the law has no exact swing or gain, so there the passive parts have the say.
        typical = np.array([median_low(votes or [np.nan]) for votes in synapses])
        swing *= _shared_factor(by_bias / typical / swing, leeway)
        by_gain *= _shared_factor(typical * swing / by_capacitor / by_gain, leeway)
        loading = abs(design.conductance).sum(axis=1) * found.wiring.passive
        others = np.column_stack([by_bias / swing, by_capacitor * by_gain / swing])
        # A bias, a capacitor and a leak that agree are no accident, whereas synapses share their parameters.
        witnesses = np.column_stack([others, totals.leak / (swing / by_gain * decay(design) - loading)])
        agreed = np.ptp(np.log(witnesses), axis=1) < tolerances.parts
        evidence = zip(synapses, others.tolist(), agreed, strict=True)
        siemens = _elect(
            [rest * (1 + sure * len(own)) + own for own, rest, sure in evidence], design, tolerances
        )
        by_leak = (totals.leak + siemens * loading) / decay(design)
        votes = np.column_stack([siemens * swing / by_capacitor, siemens * swing / by_leak, by_gain])
        volts = _elect(votes.tolist(), design, tolerances)
        gaps = _valid(np.abs(by_leak * volts / siemens / swing - 1) + 1e-12)
        gaps_between = _valid(np.abs(by_leak / by_capacitor - 1) + 1e-12)
    doubt = _SCATTER_MARGIN * max(median_low(gaps or [0.0]), median_low(gaps_between or [0.0]))
    return Scaling(siemens, volts, swing, min(doubt + _LEAST_DOUBT, tolerances.most))


def _shared_factor(ratios: Sequence[float] | Array, leeway: float) -> float:
    """Return the factor that most `ratios` share, if it is within `leeway` of 1; otherwise 1."""
    factor = median_low(_valid(ratios) or [1.0])
    return factor if abs(factor - 1) <= leeway else 1.0


def _synapse_votes(found: Extraction, design: Circuit) -> list[list[float]]:
    ratios = abs(found.conductance).multiply(abs(design.conductance).power(-1.0)).tocsr()
    return [votes.tolist() for votes in np.split(ratios.data, ratios.indptr[1:-1])]


def _valid(votes: Sequence[float] | Array) -> list[float]:
    return [float(vote) for vote in votes if 0 < vote < np.inf]


def _elect(votes: list[list[float]], design: Circuit, tolerances: Tolerances) -> Array:
    """Where most rows of a population share a scale, a row departs from it only if all its parts do."""

    def support(scale: float, voters: list[float]) -> int:
        return sum(abs(vote / scale - 1) <= tolerances.parts for vote in voters)

    elected = []
    for _, members in design.activation.groups:
        rows = [_valid(row) for row in votes[members]]
        common = median_low([vote for row in rows for vote in row] or [1.0])
        own = [median_low(row or [common]) for row in rows]
        uniform = 2 * support(common, own) > len(rows)
        for row, scale in zip(rows, own, strict=True):
            lead = support(scale, row) - support(common, row)
            departs = lead >= _CLEAR_MAJORITY and not support(common, row) if uniform else lead >= 0
            elected.append(scale if departs else common)
    return np.array(elected)
