"""Rewriting what schematic editors export into what ngspice reads as it was meant."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator

from hopfield_vlsi.spice.deck import Deck, Statement, Subcircuit, check
from hopfield_vlsi.spice.extras import in_ngspice_terms
from hopfield_vlsi.spice.references import assigned, model_names

_SYMBOLS = str.maketrans({"\N{MICRO SIGN}": "u", "\N{GREEK SMALL LETTER MU}": "u"})
_SYMBOLS |= dict.fromkeys(map(ord, "\N{SECTION SIGN}\N{OHM SIGN}\N{GREEK CAPITAL LETTER OMEGA}"), "")
_FOREIGN_LETTER = re.compile(r"[^\x00-\x7f]")
_KICAD_NET = re.compile(r"\b(net|unconnected)-\(([^\s()]*)\)", re.IGNORECASE)
# To ngspice a leading dollar starts a comment. PSpice's nodes $G_VDD are global.
_DOLLAR = re.compile(r"(?<![^\s(,])\$")
_GLOBAL_NODE = re.compile(r"(?<![^\s(,])\$g_[^\s(),]+", re.IGNORECASE)
_NOISELESS = re.compile(r"\snoiseless\b", re.IGNORECASE)
_CATALOGUE = re.compile(r'\s(?:mfg|type)\s*=\s*(?:"[^"]*"|[^\s()]+)', re.IGNORECASE)
_TYPES = {"cap": "c", "ind": "l"}
_PSPICE_TYPE = re.compile(r"^(\S++\s++\S++\s++)(cap|ind)\b", re.IGNORECASE)
_PLAIN_PART = re.compile(r"\S++\s++\S++\s++\S++\s++[-+\d.e]++")
_TABLE_SOURCE = re.compile(
    r"^([eg]\S*\s+\S+\s+\S+)\s+(\S+)\s+(\S+)\s+(?:table|tbl)\s*=?\s*\((.*)\)$", re.IGNORECASE
)
_TABLE_CALL = re.compile(r"\btable\(((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+),([^()]*)\)", re.IGNORECASE)
_PSPICE_ONLY = re.compile(r"\b(?:if\s*\(|limit\s*\((?:[^,]{0,999}+,){2}|[vi]switch\b)", re.IGNORECASE)


def translated(deck: Deck) -> Deck:
    """Return the deck with other tools' names, values, parasitics and tables in ngspice's spelling."""
    deck = Deck(_statements(deck), deck.removed, deck.uic)
    return deck if any(deck.parts()) else Deck([deck, *_top_cell(deck)], deck.removed, deck.uic)


def needs_pspice(deck: Deck) -> bool:
    """Whether the deck uses functions or switches that ngspice has only in its PSpice mode."""
    return any(_PSPICE_ONLY.search(line) for line in deck.lines if not line.lower().startswith((".if", "r")))


def spelled(text: str) -> str:
    """Respell the names that ngspice would cut at a parenthesis, or merge with others."""
    if not text.isascii():
        text = _FOREIGN_LETTER.sub(lambda letter: f"_{ord(letter[0]):x}", text.translate(_SYMBOLS))
    text = (_DOLLAR.sub("_", text) if "$" in text else text).replace("{slash}", "/")
    return _KICAD_NET.sub(r"\1-_\2_", text) if "-(" in text else text


def _top_cell(deck: Deck) -> list[str]:
    """A netlist made for layout comparison is only subcircuits; call the last one that no other calls."""
    called = {scope.called(statement) for scope, statement in deck.walk() if statement.kind == "x"}
    cells = [cell for cell in deck.subcircuits.values() if cell not in called]
    return [" ".join(["xtop", *cell.pins, cell.name]).lower() for cell in cells[-1:]]


def _statements(deck: Deck) -> Iterator[Statement]:
    lines, undeclared = deck.lines, _undeclared(deck)
    models = model_names(lines)
    if nodes := {node.lower() for line in lines if "$" in line for node in _GLOBAL_NODE.findall(line)}:
        yield check(Statement(spelled(" ".join([".global", *sorted(nodes)]))))
    for scope, old in deck.walk():
        declared = undeclared.get(scope, "") if old.kind == ".subckt" else ""
        for new in _respelled(old.text + declared, models):
            yield old if new == old.text else check(old._replace(text=new))


def _undeclared(deck: Deck) -> dict[Deck, str]:
    """LTspice lets instances set parameters that their subcircuit does not declare. Declare them."""
    calls, stated = defaultdict[Subcircuit, list[set[str]]](list), defaultdict[Deck, set[str]](set)
    for scope, statement in deck.walk():
        if (kind := statement.kind) in (".param", ".params", ".subckt"):
            stated[scope].update(assigned(statement.text))
        elif kind == "x" and (cell := scope.called(statement)):
            calls[cell].append(set(assigned(statement.text)))
    names = {
        cell: set.intersection(*each) - stated[cell] - stated[deck] - {"m"} for cell, each in calls.items()
    }
    return {cell: "".join(f" {name}=0" for name in sorted(each)) for cell, each in names.items()}


def _respelled(line: str, models: Container[str]) -> list[str]:
    line = _NOISELESS.sub("", spelled(line))
    if line[0] in "bBeEgG":
        line = _TABLE_CALL.sub(lambda call: _lookup(call[1], call[2]), _TABLE_SOURCE.sub(_table_source, line))
    if line[:6].lower() == ".model":
        line = _PSPICE_TYPE.sub(lambda model: model[1] + _TYPES[model[2].lower()], _CATALOGUE.sub(" ", line))
    extras = line[0] in "rRcClLvViI" and not _PLAIN_PART.fullmatch(line)
    return in_ngspice_terms(line, models) if extras else [line]


def _table_source(source: re.Match[str]) -> str:
    return f"{source[1]} value={{{_lookup(f'v({source[2]},{source[3]})', source[4])}}}"


def _lookup(argument: str, pairs: str) -> str:
    """LTspice's table() holds its end values, where ngspice's pwl() carries on."""
    values = re.findall(r"\{[^{}]*\}|[^\s,()]+", pairs)
    return f"pwl(max(min({argument},{''.join(values[-2:-1])}),{''.join(values[:1])}),{','.join(values)})"
