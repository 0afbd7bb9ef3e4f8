"""Running a netlist with every neuron's state imposed by a source across its capacitor.

That opens the feedback loop on both topologies, so the run needs no starting state, cannot latch, and
takes time in proportion to the number of parts.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopfield_vlsi.auditing.blocks import Block
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.workers import Workers
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import GROUND
from hopfield_vlsi.spice.raw import Plot

_WAVEFORM = re.compile(
    r"^([vi]\S*\s+\S+\s+\S+)\s.*?\b(pwl|pulse|sine?|exp|sffm|trnoise|trrandom)\b\s*\(?([^()]*)\)?(.*)",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"\w+\s*=\s*\S+|(\{[^{}]*\}|'[^']*'|[^\s,]+)")
_MULTIPLIER = re.compile(r"\bm\s*=\s*\S+", re.IGNORECASE)
_STEPS = 100
_EASEMENTS = (
    "",
    "pivrel=1e-3 itl1=500 itl2=200",
    "pivrel=1e-6 itl1=500 itl2=200 itl4=100 vntol=1e-6 rshunt=1e12",
    "pivrel=1e-3 itl1=500 itl2=200 itl4=100 vntol=1e-6 abstol=1e-9 reltol=1e-3 rshunt=1e12",
)
"""Whether a macromodel converges is a matter of luck, so a run that fails is tried with each in turn."""


def at_rest(deck: Deck, without_currents: bool = False) -> tuple[Deck, list[str]]:
    """Drop the starting state and hold each waveform where it ends; return the deck and those sources."""
    held = []

    def rest(line: str) -> str:
        if not (source := _WAVEFORM.match(line)):
            return "" if line[:4].lower() == ".ic " else line
        held.append(line.split()[0].lower())
        level = _final_level(source[2].lower(), [word for word in _ARGUMENT.findall(source[3]) if word])
        level = "0" if without_currents and line[0] in "iI" else level
        return " ".join([source[1], level, *_MULTIPLIER.findall(line)])

    return deck.rewritten(rest), held


def _final_level(shape: str, arguments: list[str]) -> str:
    if not arguments or shape.startswith("tr"):
        return "0"
    if shape == "pwl":
        return arguments[-1]
    return arguments[shape == "pulse" and 1 < len(arguments) < 6]  # a pulse with no width is a step


@dataclass(frozen=True, eq=False)
class Waveforms:
    """One run of the probed netlist."""

    plot: Plot
    wiring: Wiring
    block: Block

    def volts(self, nodes: Sequence[str]) -> Array:
        """Counted from the reference, shape (points, nodes)."""
        return np.nan_to_num(self.plot.available(nodes)) - self.wiring.reference  # ground has no vector

    def inflows(self, i: int) -> Array:
        """Return the amperes into a summing node through each of its resistors, shape (points, branches)."""
        branches = self.wiring.resistors[self.wiring.summing[i]]
        if i not in self.block.rows:
            branches = {node: branch for node, branch in branches.items() if node not in self.block.unloaded}
        return self._across(self.wiring.summing[i], branches) * [b.admittance for b in branches.values()]

    def charges(self, node: str) -> Array:
        """Return the coulombs that each capacitor holds on a node, shape (points, branches)."""
        branches = self.wiring.capacitors[node]
        return -self._across(node, branches) * [branch.admittance for branch in branches.values()]

    def _across(self, node: str, ends: Collection[str]) -> Array:
        """A part whose far end is in another block is not there."""
        present = [end == GROUND or end in self.plot.columns for end in ends]
        volts = self.volts([node, *ends])
        return (volts[:, 1:] - volts[:, :1]) * present

    @cached_property
    def injected(self) -> Array:
        """The amperes that the probes drive into each summing node, shape (points, N)."""
        through = self.plot.vectors(f"i(vaudit{i})" for i in range(self.wiring.size))
        return -self.wiring.sign * through


@dataclass(frozen=True, eq=False)
class ProbedDeck:
    """`amplifiers` is the deck for DC sweeps, and `blocks` are those for transients."""

    amplifiers: Block
    blocks: list[Block]
    wiring: Wiring
    pspice: bool = False

    def dc_sweep(self, centre: Array, unit: Array, reach: float, points: int) -> Waveforms:
        """Step every state through ``centre + unit sinh(x)`` volts at DC, for x from -reach to reach."""
        # ngspice shows the swept value as `time`, so it is kept negative.
        x = f"{2 * reach / (points - 1):.17g}*(v(audit_step)+{(points + 1) / 2!r})"
        lines = ["Vaudit_step audit_step 0 -1", f"Baudit_shape audit_shape 0 v=sinh({x})"]
        for i, (plus, minus) in enumerate(self._ends):
            lines.append(f"Vaudit{i} {plus} audit_{i} {centre[i] + self._origin:.17g}")
            lines.append(f"Eaudit{i} audit_{i} {minus} audit_shape 0 {unit[i]:.17g}")
        return self._run(
            self.amplifiers, lines, f"{self._options(pivrel=0.1)} reltol=1e-6\n.dc Vaudit_step -{points} -1 1"
        )

    def transient(
        self, centre: Array, amplitude: Array, hertz: Array, degrees: Array, stop: float
    ) -> list[Waveforms]:
        """Move every state along a sine wave of its own; return the waveforms of each block.

        Every step is backward Euler, which vendors' macromodels converge with.
        """
        delay = damping = np.zeros_like(hertz)
        waves = np.column_stack([centre + self._origin, amplitude, hertz, delay, damping, degrees]).tolist()
        lines = [
            f"Vaudit{i} {plus} {minus} SIN({' '.join(map(repr, waves[i]))})"
            for i, (plus, minus) in enumerate(self._ends)
        ]
        # On a vendor's macromodel, strict pivoting can hold the steps at a crawl for minutes.
        options = self._options(pivrel=1e-3 if self.wiring.has_semiconductors else 0.1)
        analysis = f"{options} reltol=1e-3 method=gear maxord=1\n.tran {stop / _STEPS!r} {stop!r}"
        with Workers() as pool:
            return list(pool.map(lambda block: self._run(block, lines, analysis, stop), self.blocks))

    @property
    def _origin(self) -> float:
        """A source's volts at a state of zero: on a passive node it stands on ground."""
        return self.wiring.reference * self.wiring.passive

    def _options(self, pivrel: float) -> str:
        """Vendors' op-amp models do not converge as finely as behavioural sources."""
        floors = "vntol=1e-7 abstol=1e-9" if self.wiring.has_semiconductors else "vntol=1e-9 abstol=1e-12"
        return f".options filetype=binary pivrel={pivrel:g} {floors}"

    @property
    def _ends(self) -> list[tuple[str, str]]:
        pairs = zip(self.wiring.state, self.wiring.summing, strict=True)
        ends = [(state, GROUND if summing == state else summing) for state, summing in pairs]
        # Two sources cannot hold one node.
        return [(f"audit_idle{i}", GROUND) if i in self.wiring.held else pair for i, pair in enumerate(ends)]

    def _run(self, block: Block, sources: list[str], analysis: str, stop: float | None = None) -> Waveforms:
        options, command = analysis.split("\n")
        deck = Deck([block.deck, *sources])

        def attempt(easement: str) -> Waveforms:
            text = deck.with_analysis(f"{options}\n.options {easement}\n{command}" if easement else analysis)
            return Waveforms(runner.run(text, stop, pspice=self.pspice), self.wiring, block)

        for easement in _EASEMENTS[:-1]:
            with runner.if_ngspice_can():
                return attempt(easement)
        return attempt(_EASEMENTS[-1])
