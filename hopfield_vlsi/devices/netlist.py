"""The transistor-level netlist: self-contained, with the models that it needs written out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.settling import settling_time
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.devices.benches import RELTOL, transient_options
from hopfield_vlsi.devices.cell import AMPLIFIER, RAILS, SWITCH
from hopfield_vlsi.devices.stage import Stage
from hopfield_vlsi.spice import parts, pyspice
from hopfield_vlsi.spice.deck import Entry, Remark
from hopfield_vlsi.spice.netlist import Netlist, sections, titled, written
from hopfield_vlsi.spice.parts import CONTROL, Part
from hopfield_vlsi.spice.raw import Plot

_NEURON = "hopfield_neuron"
_EDGE = 1e-4
"""How long the reset line takes to fall, in time constants."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredNetlist(Netlist):
    """The circuit's voltages are counted from the node ``ref``. Switches load the start; there is no .ic.

    The usual pins of its `subcircuit` are followed by start0 .., reset and the rails.
    """

    stage: Stage
    reltol: float = RELTOL
    has_transistors = True

    def to_pyspice(self) -> Any:
        """Return a PySpice ``Circuit`` with no analysis; the neuron's definitions are its ``raw_spice``."""
        raw = written(self._definitions(), [self._temperature()], [self._options()], self._library())
        return pyspice.circuit(self._title(), (), self._elements(), raw, self._charges())

    def saved(self) -> list[str]:
        """Name the vectors that a run records."""
        each = "u{}", "v{}", "vn{}", "i(v.xn{}.vsense)"
        neurons = [name.format(i) for i in range(self.circuit.size) for name in each]
        return [*neurons, *RAILS, "i(vdd)", "i(vss)"]

    def initial_conditions(self) -> list[str]:
        return pyspice.part_lines(self._starts())

    def analysis(self) -> str:
        names = self.saved()
        step = min(self.stop / 200, self.circuit.time_constants.min())
        return "\n".join(
            [
                *(f".save {' '.join(names[k : k + 8])}" for k in range(0, len(names), 8)),
                self._options(),
                f".tran {self._edge:.3g} {self.stop!r} 0 {step:.3g}",
            ]
        )

    def waveforms(self, plot: Plot) -> Trajectory:
        plot = self.released(plot)
        t, u, v = plot.sweep, self.volts(plot, "u"), self.volts(plot, "v")
        return Trajectory(t, u, v, settling_time(self.circuit, self.transient, t, u, v))

    def released(self, plot: Plot) -> Plot:
        """Return the part of a run in which the switches are open."""
        return Plot(plot.title, plot.columns, plot.data[plot.sweep >= self._edge])

    def volts(self, plot: Plot, node: str) -> Array:
        """Return each neuron's u, v or vn, counted from the reference, shape (T, N)."""
        return plot.vectors(f"{node}{i}" for i in range(self.circuit.size)) - plot.vectors(["ref"])

    def input_currents(self, plot: Plot) -> Array:
        """Return the amperes into each neuron and its switch, shape (T, N)."""
        return plot.vectors(f"i(v.xn{i}.vsense)" for i in range(self.circuit.size))

    def supply_power(self, plot: Plot) -> Array:
        """Return the watts that both supplies deliver, shape (T,)."""
        return -np.sum(plot.vectors(["vdd", "vss"]) * plot.vectors(["i(vdd)", "i(vss)"]), axis=1)

    @property
    def _edge(self) -> float:
        return float(f"{_EDGE * min(self.circuit.time_constants.min(), self.stop):.3g}")

    def _options(self) -> str:
        return (
            f".options filetype=binary reltol={self.reltol:g} {transient_options(self.stage.cell)} itl1=500"
        )

    def _temperature(self) -> str:
        return f".temp {self.stage.temperature!r}"

    def _elements(self) -> Iterator[Part]:
        yield from (*self._neurons(), *parts.synapses(self.circuit), *self._sources())

    def _pins(self) -> list[str]:
        return [*super()._pins(), *(f"start{i}" for i in range(self.circuit.size)), "reset", *RAILS]

    def _neurons(self) -> Iterator[Part]:
        circuit, stage = self.circuit, self.stage
        for part in _on_reference(parts.neurons(circuit, controlled=False)):
            if part.name[0] != "X":
                yield part
                continue
            i = int(part.name[2:])
            pins = (*part.nodes, f"start{i}", "reset", *RAILS, *[CONTROL] * self._controlled)
            settings = {"offset": float(circuit.offset[i] + stage.threshold)}
            if stage.boost is not None:
                settings |= {"gain": float(stage.boost[i]), "ramped": float(circuit.activation.scheduled[i])}
            yield Part(part.name, pins, _NEURON, tuple(settings.items()))

    def _sources(self) -> Iterator[Part]:
        yield from self.stage.cell.supplies()
        yield self.stage.cell.reset(self._edge)
        yield from self._starts()
        yield from _on_reference(parts.stimuli(self.circuit, self.transient))

    def _starts(self) -> Iterator[Part]:
        for i, volts in enumerate(self.transient.initial_state(self.circuit.size)):
            yield Part(f"Vstart{i}", (f"start{i}", "ref"), float(volts))

    def _definitions(self) -> list[Entry]:
        pins, gain = f"u out nout start reset {' '.join(RAILS)} offset=0", "Voffset inp node {offset}"
        if self._controlled:
            threshold, (low, high) = f"({self.stage.threshold:.9g})", self.stage.neuron.inputs[[0, -1]]
            pins = pins.replace("offset=0", "control offset=0 gain=1 ramped=1")
            gain = "{gain}*(1+{ramped}*(v(control,ref)-1))"
            x = f"{threshold}+{gain}*(v(node,ref)+({{offset}})-{threshold})"
            gain = f"Bgain inp ref v=max(min({x},{high:.9g}),{low:.9g})"
        neuron = [
            *(f".subckt {_NEURON} {pins}", "Vsense u node 0", f"Xreset start node reset vss {SWITCH}", gain),
            *(f"Xamp inp out nout {' '.join(RAILS)} {AMPLIFIER}", ".ends"),
        ]
        return sections(neuron, self.circuit.synapse.subcircuit.splitlines(), [self.stage.cell.definitions])

    def _heading(self, *more: str) -> Remark:
        return super()._heading("These voltages, and those of start<i>, are counted from the node ref.")

    def _test_bench(self) -> Iterator[Sequence[Entry]]:
        yield titled("Supplies, starting state and schedules", pyspice.part_lines(self._sources()))
        yield [self._temperature(), Remark(self.analysis())]
        yield self._library()
        yield [Remark(".end")]

    def _library(self) -> list[Entry]:
        return titled("Library: only the models, and their bins, that are in use", [self.stage.cell.library])


def _on_reference(given: Iterable[Part]) -> Iterator[Part]:
    for part in given:
        yield part._replace(nodes=tuple("ref" if node == "0" else node for node in part.nodes))
