"""Recognising a miswired amplifier by the rows that it feeds, so that its synapses are not blamed."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from hopfield_vlsi.auditing.outputs import Output
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.core.circuit import Circuit

Column = tuple[int, int]
"""A neuron, and the sign of one of its outputs."""
_FITS, _FITS_WELL = 0.5, 0.8
_ROWS_TO_TELL = 4


def with_columns_recognised(wiring: Wiring, outputs: dict[str, Output], design: Circuit) -> dict[str, Output]:
    """Give a dead, inverted or crossed output the column that the design has for its rows."""
    designed = _columns(wiring, design)
    fed = {node: set(rows) for node, rows in wiring.feeds.items()}
    live = {
        node: (out.neuron, out.sign)
        for node in fed
        if (out := outputs[node]).curve and out.neuron is not None
    }
    odd = [node for node, column in live.items() if _overlap(fed[node], designed.get(column, set())) < _FITS]
    stages = defaultdict(list)
    for node in odd:
        stages[outputs[node].parent or outputs[node].source].append(outputs[node])
    found = dict(outputs)
    for stage in stages.values():
        found |= {output.node: output for output in _rewired(wiring, stage, fed, designed)}

    for node in live:
        designed.get((found[node].neuron or 0, found[node].sign), set()).difference_update(fed[node])
    unfed = {column: rows for column, rows in designed.items() if rows}
    for node in [node for node in fed if node not in live]:
        if column := _best(fed[node], unfed):
            trouble = f"does not follow {wiring.state[column[0]]}"
            found[node] = replace(outputs[node], neuron=column[0], sign=column[1], trouble=trouble)
    return found


def _rewired(
    wiring: Wiring, stage: list[Output], fed: dict[str, set[int]], designed: dict[Column, set[int]]
) -> list[Output]:
    """Explain an amplifier's misplaced outputs together. One synapse on the wrong output is its own fault."""

    def fit(j: int, flip: int) -> float:
        return fmean(_overlap(fed[out.node], designed.get((j, flip * out.sign), set())) for out in stage)

    own, rows = stage[0].neuron or 0, sum(len(fed[output.node]) for output in stage)
    if rows > 1 and fit(own, -1) > _FITS:
        return [replace(output, sign=-output.sign, trouble="has the wrong polarity") for output in stage]
    j = max(range(wiring.size), key=lambda j: fit(j, 1))
    if rows >= _ROWS_TO_TELL and fit(j, 1) > _FITS_WELL:
        trouble = f"follows {wiring.state[own]}, not {wiring.state[j]}"
        return [replace(output, neuron=j, curve=None, trouble=trouble) for output in stage]
    return []


def _columns(wiring: Wiring, design: Circuit) -> dict[Column, set[int]]:
    """The rows that each output should feed. An integrator inverts, so there the signs are swapped."""
    entries, columns = design.conductance.tocoo(), dict[Column, set[int]]()
    for i, j, positive in zip(
        entries.row.tolist(), entries.col.tolist(), (entries.data > 0).tolist(), strict=True
    ):
        columns.setdefault((j, wiring.sign if positive else -wiring.sign), set()).add(i)
    return columns


def _overlap(rows: set[int], others: set[int]) -> float:
    return len(rows & others) / len(rows | others)


def _best(rows: set[int], columns: dict[Column, set[int]]) -> Column | None:
    best = max(columns, key=lambda column: _overlap(rows, columns[column]), default=None)
    return best if best and _overlap(rows, columns[best]) > _FITS else None
