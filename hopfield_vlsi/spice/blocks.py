"""Cutting a deck into blocks of rows, with the feedback loop opened at the amplifier inputs."""

import re
from collections import defaultdict
from collections.abc import Iterable

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.deck import Deck, Entry

_ROW_NODE = re.compile(r"(?<![\w.])(?:[us]|xo)(\d+)\b", re.IGNORECASE)
_AMPLIFIER = re.compile(r"xn(\d+) +u\1 +v\1 +vn\1 +(.*)", re.IGNORECASE)
_START = re.compile(r"v\([^)]*\) *= *\S+", re.IGNORECASE)


def can_open(deck: Deck, size: int) -> bool:
    """Whether every neuron's amplifier is an instance at the top level, as in a generated deck."""
    amplifiers = filter(None, (_AMPLIFIER.fullmatch(part.text) for part in deck.parts()))
    return sorted(int(found[1]) for found in amplifiers) == list(range(size))


def even_blocks(size: int, count: int) -> list[range]:
    """Cut `size` rows into `count` blocks that differ by at most one row."""
    return [range(size * k // count, size * (k + 1) // count) for k in range(count)]


class RowIndex:
    """A deck's statements, sorted by the neurons whose input nodes they touch."""

    def __init__(self, deck: Deck, size: int) -> None:
        if not can_open(deck, size):
            raise InputError(
                "the loop can be opened only where each amplifier is a line `Xn<i> u<i> v<i> vn<i>`"
            )
        self._shared: list[Entry] = []
        self._rows: dict[int, list[str]] = defaultdict(list)
        self._amplifiers: dict[int, str] = {}
        self._uic = deck.uic
        for item in deck.body():
            if (kind := item.kind) == ".ic":
                for start in _START.findall(item.text):
                    self._file(f".ic {start}")
            elif kind[0] == ".":
                self._shared.append(item)
            elif amplifier := _AMPLIFIER.fullmatch(item.text):
                self._amplifiers[int(amplifier[1])] = amplifier[2]
            else:
                self._file(item.text)

    def block(self, rows: range, inputs: Iterable[str], loads: Iterable[str]) -> Deck:
        """Return the real parts of `rows` and the `loads`, fed by amplifiers whose `inputs` are waveforms.

        Each of those rows keeps an amplifier of its own as a load, with its output on ``own<i>``; the one
        that feeds the synapses listens to ``in<i>``. Every other neuron's u<i> is simply driven.
        """
        lines = [*self._shared, *dict.fromkeys(line for i in rows for line in self._rows[i])]
        for i, waveform in enumerate(inputs):
            node = f"in{i}" if i in rows else f"u{i}"
            lines += [f"Vopen{i} {node} 0 {waveform}", f"Xn{i} {node} v{i} vn{i} {self._amplifiers[i]}"]
        lines += [f"Xown{i} u{i} own{i} ownn{i} {self._amplifiers[i]}" for i in rows]
        return Deck([*lines, *loads], uic=self._uic)

    def _file(self, line: str) -> None:
        rows = set(_ROW_NODE.findall(line, line.find(" ")))
        for row in rows:
            self._rows[int(row)].append(line)
        if not rows:
            self._shared.append(line)
