"""The voltage that a single-supply circuit counts from."""

from collections import Counter
from dataclasses import replace

import numpy as np

from hopfield_vlsi.auditing.curves import steep_part
from hopfield_vlsi.auditing.probing import ProbedDeck

_POINTS = 101
_LEAST_VOLTS = 0.2  # a lower threshold is an offset
_NEAR = 0.2
_STEADY = 1e-3


def referenced(probe: ProbedDeck, designed: float | None = None) -> ProbedDeck:
    """Count volts from the steady node that the amplifiers switch at, or from half the supply, if they do.

    A supply at the `designed` volts needs no search.
    """
    wiring = probe.wiring
    top = max(wiring.rails)
    if top < _LEAST_VOLTS or min(wiring.rails) < -top / 2:
        return probe
    if designed is not None and any(abs(volts - designed) < _STEADY for volts in wiring.supplies.values()):
        middle, steady = designed, dict[str, float]()
    else:
        middle, steady = _measure(probe, top if wiring.has_semiconductors else 2 * top)
    levels = {"": top / 2} | steady | wiring.supplies
    near = [n for n, volts in levels.items() if volts >= _LEAST_VOLTS and abs(middle / volts - 1) < _NEAR]
    if not near:
        return probe
    uses = Counter(node for part in wiring.elements for node in part.nodes)
    node = max(near, key=uses.__getitem__)
    supplies = {each: levels[each] - levels[node] for each in (*wiring.supplies, node) if each}
    return replace(probe, wiring=replace(wiring, supplies=supplies, reference=levels[node]))


def _measure(probe: ProbedDeck, reach: float) -> tuple[float, dict[str, float]]:
    """Return the input at which the median output is half way, and the volts of feeds that never move.

    Where op-amps hold the summing nodes, the first is the level that they hold.
    """
    wiring, zeros = probe.wiring, np.zeros(probe.wiring.size)
    if not wiring.passive:
        return float(np.median(probe.dc_sweep(zeros, zeros, 1, 3).volts(wiring.summing))), {}
    sweep = probe.dc_sweep(zeros, zeros + reach / np.sinh(1), 1, _POINTS)
    u = np.median(sweep.volts(wiring.state), axis=1)
    feeds = dict(zip(wiring.feeds, sweep.volts([*wiring.feeds]).T, strict=True))
    steady = {node: float(np.median(v)) for node, v in feeds.items() if np.ptp(v) < _STEADY * reach}
    middles = [steep_part(u, v)[0] for node, v in feeds.items() if node not in steady]
    if not middles:  # with no synapse, the leaks say where the states rest
        leaks = [wiring.supplies.get(end) for node in wiring.summing for end in wiring.resistors[node]]
        middles = [volts for volts in leaks if volts is not None]
    return float(np.median(middles or [0.0])), steady
