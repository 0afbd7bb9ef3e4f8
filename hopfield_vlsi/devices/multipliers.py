"""Multipliers that multiply through subcircuits, as they do under a PDK's own ngspice settings.

Plain ngspice lets an instance's ``m=`` replace every ``m=`` inside it, so xschem's ``m=1`` undoes ``m=4``.
"""

import re

from hopfield_vlsi.spice.deck import Deck, Statement, Subcircuit

_MULTIPLIER = re.compile(r"(?<=\s)m\s*=\s*(?:\{([^{}]*)\}|'([^']*)'|(\S+))", re.IGNORECASE)
_MULTIPLIED = re.compile(r"[cdfgijlmqrxz]|b\S*\s+\S+\s+\S+\s+i\s*=", re.IGNORECASE)
"""The parts that ngspice can multiply. A voltage is the same however many sources give it."""


def with_multipliers(library: Deck) -> Deck:
    """Give each subcircuit that is multiplied a parameter m, and multiply its parts by it."""
    calls = ((scope, part) for scope, part in library.walk() if part.kind == "x")
    pending = [scope.called(part) for scope, part in calls if _MULTIPLIER.search(part.text)]
    multiplied = set[Deck]()
    while pending:
        if (cell := pending.pop()) and cell not in multiplied and not _declares_multiplier(cell):
            multiplied.add(cell)
            pending += [cell.called(part) for part in cell.parts() if part.kind == "x"]
    return Deck(_scaled(each) if scope in multiplied else each for scope, each in library.walk())


def _declares_multiplier(cell: Subcircuit) -> bool:
    """Then m is a parameter like any other, which the subcircuit puts to use itself."""
    own = (each for each in cell.body() if isinstance(each, Statement))
    return any(each.kind in (".subckt", ".param") and _MULTIPLIER.search(each.text) for each in own)


def _scaled(statement: Statement) -> Statement:
    text = statement.text
    if statement.kind == ".subckt":
        text += " m=1"
    elif _MULTIPLIED.match(text):
        text, found = _MULTIPLIER.subn(lambda own: f"m={{m*({own[own.lastindex or 0]})}}", text)
        text += "" if found else " m={m}"
    return statement._replace(text=text)
