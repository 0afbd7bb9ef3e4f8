"""Finding the neurons among a netlist's nodes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, takewhile, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.paths import is_present
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.text import located, read_text
from hopfield_vlsi.spice.dialects import spelled
from hopfield_vlsi.spice.listing import GROUND, Element, number

Nodes = str | Path | Sequence[str | Sequence[str]] | None
"""Patterns such as ``"sum{i}"`` or ``"sum{i},out{i}"``, a map file, or each neuron's input and outputs."""

_PATTERN = re.compile(r"[^{}]*\{i(:0?\d?d?)?\}[^{}]*")
_MAP_CELL = re.compile(r"[^\s,;|=\"']+")
_MAP_COMMENT = re.compile(r"(^|\s)[#*].*")
_UNVALUED_FARADS = 1e-12  # stands for a capacitor that is yet to be measured
_REMEDY = "name them with --nodes 'sum{i}', or with a map file"


class Neuron(NamedTuple):
    input: str
    outputs: tuple[str, ...] = ()


class _Names:
    """A netlist's nodes, which may be asked for without their sheet or subcircuit path."""

    def __init__(self, elements: Iterable[Element]) -> None:
        self._all = {node for element in elements for node in element.nodes} - {GROUND}
        self._by_ending = defaultdict(list)
        for node in self._all:
            self._by_ending[node.rpartition("/")[2].rpartition(".")[2]].append(node)

    def find(self, name: str) -> str | None:
        name = spelled(name.strip()).lower()
        alike = [name] if name in self._all else self._by_ending.get(name, [])
        return alike[0] if len(alike) == 1 else None

    def numbered(self, pattern: str) -> range:
        """The numbers that the pattern's nodes take, from 0 or from 1."""
        first = 0 if self.find(pattern.format(i=0)) else 1
        return range(
            first, first + len(list(takewhile(lambda i: self.find(pattern.format(i=i)), count(first))))
        )


def locate(
    elements: Sequence[Element], capacitors: Sequence[Element], nodes: Nodes, size: int | None
) -> list[Neuron]:
    """Return the neurons in the design's order. `size` is how many there must be, if that is known."""
    names = _Names(elements)
    if nodes is None:
        nodes = _guess(elements, capacitors, names, size)
    elif isinstance(nodes, Path) or (isinstance(nodes, str) and "{" not in nodes):
        nodes = _read_map(Path(nodes))
    neurons = _from_patterns(nodes, names) if isinstance(nodes, str) else _from_rows(nodes, names)
    if size not in (None, len(neurons)):
        span = f"{neurons[0].input} to {neurons[-1].input}"
        raise InputError(f"{len(neurons)} input nodes were found ({span}), and the design has {size} neurons")
    if len({neuron.input for neuron in neurons}) < len(neurons):
        raise InputError("two neurons were given the same input node; give each its own")
    return neurons


def _read_map(path: Path) -> list[list[str]]:
    """Each line holds an optional neuron number, its input node, and any outputs."""
    with located(path):
        present = is_present(path)
    if not present:
        raise InputError(f"{str(path)!r} is no map file, and no pattern since it has no {{i}}; {_REMEDY}")
    return [_MAP_CELL.findall(_MAP_COMMENT.sub("", line)) for line in read_text(path).splitlines()]


def _guess(
    elements: Sequence[Element], capacitors: Sequence[Element], names: _Names, size: int | None
) -> str:
    """Our own name, or else the numbered family of outermost nodes that holds by far the most capacitance."""
    farads: dict[str, float] = defaultdict(float)
    for element in capacitors:
        for node in (n for n in element.nodes if n != GROUND):
            for digits in re.finditer(r"\d+", node):
                family = f"{node[: digits.start()]}{{i}}{node[digits.end() :]}"
                farads[family] += (element.value or _UNVALUED_FARADS) * element.copies
    patterns = [p for p in sorted(farads, key=lambda p: -farads[p]) if _PATTERN.fullmatch(p)][:20]
    fitting = [p for p in patterns if (found := len(names.numbered(p))) and size in (None, found)]
    fitting = [p for p in fitting if p.count(".") == min(other.count(".") for other in fitting)]
    if "u{i}" in patterns and ("u{i}" in fitting or not fitting):
        return "u{i}"
    rivals = [p for p in fitting[1:] if 0.1 < farads[p] / farads[fitting[0]] < 0.9]
    if not fitting or rivals:
        seen = f" (candidates: {', '.join(patterns[:4])})" if patterns else ""
        raise InputError(f"cannot tell which nodes are the neurons' inputs{seen}; {_REMEDY}")
    # A capacitor's other end is an integrator's, where either will do, or else a stub of the ground net.
    uses = Counter(node for element in elements for node in element.nodes)
    ends = [p for p in fitting if farads[p] >= 0.9 * farads[fitting[0]]]
    return max(ends, key=lambda p: sum(uses[p.format(i=i)] for i in names.numbered(p)))


def _from_patterns(text: str, names: _Names) -> list[Neuron]:
    first, *others = patterns = text.split(",")
    if not all(map(_PATTERN.fullmatch, patterns)):
        raise InputError(f"the node pattern {text!r} needs one {{i}} in each name, as in 'sum{{i}}'")
    numbers = names.numbered(first)
    for pattern in patterns:
        if not any(names.find(pattern.format(i=i)) for i in numbers):
            raise InputError(
                f"the netlist has no node {pattern.format(i=0)} or {pattern.format(i=1)}; {_REMEDY}"
            )
    rows = ([names.find(pattern.format(i=i)) for pattern in (first, *others)] for i in numbers)
    return [Neuron(str(row[0]), tuple(filter(None, row[1:]))) for row in rows]


def _from_rows(given: Sequence[str | Sequence[str]], names: _Names) -> list[Neuron]:
    """Titles, headers and columns of remarks name no node. A header may say which column is the input."""
    lines = [[row] if isinstance(row, str) else [str(cell) for cell in row] for row in given if len(row)]
    named = [k for k, row in enumerate(lines) if any(map(names.find, row))]
    if not named:
        raise InputError("the map names no node of the netlist; give one input node a line")
    rows, header = lines[named[0] : named[-1] + 1], lines[named[0] - 1] if named[0] else []
    columns = dict(enumerate(zip_longest(*rows, fillvalue="")))
    index = next((k for k, cells in columns.items() if len(columns) > 1 and _is_numbering(cells)), None)
    order = (
        range(len(rows))
        if index is None
        else np.argsort([number(c.lower()) or 0 for c in columns.pop(index)])
    )
    if index is None and any(cell.isdecimal() and not names.find(cell) for cell in columns[0]):
        raise InputError("the map's first column must number each neuron once, from 0 or from 1")
    inputs = [k for k, word in enumerate(header) if word.lower().startswith("input")]
    kept = [
        columns[k] for k in sorted(columns, key=lambda k: k not in inputs) if any(map(names.find, columns[k]))
    ]
    return [_neuron([cells[row] for cells in kept], names) for row in order]


def _is_numbering(cells: Sequence[str]) -> bool:
    numbers = set(map(number, (cell.lower() for cell in cells if cell[-1:].isdecimal())))
    return any(numbers == set(range(first, first + len(cells))) for first in (0, 1))


def _neuron(cells: list[str], names: _Names) -> Neuron:
    first, *outputs = cells or [""]
    for cell in first, *filter(None, outputs):
        if not names.find(cell):
            raise InputError(
                f"the map names {cell!r}, which is no node of the netlist; give one neuron a line: "
                "its number if you like, its input node, and any outputs"
            )
    return Neuron(str(names.find(first)), tuple(str(names.find(cell)) for cell in outputs if cell))
