"""Behavioural subcircuits for the neuron amplifiers and the integrating op-amps."""

from collections.abc import Iterator
from math import pi
from typing import NamedTuple

from hopfield_vlsi.core.circuit import AmplifierSpec, Circuit
from hopfield_vlsi.spice.parts import Part, amplifier_name

# Written from the laws' definitions, not from the code that the ODE uses.
FORMULAS = {
    "tanh": "tanh({x})",
    "logistic": "(1+tanh({x}/2))/2",
    "atan": "2/pi*atan(pi/2*{x})",
    "piecewise-linear": "max(min({x},1),-1)",
    "one-sided": "min({x},0)",
    "linear": "{x}",
}
_SLOPES = {"logistic": 0.25}
"""At zero; the other formulas rise as x does."""
_POLE_FARADS = 1e-12


class Subcircuit(NamedTuple):
    name: str
    pins: tuple[str, ...]
    parts: list[Part]
    parameters: tuple[tuple[str, float], ...] = ()


def subcircuits(circuit: Circuit, controlled: bool) -> Iterator[Subcircuit]:
    for number, population in enumerate(circuit.activation.populations):
        control = ("control",) if controlled and population.scheduled else ()
        defaults = (("gain", 1.0), ("offset", 0.0)) if circuit.offset.any() else (("gain", 1.0),)
        x = _controlled_gain(circuit, population.law.name) if control else "{gain}"
        x += "*(v(inp)+({offset}))" if circuit.offset.any() else "*v(inp)"
        law = f"{circuit.swing!r}*" + FORMULAS[population.law.name].format(x=x)
        parts = list(_neuron(law, circuit.amplifier))
        yield Subcircuit(amplifier_name(circuit, number), ("inp", "out", "nout", *control), parts, defaults)
    if circuit.topology == "virtual-ground":
        yield Subcircuit("opamp", ("inp", "out"), list(_opamp(circuit.amplifier)))


def _controlled_gain(circuit: Circuit, law: str) -> str:
    """The control c divides the feedback, so the closed loop gives ``1 / (1/A + feedback/c)``.

    In the law's units A is `most`, and the feedback is what gives ``{gain}`` at c = 1.
    """
    if not circuit.amplifier.open_loop_gain:
        return "{gain}*v(control)"
    most = circuit.amplifier.open_loop_gain / (circuit.swing * _SLOPES.get(law, 1.0))
    return f"{most!r}*v(control)/(v(control)+{most!r}/{{gain}}-1)"


def _neuron(law: str, amplifier: AmplifierSpec) -> Iterator[Part]:
    drive, inverse = ("drive", "ndrive") if amplifier.output_resistance else ("out", "nout")
    if amplifier.rail:
        law = _between(law, repr(-amplifier.rail), repr(amplifier.rail))
    if amplifier.bandwidth:
        yield from _pole("amp", f"{2 * pi * amplifier.bandwidth!r}*({law}-v(amp))", drive, amplifier)
    else:
        yield Part("Bamp", (drive, "0"), f"v={law}")
    if amplifier.inverter_delay:
        rate = f"{1 / amplifier.inverter_delay!r}*(-{amplifier.inverter_gain!r}*v({drive})-v(inv))"
        yield from _pole("inv", rate, inverse, amplifier)
    else:
        yield Part("Einv", (inverse, "0", drive, "0"), -amplifier.inverter_gain)
    yield from _pins(amplifier, {drive: "out", inverse: "nout"})


def _opamp(amplifier: AmplifierSpec) -> Iterator[Part]:
    """The non-inverting input is grounded."""
    drive = "drive" if amplifier.output_resistance else "out"
    if amplifier.bandwidth:
        error = f"-v(inp)-v(amp)*{1 / amplifier.opamp_gain!r}"
        if amplifier.rail:
            error = _between(error, f"{-amplifier.rail!r}-v(amp)", f"{amplifier.rail!r}-v(amp)")
        yield from _pole("amp", f"{2 * pi * amplifier.bandwidth!r}*({error})", drive, amplifier)
    else:
        yield Part("Eamp", (drive, "0", "0", "inp"), amplifier.opamp_gain)
    yield from _pins(amplifier, {drive: "out"})


def _pole(node: str, rate: str, drive: str, amplifier: AmplifierSpec) -> Iterator[Part]:
    """Integrate `rate`, in volts per second, on an inner node, and buffer it."""
    if amplifier.slew_rate:
        # A clipped rate has no slope for the operating point to follow, so it is clipped after t = 0.
        rate = f"(time>0 ? {_between(rate, repr(-amplifier.slew_rate), repr(amplifier.slew_rate))} : {rate})"
    yield Part(f"B{node}", ("0", node), f"i={_POLE_FARADS!r}*{rate}")
    yield Part(f"C{node}", (node, "0"), _POLE_FARADS)
    yield Part(f"E{node}", (drive, "0", node, "0"), 1.0)


def _pins(amplifier: AmplifierSpec, outputs: dict[str, str]) -> Iterator[Part]:
    if amplifier.input_capacitance:
        yield Part("Cin", ("inp", "0"), amplifier.input_capacitance)
    if amplifier.output_resistance:
        for drive, pin in outputs.items():
            yield Part(f"R{pin}", (drive, pin), amplifier.output_resistance)


def _between(value: str, low: str, high: str) -> str:
    return f"max(min({value},{high}),{low})"  # ngspice's own limit() collapses to a constant
