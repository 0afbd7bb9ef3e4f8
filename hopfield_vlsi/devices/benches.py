"""The ngspice benches that measure a lone neuron. Voltages are counted from the reference."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.devices.cell import AMPLIFIER, SWITCH, Cell
from hopfield_vlsi.errors import SimulatorError
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.parts import Part, waveform
from hopfield_vlsi.spice.raw import Plot

RELTOL = 1e-4
_NEURON = f"Xneuron inp out nout ref vdd vss {AMPLIFIER}\nXreset ref inp vss vss {SWITCH}"
_PROBE_HERTZ = 10.0
_SWITCH_FARADS, _SWITCH_AMPERES, _SWITCH_EDGE, _SWITCH_STOP = 1e-11, 1e-7, 1e-10, 2e-9


class Statics(NamedTuple):
    """Both `outputs` and the `amperes` out of both supplies, shape (loads, inputs, 2); amperes `drawn`."""

    outputs: Array
    amperes: Array
    drawn: Array


@dataclass(frozen=True)
class Benches:
    cell: Cell
    temperature: float

    def statics(self, inputs: Array, loads: Array) -> Statics:
        """Step through `inputs` in order, with the load resistors tied to each pair of `loads` in turn."""
        lines = [
            *("Vstep step 0 0", "Vcase case 0 0", f"Bin drive ref v={_table('step', inputs)}"),
            *(f"Bload{k} load{k} ref v={_table('case', loads[:, k])}" for k in (0, 1)),
            *("Vin inp drive 0", _NEURON, *self._loads("load0", "load1")),
            ".options reltol=1e-5 abstol=1e-9 itl1=500 itl2=500",
            ".save out nout i(vin) i(vdd) i(vss)",
            f".dc Vstep 0 {len(inputs) - 1} 1 Vcase 0 {len(loads) - 1} 1",
        ]
        values = runner.run(self._deck(lines)).vectors(["out", "nout", "i(vdd)", "i(vss)", "i(vin)"])
        if len(values) != len(loads) * len(inputs):
            raise SimulatorError("the DC sweep stopped early")
        values = values.reshape(len(loads), len(inputs), -1)
        return Statics(values[..., :2] - self.cell.neuron.middle, -values[..., 2:4], -values[..., 4])

    def small_signal(self, inputs: Array) -> tuple[Array, Array]:
        """Return the input's farads, shape (K,), and each output's gain times its delay, shape (K, 2)."""
        probe = (
            f"ac lin 1 {_PROBE_HERTZ} {_PROBE_HERTZ}\nwrdata ac.txt imag(i(vin)) vi(out) vi(nout)\ndestroy"
        )
        lines = [
            *("Vin inp ref dc 0 ac 1", _NEURON, *self._loads("ref", "ref"), ".options abstol=1e-9 itl1=500"),
            *(".control", "set appendwrite", *(f"alter vin dc={x:.9g}\n{probe}" for x in inputs)),
            *("quit", ".endc"),
        ]
        with runner.finished_run(self._deck(lines)) as folder:
            written = folder / "ac.txt"
            lags = np.array(written.read_text().split() if written.is_file() else [], dtype=float)[1::2]
            if len(lags) != 3 * len(inputs) or not np.isfinite(lags).all():
                raise SimulatorError("an operating point was not found")
        lags = lags.reshape(-1, 3) / (-2 * np.pi * _PROBE_HERTZ)
        return lags[:, 0], lags[:, 1:]

    def switch(self, levels: Array) -> tuple[Array, Array]:
        """Return the switch's siemens when closed, and the coulombs that it leaves behind as it opens."""
        lines = [_line(self.cell.reset(_SWITCH_EDGE))]
        for k, level in enumerate(levels):
            lines += [f"V{k} a{k} ref {level:.9g}", f"X{k} a{k} b{k} reset vss {SWITCH}"]
            lines += [f"C{k} b{k} ref {_SWITCH_FARADS}", f"I{k} ref b{k} {_SWITCH_AMPERES}"]
        plot = self._transient(lines, _SWITCH_STOP, _SWITCH_EDGE / 20)
        volts = plot.vectors(f"b{k}" for k in range(len(levels))) - self.cell.neuron.middle
        charge = _SWITCH_FARADS * (volts[-1] - volts[0]) - _SWITCH_AMPERES * (_SWITCH_STOP - _SWITCH_EDGE / 2)
        return _SWITCH_AMPERES / np.abs(volts[0] - levels), charge

    def response(self, times: Array, inputs: Array, siemens: Array) -> tuple[Array, Array, Array]:
        """Follow `inputs` with each output loaded to the reference; return t, the input and the outputs."""
        loads = [
            f"R{pin} {pin} ref {1 / each:.9g}" for pin, each in zip(("out", "nout"), siemens, strict=True)
        ]
        lines = [f"Vin inp ref {waveform(times, inputs, digits=9)}", _NEURON, *loads]
        plot = self._transient(lines, float(times[-1]), times[-1] / 200)
        volts = plot.vectors(["inp", "out", "nout"]) - self.cell.neuron.middle
        return plot.sweep, volts[:, 0], volts[:, 1:]

    def _transient(self, lines: list[str], stop: float, step: float) -> Plot:
        analysis = (
            f".options reltol={RELTOL} {transient_options(self.cell)}",
            f".tran {step / 1e3:.3g} {stop!r} 0 {step:.3g}",
        )
        return runner.run(self._deck([*lines, *analysis]), stop)

    def _loads(self, first: str, second: str) -> tuple[str, str]:
        return f"Rout out {first} {self.cell.neuron.load!r}", f"Rnout nout {second} {self.cell.neuron.load!r}"

    def _deck(self, lines: Iterable[str]) -> str:
        cell = self.cell
        setting = f".temp {self.temperature!r}", ".options filetype=binary", *map(_line, cell.supplies())
        definitions = cell.library.text, cell.definitions.text
        return "\n".join(["* lone neuron", *definitions, *setting, *lines, ".end\n"])


def transient_options(cell: Cell) -> str:
    """Any tighter, or with the usual pivrel, op-amp macromodels now and then stop with "timestep too small".

    PSpice models also differentiate their inputs twice, which on short steps turns rounding into microvolts.
    """
    return "trtol=1 abstol=1e-9 pivrel=1e-6" + " vntol=1e-4" * cell.translated


def _line(part: Part) -> str:
    return f"{part.name} {' '.join(part.nodes)} {part.value}"


def _table(node: str, values: Array) -> str:
    """The formula that picks one of `values` by a node's voltage."""
    points = (f"{k}, {value:.10g}" for k, value in enumerate([values[0], *values, values[-1]], -1))
    return f"pwl(v({node}), {', '.join(points)})"
