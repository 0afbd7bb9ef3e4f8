"""Recognising a miswired amplifier by the rows that it feeds, so that its synapses are not blamed."""

from collections import Counter
from dataclasses import replace

from hopfield_vlsi.auditing.outputs import Output
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.model.circuit import Circuit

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
    odd = {n: column for n, column in live.items() if _overlap(fed[n], designed.get(column, set())) < _FITS}
    flipped = {n for n, (j, sign) in odd.items() if _overlap(fed[n], designed.get((j, -sign), set())) > _FITS}
    evidence = Counter(live[node][0] for node in flipped for _ in fed[node])
    found = dict(outputs)
    for node, (j, sign) in odd.items():
        if node in flipped and evidence[j] > 1:
            found[node] = replace(outputs[node], sign=-sign, trouble="has the wrong polarity")
        elif len(fed[node]) >= _ROWS_TO_TELL and (column := _best(fed[node], designed, _FITS_WELL)):
            trouble = f"follows {wiring.state[j]}, not {wiring.state[column[0]]}"
            found[node] = replace(
                outputs[node], neuron=column[0], sign=column[1], curve=None, trouble=trouble
            )

    for node in live:
        designed.get((found[node].neuron or 0, found[node].sign), set()).difference_update(fed[node])
    unfed = {column: rows for column, rows in designed.items() if rows}
    for node in [node for node in fed if node not in live]:
        if column := _best(fed[node], unfed, _FITS):
            trouble = f"does not follow {wiring.state[column[0]]}"
            found[node] = replace(outputs[node], neuron=column[0], sign=column[1], trouble=trouble)
    return found


def _columns(wiring: Wiring, design: Circuit) -> dict[Column, set[int]]:
    """The rows that each output should feed. An integrator inverts, so there the signs are swapped."""
    entries, columns = design.conductance.tocoo(), dict[Column, set[int]]()
    sign = 1 if wiring.topology == "passive" else -1
    for i, j, positive in zip(
        entries.row.tolist(), entries.col.tolist(), (entries.data > 0).tolist(), strict=True
    ):
        columns.setdefault((j, sign if positive else -sign), set()).add(i)
    return columns


def _overlap(rows: set[int], others: set[int]) -> float:
    return len(rows & others) / len(rows | others)


def _best(rows: set[int], columns: dict[Column, set[int]], least: float) -> Column | None:
    best = max(columns, key=lambda column: _overlap(rows, columns[column]), default=None)
    return best if best and _overlap(rows, columns[best]) > least else None
