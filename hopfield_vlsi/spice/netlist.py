"""The netlist that users get: a standalone, deterministic deck."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any, ClassVar

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.units import parts_text
from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.pages.page import Page, Section
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.spice import parts, runner
from hopfield_vlsi.spice.amplifiers import subcircuits
from hopfield_vlsi.spice.deck import Bulk, Deck, Entry, Remark
from hopfield_vlsi.spice.parts import DIGITS, Part
from hopfield_vlsi.spice.raw import Plot
lazy from hopfield_vlsi.spice import pyspice
lazy from hopfield_vlsi.spice.schematic import schematic_section

RELTOL = 1e-7
_TITLE_LENGTH = 100
_STEPS = 200
_TOLERANCES = {
    "passive": "trtol=1 chgtol=1e-20 vntol=1e-9 abstol=1e-15",
    # An op-amp's gain magnifies rounding error, and ngspice would chase it with ever shorter steps.
    "virtual-ground": "trtol=1 chgtol=1e-20 vntol=1e-9 abstol=1e-13 pivrel=0.1",
}
_LISTED_LINES = 24


@dataclass(frozen=True, eq=False)
class Netlist(Result):
    """A standalone SPICE deck for one run of a circuit, with its start, noise and stop time already fixed.

    ``str()`` gives the deck, `subcircuit` the network alone, and `parts` its parts list.

    Attributes
    ----------
    circuit : Circuit
        The parts, in siemens, ohms, farads and amperes.
    transient : Transient
        The run, in volts and seconds.
    name, notes : str, tuple of str
        They appear in the deck as comments.
    reltol : float
        ngspice's relative tolerance.

    Examples
    --------
    >>> deck = hv.netlist(hv.load("circuits/two_neurons.toml"))
    >>> [line for line in str(deck).splitlines() if line.startswith("R0_")]
    ['R0_1 v1 u0 100000']
    """

    circuit: Circuit
    transient: Transient
    name: str = "design"
    notes: tuple[str, ...] = ()
    reltol: float = RELTOL
    klu: bool = False
    """KLU is quicker on large decks, but it keeps its pivots and can fail when amplifiers saturate."""
    listed: Netlist | None = None
    """The netlist that the parts list is taken from, if not this one."""
    has_transistors: ClassVar[bool] = False

    def __str__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        return self.deck.text + "\n"

    @cached_property
    def deck(self) -> Deck:
        return Deck(sections([self._heading()], self._definitions(), self._network(), *self._test_bench()))

    @property
    def stop(self) -> float:
        if self.transient.stop is None:
            raise InputError("a netlist needs a stop time")
        return self.transient.stop

    def subcircuit(self) -> str:
        """Return the whole network as ``.subckt hopfield``, with pins u0 .., v0 .. and any gain control."""
        pins = self._pins()
        header = "\n+ ".join(" ".join(pins[k : k + 16]) for k in range(0, len(pins), 16))
        body = [f".subckt hopfield {header}", *self._network(), ".ends hopfield"]
        return written([self._heading()], self._definitions(), body, self._library())

    def to_pyspice(self) -> Any:
        """Return a PySpice ``Circuit`` with the deck's elements, start and tolerances, and no analysis."""
        definitions = subcircuits(self.circuit, self._controlled)
        raw = written(
            self.circuit.synapse.subcircuit.splitlines(), self.initial_conditions(), [self._options()]
        )
        # With uic, .ic gives an integrator's capacitor no charge.
        charged = self._charges() if self.circuit.topology == "virtual-ground" else {}
        return pyspice.circuit(self._title(), definitions, self._elements(), raw, charged)

    def parts(self) -> Iterator[Part]:
        """Return the parts list. `netlist` gives it nominal values, unless it is asked for a chip."""
        return (self.listed or self)._elements()

    def part_count(self) -> dict[str, int]:
        """Count the parts list."""
        return (self.listed or self).circuit.part_count()

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "parts": self.part_count(), "notes": list(self.notes)}

    def page(self) -> Page:
        def appendix() -> Iterator[Section]:
            lines = self.text.count("\n")
            opening = self.text.split("\n", _LISTED_LINES)[:_LISTED_LINES] + ["..."] * (lines > _LISTED_LINES)
            facts = {"lines": f"{lines:,}", "SHA-256": sha256(self.text.encode()).hexdigest()}
            yield Section(facts=facts, listing="\n".join(opening))
            yield schematic_section(self.circuit, "as written", measured=self.has_transistors)

        counts = self.part_count()
        facts = {kind.replace("_", " "): count or None for kind, count in counts.items()}
        return Page(
            "Netlist", self.name, parts_text(counts), [Section(facts=facts, notes=self.notes)], appendix()
        )

    def waveforms(self, plot: Plot) -> Trajectory:
        """Read the neurons, in volts, from a run of this very deck."""
        waves = runner.waveforms(plot, self.circuit, self.transient)
        for i in runner.wrong_starts(waves, self.transient)[:1]:
            raise SimulatorError(f"ngspice did not start neuron {i} where the netlist says")
        return waves

    def initial_conditions(self) -> list[str]:
        """An op-amp's output cannot be forced, so an integrator starts through the nodes that drive it."""
        amplifier, lines = self.circuit.amplifier, []
        for i, u in enumerate(self.transient.initial_state(self.circuit.size).tolist()):
            held = {f"u{i}": u}
            if self.circuit.topology == "virtual-ground":
                held = (held if amplifier.output_resistance else {}) | {f"s{i}": -u / amplifier.opamp_gain}
                if amplifier.bandwidth:
                    held[f"xo{i}.amp"] = u
            lines.append(".ic " + " ".join(f"v({node})={volts:.{DIGITS}g}" for node, volts in held.items()))
        return lines

    def analysis(self) -> str:
        """The first number of ``.tran`` sets ngspice's first step, which nothing else checks."""
        fastest = min(self.stop, 1e2 * self.circuit.time_constants.min())
        if self.circuit.amplifier.bandwidth:
            fastest = min(fastest, 1e4 / self.circuit.amplifier.bandwidth)
        # On a run of millions of time constants, ngspice cannot come back from the very longest steps.
        longest = min(self.stop / _STEPS, max(5e3 * self.circuit.time_constants.min(), self.stop / 2000))
        return f"{self._options()}\n.tran {fastest / 1e6:.3g} {self.stop!r} 0 {longest:.6g}"

    def _options(self) -> str:
        tolerances = f"reltol={self.reltol:g} {_TOLERANCES[self.circuit.topology]}"
        return f".options filetype=binary {tolerances}{' klu' * self.klu}"

    def _elements(self) -> Iterator[Part]:
        circuit = self.circuit
        stimuli = parts.stimuli(circuit, self.transient)
        return chain(self._neurons(), parts.synapses(circuit), parts.wires(circuit), stimuli)

    def _charges(self) -> dict[str, float]:
        """The volts that each neuron's capacitor starts with."""
        volts = self.transient.initial_state(self.circuit.size)
        if self.circuit.topology == "virtual-ground":
            volts = volts + volts / self.circuit.amplifier.opamp_gain
        return {f"C{i}": each for i, each in enumerate(volts.tolist())}

    @property
    def _controlled(self) -> bool:
        return self.transient.gain is not None

    def _pins(self) -> list[str]:
        nodes = [f"{node}{i}" for node in "uv" for i in range(self.circuit.size)]
        return nodes + [parts.CONTROL] * self._controlled

    def _neurons(self) -> Iterator[Part]:
        return parts.neurons(self.circuit, self._controlled)

    def _title(self) -> str:
        # ngspice runs some titles as commands and crashes on long ones, so the name never comes first.
        name = "".join(c if c.isascii() and c.isprintable() else "?" for c in self.name[:_TITLE_LENGTH])
        return "Hopfield network: " + name.replace("\\", "/")

    def _heading(self, *more: str) -> Remark:
        lines = [
            self._title(),
            f"{self.circuit.size} neurons on the {self.circuit.topology} topology, in SI units.",
            "Neuron i has its state on u<i>, its output on v<i> and the inverse of that on vn<i>.",
            *self.notes,
            *more,
        ]
        return Remark("\n".join(f"* {line}" for line in lines))

    def _definitions(self) -> list[Entry]:
        amplifiers = map(pyspice.subcircuit_lines, subcircuits(self.circuit, self._controlled))
        return sections(*amplifiers, self.circuit.synapse.subcircuit.splitlines())

    def _network(self) -> list[Entry]:
        lines = pyspice.part_lines if self.circuit.synapse.subcircuit else _plain
        synapses, wires = lines(parts.synapses(self.circuit)), _plain(parts.wires(self.circuit))
        return sections(
            titled("Neurons", pyspice.part_lines(self._neurons())),
            titled(
                f"Synapses: {self.circuit.synapse.name('<i>', '<j>')} runs from neuron j into neuron i",
                synapses,
            ),
            titled("Crossbar wires", wires),
        )

    def _test_bench(self) -> Iterator[Sequence[Entry]]:
        yield titled("Schedules and noise", pyspice.part_lines(parts.stimuli(self.circuit, self.transient)))
        yield titled("Starting state", self.initial_conditions())
        yield [Remark(f"{self.analysis()}\n.end")]

    def _library(self) -> list[Entry]:
        return []


def _plain(two_terminal: Iterable[Part]) -> list[Bulk]:
    """The lines that PySpice would print, without its cost per element: there can be millions."""
    text = "\n".join([f"{name} {a} {b} {value:.{DIGITS}g}" for name, (a, b), value, _ in two_terminal])
    return [Bulk(text)] if text else []


def titled(title: str, entries: Sequence[Entry]) -> list[Entry]:
    """Put a comment above the entries, if there are any."""
    return [Remark(f"* {title}"), *entries] if entries else []


def sections(*sections: Sequence[Entry]) -> list[Entry]:
    """Join the sections that are not empty, with a blank line between them."""
    return [entry for section in sections if section for entry in (Remark(""), *section)][1:]


def written(*given: Sequence[Entry]) -> str:
    return Deck(sections(*given)).text + "\n"
