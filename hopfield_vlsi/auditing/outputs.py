"""The amplifier outputs that feed the synapses: whose they are, their polarity, and their curves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from hopfield_vlsi.auditing.curves import Shape, TransferCurve, best_fit, fit, steep_part
from hopfield_vlsi.auditing.probing import ProbedDeck, Waveforms
from hopfield_vlsi.auditing.signal_paths import SignalPaths
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.spice.branches import Branch

_FINEST_VOLTS, _WIDEST_VOLTS = 1e-5, 100.0
_COARSE_POINTS, _CURVE_POINTS = 61, 41
_CURVE_REACH = 3.2  # sinh(3.2) half-widths either side reach well into saturation
_STILL_VOLTS = 1e-7
_WITHIN_REACH = 0.75  # of its supply; an op-amp that is asked for more may not converge


@dataclass(frozen=True, eq=False)
class Output:
    """A node that feeds synapses from `source`, through any output `resistance`.

    `sign` is -1 on an inverting output. `parent` is the source of the output that it is made from, if any.
    With no `curve` it does not follow its `neuron`. `trouble` says what is wrong with its wiring.
    """

    node: str
    source: str
    resistance: Branch | None
    neuron: int | None
    sign: int = 0
    curve: TransferCurve | None = None
    parent: str | None = None
    trouble: str | None = None


@dataclass(frozen=True, eq=False)
class Survey:
    """The `outputs` by node, and the DC `sweep` that measured them: `unit` volts a step about `centre`."""

    outputs: dict[str, Output]
    paths: SignalPaths
    sweep: Waveforms
    centre: Array
    unit: Array

    def transfer(self, output: Output) -> Array:
        """Return the volts of an output's neuron and of its source along the sweep, shape (2, points)."""
        return self.sweep.volts([self.sweep.wiring.state[output.neuron or 0], output.source]).T

    @cached_property
    def by_source(self) -> dict[str, Output]:
        return {output.source: output for output in self.outputs.values()}


def survey(probe: ProbedDeck, design: Circuit | None) -> Survey:
    """Sweep once over every decade to find each amplifier's steep part, and again across that part."""
    wiring, zeros = probe.wiring, np.zeros(probe.wiring.size)
    limit = _input_limit(wiring, design)
    coarse = probe.dc_sweep(zeros, zeros + _FINEST_VOLTS, np.arcsinh(limit / _FINEST_VOLTS), _COARSE_POINTS)
    spans = np.ptp(coarse.plot.data, axis=0)
    still = {node for node, column in coarse.plot.columns.items() if spans[column] < _STILL_VOLTS}
    paths = SignalPaths(wiring, still)
    sources = {node: wiring.source_of(node) for node in [*wiring.feeds, *wiring.named]}
    sources |= {node: (node, None) for node in _unused_outputs(wiring, paths, sources)}
    owners = {node: wiring.named.get(node, paths.neuron(source)) for node, (source, _) in sources.items()}
    live = {n: j for n, j in owners.items() if j is not None and sources[n][0] not in still}

    shapes = _shapes(design) if design else None
    centre, unit = _windows(coarse, [(sources[node][0], j) for node, j in live.items()], design, limit)
    sweep = probe.dc_sweep(centre, unit, _CURVE_REACH, _CURVE_POINTS)
    fitted, states = cache(_fitted), sweep.volts(wiring.state)  # most amplifiers have the same curve
    live = {node: j for node, j in live.items() if not follows_input(sweep, node)}
    boundaries = {node for pin in live for node in (pin, sources[pin][0])}
    outputs = {}
    for node, (source, resistance) in sources.items():
        outputs[node] = Output(node, source, resistance, owners[node])
        if node in live:
            j, v = live[node], sweep.volts([source])[:, 0]
            curve = fitted(tuple(states[:, j]), tuple(v), shapes[j] if shapes else None)
            parent, _ = paths.stage(source, boundaries)
            parent = sources[parent][0] if parent in sources else parent
            outputs[node] = Output(node, source, resistance, j, 1 if curve.swing > 0 else -1, curve, parent)
    return Survey(outputs, paths, sweep, centre, unit)


def straight_line(sweep: Waveforms, node: str, i: int) -> tuple[float, float] | None:
    """Return a node's volts at zero input and its slope against neuron i's state, if that is all it does."""
    u, v = sweep.volts([sweep.wiring.state[i], node]).T
    if np.ptp(v) < _STILL_VOLTS:
        return float(v[0]), 0.0
    slope, level = np.polyfit(u, v, 1) if np.ptp(u) else (np.inf, 0.0)
    straight = abs(slope) < 1.01 and np.abs(level + slope * u - v).max() < 0.01 * np.ptp(u)
    return (float(level), float(slope)) if straight else None


def follows_input(sweep: Waveforms, node: str) -> bool:
    """Whether a node is the far end of an amplifier's input resistor, and no output."""
    wiring = sweep.wiring
    rows = wiring.feeds.get(node, [])
    passive = len(rows) == 1 and node in wiring.devices and wiring.source_of(node)[0] not in wiring.drivers
    return passive and straight_line(sweep, node, rows[0]) is not None


def _input_limit(wiring: Wiring, design: Circuit | None) -> float:
    """Transistors and op-amps are kept between their supplies."""
    supply = max(map(abs, wiring.rails))
    if supply and wiring.has_semiconductors:
        return supply if wiring.passive else _WITHIN_REACH * supply
    rail = design.amplifier.rail if design and not wiring.passive else None
    return rail or _WIDEST_VOLTS


def _unused_outputs(
    wiring: Wiring, paths: SignalPaths, used: dict[str, tuple[str, Branch | None]]
) -> list[str]:
    """For each neuron that feeds no synapse, its outermost driven node, unless a macromodel hides that."""
    served, depths = {paths.neuron(node) for node in used}, dict[int | None, int]()
    found: dict[int | None, str] = {}
    for node in sorted(paths.nodes(), key=lambda node: node.count(".") + ("_int" in node)):
        if (j := paths.neuron(node)) not in served and node not in wiring.neuron_at:
            outermost = depths.setdefault(j, node.count("."))
            ends = (end for end in wiring.resistors[node] if end not in wiring.devices)
            if node in wiring.drivers and any(each.count(".") == outermost for each in (node, *ends)):
                found.setdefault(j, node)
    return list(found.values())


def _fitted(u: tuple[float, ...], v: tuple[float, ...], shape: Shape | None) -> TransferCurve:
    return fit(np.array(u), np.array(v), shape) if shape else best_fit(np.array(u), np.array(v))


def _shapes(design: Circuit) -> list[Shape]:
    limits = design.swing, design.amplifier.rail or np.inf, design.amplifier.inverter_gain
    return [Shape(p.law, *limits) for p in design.activation.populations for _ in range(p.size)]


def _windows(
    coarse: Waveforms, outputs: Sequence[tuple[str, int]], design: Circuit | None, limit: float
) -> tuple[Array, Array]:
    """Centre each neuron's sweep on the steepest of its outputs, if it has one that saturates."""
    size, states = coarse.wiring.size, coarse.volts(coarse.wiring.state)
    steep = defaultdict(list)
    for node, j in outputs:
        steep[j].append(steep_part(states[:, j], coarse.volts([node])[:, 0]))
    centre, width = np.zeros(size), 1 / design.gain if design else np.ones(size)
    for j, parts in steep.items():
        if (steepest := min(parts, key=lambda part: part[1]))[1] < 0.4 * limit:
            centre[j], width[j] = steepest
    return centre, np.minimum(width / 2, np.maximum(limit - abs(centre), 0.1 * limit) / np.sinh(_CURVE_REACH))
