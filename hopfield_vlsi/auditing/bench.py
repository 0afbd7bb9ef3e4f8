"""Measuring a netlist's devices one by one in ngspice, each on sources of its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from math import tau
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.workers import Workers
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import CURRENT, GROUND, Element, renamed

_COPY = "\0"  # stands for the number of a copy, and is in no statement
_COPIES_PER_RUN = 300
_OPTIONS = ".options filetype=binary reltol=1e-7 vntol=1e-10 gmin=1e-15"


class Device(NamedTuple):
    """The `members` of a flat netlist that make one device, and the nodes besides ground that it is on.

    `text` is their lines under names that do not tell one such device from another.
    """

    name: str
    members: tuple[Element, ...]
    ports: tuple[str, ...]
    text: str

    @classmethod
    def of(
        cls,
        name: str,
        members: Sequence[Element],
        ports: Sequence[str],
        lines: Mapping[str, str],
        models: Mapping[str, str],
    ) -> Device:
        """`lines` and `models` are the listing's, by name."""
        names = {GROUND: GROUND} | {node: f"p{_COPY}_{k}" for k, node in enumerate(ports)}
        names |= {part.name + CURRENT: f"{part.name[0]}{_COPY}_part{k}" for k, part in enumerate(members)}
        for node in (node for part in members for node in part.nodes):
            names.setdefault(node, f"n{_COPY}_{len(names)}")
        text, own = [], dict[str, str]()
        for part in members:
            words = renamed(lines[part.name], part, names).split()
            for k in (k for k, word in enumerate(words) if word in models and part.kind in "rcld"):
                words[k] = own.setdefault(words[k], f"m{_COPY}_{len(own)}")
            text.append(" ".join(words))
        text += (f".model {new} {models[old].split(maxsplit=2)[2]}" for old, new in own.items())
        return cls(name, tuple(members), tuple(ports), "\n".join(text))


class Trial(NamedTuple):
    """A device's `text`, with the `volts` on each port, and a small signal on the one that is `driven`."""

    text: str
    volts: tuple[float, ...]
    driven: int = 0


@dataclass(frozen=True, eq=False)
class Bench:
    """`settings` are the netlist's temperature and scale."""

    settings: list[str]

    def amperes(self, trials: Sequence[Trial]) -> list[Array]:
        """The steady current into each port."""
        return self._measure(trials, ".op")

    def admittances(self, trials: Sequence[Trial]) -> list[Array]:
        """The current into each port for a volt of signal: siemens, plus j times farads."""
        return self._measure(trials, f".ac lin 1 {1 / tau!r} {1 / tau!r}")

    def _measure(self, trials: Sequence[Trial], analysis: str) -> list[Array]:
        def run(batch: tuple[Trial, ...]) -> list[Array]:
            lines = (line for k, trial in enumerate(batch) for line in _lines(trial, k))
            plot = runner.run(Deck([*self.settings, *lines]).checked(f"{_OPTIONS}\n{analysis}"))
            sources = ([f"i(v{k}_{p})" for p in range(len(trial.volts))] for k, trial in enumerate(batch))
            return [np.negative(plot.vectors(names)[0]) for names in sources]

        distinct = list(dict.fromkeys(trials))
        with Workers() as pool:
            results = chain.from_iterable(pool.map(run, batched(distinct, _COPIES_PER_RUN, strict=False)))
            found = dict(zip(distinct, results, strict=True))
        return [found[trial] for trial in trials]


def _lines(trial: Trial, copy: int) -> Iterator[str]:
    yield from trial.text.replace(_COPY, str(copy)).split("\n")
    for port, volts in enumerate(trial.volts):
        yield f"v{copy}_{port} p{copy}_{port} 0 dc {volts!r} ac {int(port == trial.driven)}"
