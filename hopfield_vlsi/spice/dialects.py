"""Rewriting what schematic editors export into what ngspice reads as it was meant."""

import re

from hopfield_vlsi.spice.deck import Deck

_SYMBOLS = str.maketrans({"\N{MICRO SIGN}": "u", "\N{GREEK SMALL LETTER MU}": "u"})
_SYMBOLS |= dict.fromkeys(map(ord, "\N{SECTION SIGN}\N{OHM SIGN}\N{GREEK CAPITAL LETTER OMEGA}"), "")
_FOREIGN_LETTER = re.compile(r"[^\x00-\x7f]")
_KICAD_NET = re.compile(r"\b(net|unconnected)-\(([^\s()]*)\)", re.IGNORECASE)
_INFIX_SUFFIX = re.compile(r"^([rcl]\S*\s+\S+\s+\S+\s+\d+)(meg|[rkmunp])(\d+)(?!\S)", re.IGNORECASE)
_IDEAL_EXTRA = re.compile(r"\s(?:[rl]ser|cpar)\s*=\s*0(?!\S)|\snoiseless\b|\s(?:tol|pwr)=\S+", re.IGNORECASE)
_TABLE_SOURCE = re.compile(
    r"^([eg]\S*\s+\S+\s+\S+)\s+(\S+)\s+(\S+)\s+(?:table|tbl)\s*=?\s*\((.*)\)$", re.IGNORECASE
)
_TABLE_CALL = re.compile(r"\btable\(((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+),([^()]*)\)", re.IGNORECASE)
_PSPICE_ONLY = re.compile(r"\b(?:if\s*\(|limit\s*\([^,]*,[^,]*,|[vi]switch\b)", re.IGNORECASE)


def translated(deck: Deck) -> Deck:
    """Return the deck with KiCad's net names and LTspice's values and tables in ngspice's spelling."""
    deck = deck.rewritten(_respelled)
    return deck if any(deck.parts()) else Deck([deck, *_top_cell(deck)], deck.removed, deck.uic)


def needs_pspice(deck: Deck) -> bool:
    """Whether the deck uses functions or switches that ngspice has only in its PSpice mode."""
    return any(_PSPICE_ONLY.search(line) for line in deck.lines if not line.lower().startswith((".if", "r")))


def spelled(text: str) -> str:
    """Respell the names that ngspice would cut at a parenthesis, or merge with others."""
    if not text.isascii():
        text = _FOREIGN_LETTER.sub(lambda letter: f"_{ord(letter[0]):x}", text.translate(_SYMBOLS))
    return _KICAD_NET.sub(r"\1-_\2_", text) if "-(" in text else text


def _top_cell(deck: Deck) -> list[str]:
    """A netlist made for layout comparison is only subcircuits; call the last one that no other calls."""
    called = {scope.called(statement) for scope, statement in deck.walk() if statement.kind == "x"}
    cells = [cell for cell in deck.subcircuits.values() if cell not in called]
    return [" ".join(["xtop", *cell.pins, cell.name]).lower() for cell in cells[-1:]]


def _respelled(line: str) -> str:
    line = spelled(line)
    if "=" in line or line[-1] in "sS":
        line = _IDEAL_EXTRA.sub("", line)
    if line[0] in "bBeEgG":
        line = _TABLE_CALL.sub(lambda call: _lookup(call[1], call[2]), _TABLE_SOURCE.sub(_table_source, line))
    return _INFIX_SUFFIX.sub(r"\1.\3\2", line)  # ngspice reads 4k7 as 4k


def _table_source(source: re.Match[str]) -> str:
    return f"{source[1]} value={{{_lookup(f'v({source[2]},{source[3]})', source[4])}}}"


def _lookup(argument: str, pairs: str) -> str:
    """LTspice's table() holds its end values, where ngspice's pwl() carries on."""
    values = re.findall(r"\{[^{}]*\}|[^\s,()]+", pairs)
    return f"pwl(max(min({argument},{''.join(values[-2:-1])}),{''.join(values[:1])}),{','.join(values)})"
