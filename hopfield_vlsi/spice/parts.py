"""Every part of a circuit, by name, with its nodes and value."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.transient import Transient

CONTROL = "gain_control"
DIGITS = 13
"""Far finer than any check, and coarse enough that 100k does not print as 99999.99999999999."""


class Part(NamedTuple):
    """One netlist line. The name's first letter is the kind; a text value is a waveform, formula or model."""

    name: str
    nodes: tuple[str, ...]
    value: float | str
    parameters: tuple[tuple[str, float], ...] = ()

    @property
    def cell_ohms(self) -> float | None:
        """The resistance at 0 V, if this is a synapse that is a subcircuit."""
        return dict(self.parameters).get("r") if self.name.startswith("XR") else None


def rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def amplifier_name(circuit: Circuit, population: int) -> str:
    members = circuit.activation.populations
    suffix = str(population) if len(members) > 1 else ""
    return f"{members[population].law.name.replace('-', '_')}_amplifier{suffix}"


def summing_node(circuit: Circuit, i: int) -> str:
    return f"u{i}" if circuit.topology == "passive" else f"s{i}"


def neurons(circuit: Circuit, controlled: bool) -> Iterator[Part]:
    """Each neuron's capacitor, leak, bias and amplifiers; `controlled` adds the gain-control pin."""
    passive = circuit.topology == "passive"
    for number, (population, members) in enumerate(circuit.activation.groups):
        control = (CONTROL,) if controlled and population.scheduled else ()
        for i in range(members.start, members.stop):
            across = (f"u{i}", "0" if passive else f"s{i}")
            yield Part(f"C{i}", across, float(circuit.capacitance[i]))
            if np.isfinite(circuit.leak_resistance[i]):
                yield Part(f"Rleak{i}", across, float(circuit.leak_resistance[i]))
            if circuit.bias_current[i]:
                yield Part(f"Ibias{i}", _bias_nodes(circuit, i), float(circuit.bias_current[i]))
            if not passive:
                yield Part(f"Xo{i}", (f"s{i}", f"u{i}"), "opamp")
            settings = {"gain": float(circuit.gain[i])}
            if circuit.offset.any():
                settings["offset"] = float(circuit.offset[i])
            pins = (f"u{i}", f"v{i}", f"vn{i}", *control)
            yield Part(f"Xn{i}", pins, amplifier_name(circuit, number), tuple(settings.items()))


def synapses(circuit: Circuit) -> Iterator[Part]:
    cell, wired, plain = circuit.synapse, circuit.wires.resistance, not circuit.synapse.subcircuit
    rows = [summing_node(circuit, i) for i in range(circuit.size)]
    for i, j, inverted, ohms in _crossings(circuit):
        nodes = (f"col{i}_{j}", f"row{i}_{j}") if wired else (f"vn{j}" if inverted else f"v{j}", rows[i])
        if plain:
            yield Part(f"R{i}_{j}", nodes, ohms)
        else:
            yield Part(cell.name(i, j), nodes, cell.kind, (("r", ohms),))


def wires(circuit: Circuit) -> Iterator[Part]:
    """The crossbar's lines, laid out as `Wires` describes."""
    if not circuit.wires.resistance and not circuit.wires.capacitance:
        return
    taps = defaultdict(list)
    for i, j, inverted, _ in _crossings(circuit) if circuit.wires.resistance else ():
        taps[summing_node(circuit, i)].append((f"row{i}_{j}", 2 * j + inverted + 1))
        taps[f"vn{j}" if inverted else f"v{j}"].append((f"col{i}_{j}", i + 1))
    for i in range(circuit.size):
        row = summing_node(circuit, i)
        for pin, length in (row, 2 * circuit.size), (f"v{i}", circuit.size), (f"vn{i}", circuit.size):
            yield from _line(circuit, pin, taps[pin], length)


def stimuli(circuit: Circuit, run: Transient) -> Iterator[Part]:
    """The sources that follow the run's schedules, its noise included."""
    if run.gain is not None:
        yield Part("Vgain", (CONTROL, "0"), waveform(run.gain.times, run.gain.values))
    if run.bias is not None:
        for i, amperes in enumerate(run.bias.scaled(np.ones(circuit.size)).values.T):
            if amperes.any():
                yield Part(f"Iinput{i}", _bias_nodes(circuit, i), waveform(run.bias.times, amperes))


def _crossings(circuit: Circuit) -> Iterator[tuple[int, int, bool, float]]:
    """Row, column, whether it hangs on the inverting output, and ohms. An integrator inverts once more."""
    entries = circuit.conductance.tocoo()
    inverted = entries.data < 0 if circuit.topology == "passive" else entries.data > 0
    columns = entries.row, entries.col, inverted, 1 / np.abs(entries.data)
    return zip(*(column.tolist() for column in columns), strict=True)


def _line(circuit: Circuit, pin: str, taps: list[tuple[str, int]], length: int) -> Iterator[Part]:
    node, position, segments = pin, 0, {}
    for tap, place in taps:
        yield Part(f"Rw_{tap}", (node, tap), circuit.wires.resistance * (place - position))
        segments[tap] = place - position
        node, position = tap, place
    segments[node] = segments.get(node, 0) + length - position
    if circuit.wires.capacitance:
        for node, count in segments.items():
            yield Part(f"Cw_{node}", (node, "0"), circuit.wires.capacitance * count)


def _bias_nodes(circuit: Circuit, i: int) -> tuple[str, str]:
    return ("0", f"u{i}") if circuit.topology == "passive" else (f"s{i}", "0")


def waveform(times: Array, values: Array, digits: int = DIGITS) -> str:
    """Return the value of a source that follows straight lines between breakpoints."""
    if len(times) == 1:
        return f"{values[0]:.{digits}g}"
    points = [
        f"{t:.15g} {value:.{digits}g}" for t, value in zip(times.tolist(), values.tolist(), strict=True)
    ]
    return "PWL(" + "\n+ ".join("  ".join(points[k : k + 4]) for k in range(0, len(points), 4)) + ")"
