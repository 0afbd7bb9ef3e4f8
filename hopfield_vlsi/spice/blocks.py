"""Cutting a deck into blocks of rows, with the feedback loop opened at the amplifier inputs."""

import re
from collections import defaultdict
from collections.abc import Iterable

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.foreign import SafeDeck, statements
from hopfield_vlsi.spice.netlist import Netlist

_ROW_NODE = re.compile(r"(?<![\w.])(?:[us]|xo)(\d+)\b", re.IGNORECASE)
_AMPLIFIER = re.compile(r"xn(\d+) +u\1 +v\1 +vn\1 +(.*)", re.IGNORECASE)
_START = re.compile(r"v\([^)]*\) *= *\S+", re.IGNORECASE)


def own_deck(netlist: Netlist) -> SafeDeck:
    """Return a netlist's statements, without the .options, .tran and .end that close it."""
    return SafeDeck([line for _, line in statements(netlist.text, titled=True)][:-3])


def can_open(lines: Iterable[str], size: int) -> bool:
    """Whether every neuron's amplifier stands on a line of its own, as in a generated deck."""
    return sorted(int(found[1]) for found in map(_AMPLIFIER.fullmatch, lines) if found) == list(range(size))


def even_blocks(size: int, count: int) -> list[range]:
    """Cut `size` rows into `count` blocks that differ by at most one row."""
    return [range(size * k // count, size * (k + 1) // count) for k in range(count)]


class RowIndex:
    """A deck's statements, sorted by the neurons whose input nodes they touch."""

    def __init__(self, lines: list[str], size: int) -> None:
        self._shared: list[str] = []
        self._rows: dict[int, list[str]] = defaultdict(list)
        self._amplifiers: dict[int, str] = {}
        depth = 0
        for line in lines:
            word = line[:7].lower()
            depth += (word == ".subckt") - word.startswith(".ends")
            if depth or (line[0] == "." and not word.startswith(".ic")):
                self._shared.append(line)
            elif amplifier := _AMPLIFIER.fullmatch(line):
                self._amplifiers[int(amplifier[1])] = amplifier[2]
            elif line[0] == ".":
                for start in _START.findall(line):
                    self._file(f".ic {start}")
            else:
                self._file(line)
        if len(self._amplifiers) != size or not can_open(lines, size):
            raise InputError(
                "the loop can be opened only where each amplifier is a line `Xn<i> u<i> v<i> vn<i>`"
            )

    def block(self, rows: range, inputs: Iterable[str]) -> list[str]:
        """Return the real parts of `rows`, fed by amplifiers whose `inputs` are PWL waveforms.

        Each of those rows keeps an amplifier of its own as a load, with its output on ``own<i>``; the one
        that feeds the synapses listens to ``in<i>``. Every other neuron's u<i> is simply driven.
        """
        lines = [*self._shared, *dict.fromkeys(line for i in rows for line in self._rows[i])]
        for i, waveform in enumerate(inputs):
            node = f"in{i}" if i in rows else f"u{i}"
            lines += [f"Vopen{i} {node} 0 {waveform}", f"Xn{i} {node} v{i} vn{i} {self._amplifiers[i]}"]
        return lines + [f"Xown{i} u{i} own{i} ownn{i} {self._amplifiers[i]}" for i in rows]

    def _file(self, line: str) -> None:
        rows = set(_ROW_NODE.findall(line, line.find(" ")))
        for row in rows:
            self._rows[int(row)].append(line)
        if not rows:
            self._shared.append(line)
