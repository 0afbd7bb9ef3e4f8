"""The transient check: does ngspice, running the file itself, find the currents that its parts list implies?

The comparison ties the extracted parts to the design. This ties them to the simulator, and so sees whatever
the listing hides: a clamp diode, a resistor model, a misread value.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.probing import Waveforms
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import Finding
from hopfield_vlsi.core.units import si
from hopfield_vlsi.spice.steps import Steps
from hopfield_vlsi.verification.kcl import RESIDUAL_LIMIT

_TIME_CONSTANTS = 60
_AMPLITUDE = 4  # in the sweep's units, which takes a tanh to 98% of its swing
_EXERCISED = 0.1


@dataclass(frozen=True, eq=False)
class TransientCheck:
    """`coverage` is the share of the design's synapses that had a tenth of their swing or more across them.

    `smallest_fault` is the share by which any of those could be off and show, and `typical_fault` that of
    the median one. `lag` is the seconds by which the slowest output trails its DC curve.
    """

    coverage: float
    smallest_fault: float | None
    typical_fault: float | None
    lag: float
    findings: list[Finding]


def check_transient(
    found: Extraction, design: Circuit, tolerances: Tolerances, seed: int = 0
) -> TransientCheck:
    """Drive each state at its own frequency, and take the KCL residual on ngspice's own steps."""
    survey, size = found.survey, design.size
    stop = _TIME_CONSTANTS * float(np.median(design.time_constants))
    random = np.random.default_rng(seed)
    hertz, degrees = (1 + random.permutation(size) / size) / stop, random.uniform(0, 360, size)
    findings, visible, lags = list[Finding](), list[float](), list[float]()
    for waves in found.probe.transient(survey.centre, _AMPLITUDE * survey.unit, hertz, degrees, stop):
        rows = waves.block.rows
        charge, inflow, peaks = np.moveaxis(np.array([_kcl_terms(found, waves, i) for i in rows]), 0, -1)
        steps = Steps(waves.plot.sweep, np.ones((len(charge) - 1, 1)))
        residuals = np.abs(steps.slope(charge) - steps.mean(inflow)).max(axis=0)
        for i, amperes, peak in zip(rows, residuals, peaks.max(axis=0), strict=True):
            # A transistor's input current is in no list, and is held to the tolerance of its curve.
            share = tolerances.curve if found.wiring.loads(found.wiring.summing[i]) else RESIDUAL_LIMIT
            limit = share * peak + _inner_currents(waves, steps, i)
            if found.intake:
                limit += found.intake.farads * np.abs(steps.slope(waves.volts([found.wiring.state[i]]))).max()
            findings += [_blame(found, i, amperes)] if amperes > limit and i not in found.wiring.held else []
            visible += _visible_faults(found, design, waves, steps, i, limit)
        lags = lags or list(_lags(found, waves, steps))
    smallest, typical = (max(visible), float(np.median(visible))) if visible else (None, None)
    coverage = len(visible) / design.conductance.nnz if design.conductance.nnz else 1.0
    return TransientCheck(coverage, smallest, typical, max(lags, default=0.0), findings)


def _kcl_terms(found: Extraction, waves: Waveforms, i: int) -> tuple[Array, Array, Array]:
    """Return a summing node's charge, the net amperes into it, and its largest single current."""
    wiring, (amperes, siemens) = found.wiring, found.rows[i].hidden
    others = wiring.amperes(i) + amperes - siemens * waves.volts([wiring.state[i]])[:, 0]
    if found.intake and wiring.loads(wiring.summing[i]):
        others -= found.intake.amperes(i, waves.volts([wiring.state[i]])[:, 0])
    currents = np.column_stack([waves.inflows(i), waves.injected[:, i], others])
    return waves.charges(wiring.summing[i]).sum(axis=1), currents.sum(axis=1), np.abs(currents).max(axis=1)


def _inner_currents(waves: Waveforms, steps: Steps, i: int) -> float:
    """The most that capacitors inside strings of resistors, which were reduced away, can add to a row."""
    wiring, summing = waves.wiring, waves.wiring.summing[i]
    strings = ((end, branch) for end, branch in wiring.resistors[summing].items() if branch.members)
    inner = {
        node for end, b in strings for part in b.elements for node in part.nodes if node not in (end, summing)
    }
    loaded = (node for node in inner if wiring.capacitors.get(node))
    return sum(float(np.abs(steps.slope(waves.charges(node))).max(axis=0).sum()) for node in loaded)


def _blame(found: Extraction, i: int, amperes: float) -> Finding:
    node = found.wiring.summing[i]
    current, loads = f"up to {si(amperes, 'A')} at {node}", found.wiring.loads(node)
    if names := " + ".join(device.name for device in loads):
        message = f"{names} passes {current} that is not in the design"
    else:
        message = f"ngspice finds {current} that the parts as listed do not explain"
    return Finding(names or node, message, i, ambiguous=len(loads) != 1)


def _visible_faults(
    found: Extraction, design: Circuit, waves: Waveforms, steps: Steps, i: int, limit: float
) -> list[float]:
    """For each exercised synapse of the design's row, the share of its current that `limit` amounts to."""
    matrix, synapses = design.conductance, found.rows[i].synapses
    designed = set(matrix.indices[matrix.indptr[i] : matrix.indptr[i + 1]].tolist())
    present = {
        j: (output.node, branch.admittance, abs(output.curve.swing))
        for (j, _), ((output, branch), *_) in synapses.items()
        if j in designed and output.curve
    }
    if not present:
        return []
    nodes, siemens, swings = zip(*present.values(), strict=True)
    across = np.abs(steps.mean(waves.volts(nodes) - waves.volts([found.wiring.summing[i]]))).max(axis=0)
    return (limit / (across * siemens)[across >= _EXERCISED * np.array(swings)]).tolist()


def _lags(found: Extraction, waves: Waveforms, steps: Steps) -> Iterator[float]:
    """Fit ``curve(u) - v = lag dv/dt``, which is exact for one pole."""
    for output in found.survey.outputs.values():
        if output.curve and output.neuron is not None:
            u, v = np.hsplit(waves.volts([found.wiring.state[output.neuron], output.source]), 2)
            slope, behind = steps.slope(v)[:, 0], steps.mean(output.curve(u) - v)[:, 0]
            yield max(float(behind @ slope / (slope @ slope or 1.0)), 0.0)
