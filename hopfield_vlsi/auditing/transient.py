"""The transient check: does ngspice, running the file itself, find the currents that its parts list implies?

The comparison ties the extracted parts to the design. This ties them to the simulator, and so sees whatever
the listing hides: a clamp diode, a resistor model, a misread value.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.probing import Record
from hopfield_vlsi.auditing.rows import inflows
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.units import si
from hopfield_vlsi.verification.finding import Finding
from hopfield_vlsi.verification.local import CURRENT_LIMIT
from hopfield_vlsi.verification.steps import Steps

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
    """Drive each state at its own frequency, and test Kirchhoff's current law on ngspice's own steps."""
    survey, size = found.survey, design.size
    stop = _TIME_CONSTANTS * float(np.median(design.time_constants))
    random = np.random.default_rng(seed)
    hertz, degrees = (1 + random.permutation(size) / size) / stop, random.uniform(0, 360, size)
    record = found.probe.shake(survey.centre, _AMPLITUDE * survey.unit, hertz, degrees, stop)

    charge, inflow, peaks = np.moveaxis(np.array(list(_balances(found, record))), 0, -1)
    steps = Steps.fitted(record.plot.sweep, charge, inflow)
    unexplained = np.abs(steps.slope(charge) - steps.mean(inflow)).max(axis=0)
    loaded = np.array([bool(found.wiring.loads(node)) for node in found.wiring.summing])
    limits = np.where(loaded, tolerances.curve, CURRENT_LIMIT) * peaks.max(axis=0) + _unlisted(record, steps)
    findings = [_blame(found, i, unexplained[i]) for i in np.flatnonzero(unexplained > limits).tolist()]

    visible = np.array(list(_visible_faults(found, design, record, steps, limits)))
    smallest, typical = (float(visible.max()), float(np.median(visible))) if visible.size else (None, None)
    coverage = len(visible) / design.conductance.nnz if design.conductance.nnz else 1.0
    return TransientCheck(
        coverage, smallest, typical, max(_lags(found, record, steps), default=0.0), findings
    )


def _balances(found: Extraction, record: Record) -> Iterator[tuple[Array, Array, Array]]:
    """Yield each summing node's charge, the net amperes into it, and its largest single current."""
    wiring, injected = found.wiring, record.injected
    for i, (node, row) in enumerate(zip(wiring.summing, found.rows, strict=True)):
        capacitors = wiring.capacitors[node]
        volts = record.volts([node, *capacitors])
        charge = (volts[:, :1] - volts[:, 1:]) @ [branch.admittance for branch in capacitors.values()]
        steady = sum(source.admittance for source in wiring.currents[i]) + row.hidden[0]
        hidden = row.hidden[1] * record.volts([wiring.state[i]])[:, 0]
        currents = np.column_stack([inflows(record, i), injected[:, i], steady - hidden])
        yield charge, currents.sum(axis=1), np.abs(currents).max(axis=1)


def _unlisted(record: Record, steps: Steps) -> Array:
    """The most that capacitors inside strings of resistors, which were reduced away, can add to each row."""
    wiring, amperes = record.wiring, np.zeros(record.wiring.size)
    inner = {node for node, ends in wiring.capacitors.items() if ends and not wiring.resistors.get(node)}
    inner -= wiring.supplies.keys()
    for i, summing in enumerate(wiring.summing if inner else ()):
        parts = (part for branch in wiring.resistors[summing].values() for part in branch.elements)
        for node in inner.intersection(node for part in parts for node in part.nodes):
            volts = record.volts([node, *wiring.capacitors[node]])
            slews = np.abs(steps.slope(volts[:, :1] - volts[:, 1:])).max(axis=0)
            amperes[i] += slews @ [branch.admittance for branch in wiring.capacitors[node].values()]
    return amperes


def _blame(found: Extraction, i: int, amperes: float) -> Finding:
    node = found.wiring.summing[i]
    current = f"up to {si(amperes, 'A')} at {node}"
    if loads := [device.name for device in found.wiring.loads(node)]:
        names = " + ".join(loads)
        return Finding(names, f"{names} passes {current} that is not in the design", i, None, len(loads) > 1)
    return Finding(node, f"ngspice finds {current} that the parts as listed do not explain", i, None, True)


def _visible_faults(
    found: Extraction, design: Circuit, record: Record, steps: Steps, limits: Array
) -> Iterator[float]:
    """Yield, for each exercised synapse of the design, the share of its current that the limit amounts to."""
    matrix = design.conductance
    for i, row in enumerate(found.rows):
        designed = set(matrix.indices[matrix.indptr[i] : matrix.indptr[i + 1]].tolist())
        present = {
            j: pairs[0] for (j, _), pairs in row.synapses.items() if j in designed and pairs[0][0].curve
        }
        volts = record.volts([found.wiring.summing[i], *(output.node for output, _ in present.values())])
        across = np.abs(steps.mean(volts[:, 1:] - volts[:, :1])).max(axis=0)
        siemens = np.array([branch.admittance for _, branch in present.values()])
        swings = [abs(output.curve.swing) for output, _ in present.values() if output.curve]
        exercised = across >= _EXERCISED * np.array(swings)
        yield from (limits[i] / (siemens * across)[exercised]).tolist()


def _lags(found: Extraction, record: Record, steps: Steps) -> Iterator[float]:
    """Fit ``curve(u) - v = lag dv/dt``, which is exact for one pole."""
    for output in found.survey.outputs.values():
        if output.curve and output.neuron is not None:
            u, v = np.hsplit(record.volts([found.wiring.state[output.neuron], output.source]), 2)
            slope, behind = steps.slope(v)[:, 0], steps.mean(output.curve(u) - v)[:, 0]
            yield max(float(behind @ slope / (slope @ slope or 1.0)), 0.0)
