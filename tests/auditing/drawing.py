"""Synthetic netlists in other people's styles, written from the circuit equations and not by the product."""

from dataclasses import dataclass, field

import numpy as np

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.network import Network

SUPPLY = 5.0
AMPLIFIERS = {
    "B": "Bamp out 0 V={sw}*tanh({g}*V(in))",
    "E": "Eamp out 0 VALUE={sw*tanh(g*V(in))}",
    "table": "Eg x 0 in 0 {g}\nEt y 0 TABLE {V(x)} =\n+ "
    + " ".join(f"({x:g},{np.tanh(x):.5f})" for x in np.arange(-4, 4.1, 0.25))
    + "\nEs out 0 y 0 {sw}",
    "macromodel": "Rin in 0 1e11\nCin in 0 2f\nG1 0 x in 0 {g*1m}\nR1 x 0 1k\nC1 x 0 1p\n"
    "B2 y 0 V={sw}*tanh(V(x))\nRo y out 2",
    "bipolar": "Q1 a in tail npn1\nQ2 b 0 tail npn1\nItail tail vee 100u\nRa vcc a 10k\nRb vcc b 10k\n"
    "Eo out 0 b a {sw}",
}
BIPOLAR_GAIN = 1 / (2 * 0.025865)


def random_network(size, seed=0, density=1.0):
    random = np.random.default_rng(seed)
    weights = random.choice([-1, 1], (size, size)) * random.uniform(0.1, 1, (size, size))
    weights *= random.random((size, size)) < density
    return Network(weights, random.uniform(-1, 1, size), gain=3, tau=random.uniform(1e-6, 2e-6, size))


def scaled_by_hand(network, ohms=47e3, swing=2.5, per_row=False):
    """Parts for a network, with scales of our own choosing."""
    load = np.abs(network.weights).sum(axis=1)
    volts = swing / (1.3 * (load if per_row else load.max()) + 1)
    siemens = (np.linspace(1, 2, network.size) if per_row else np.ones(network.size)) / ohms
    drain = siemens * swing / volts
    parts = network.tau * drain, 1 / (drain - siemens * load), siemens * swing * network.bias
    return Circuit(siemens[:, None] * network.weights, *parts, network.gain / volts, swing)


@dataclass
class Drawing:
    """`faults` maps a part's name to a factor on its value, or to "missing", "flipped" or "1M"."""

    circuit: Circuit
    amplifier: str = "B"
    inverter: str = "E"
    synapse: str = "plain"
    bias: str = "source"
    probes: bool = False
    parasitics: bool = False
    digits: int = 12
    first: int = 0
    node: str = "sum{i}"
    faults: dict = field(default_factory=dict)
    extra: str = ""

    def write(self, path):
        lines = ["drawn for a test", ".global vcc vee", f"Vcc vcc 0 {SUPPLY}", f"Vee 0 vee DC {SUPPLY}"]
        lines += [".subckt amp out in params: g=1 sw=1", AMPLIFIERS[self.amplifier], ".ends"]
        lines += [".model npn1 npn(bf=1e6)", ".subckt opamp p n o", "E1 o 0 p n 1e6", ".ends"]
        lines += [".subckt unit a b r=1", "R1 a m {r/2}", "R2 m b {r/2}", ".ends"]
        for i, row in enumerate(self.circuit.conductance.toarray()):
            lines += self._neuron(i)
            for j in np.flatnonzero(row):
                lines += self._synapse(i, j, row[j])
        path.write_text("\n".join([*filter(None, lines), self.extra, ".end\n"]))
        return path

    def _value(self, name, value):
        fault = self.faults.get(name, 1)
        return (
            "1M" if fault == "1M" else f"{value * (1 if isinstance(fault, str) else fault):.{self.digits}g}"
        )

    def _part(self, name, nodes, value, tail=""):
        return (
            "" if self.faults.get(name) == "missing" else f"{name} {nodes} {self._value(name, value)}{tail}"
        )

    def _neuron(self, i):
        circuit, node = self.circuit, self.node.format(i=i + self.first)
        amperes, leak = circuit.bias_current[i], 1 / circuit.leak_resistance[i]
        settings = (
            f"g={self._value(f'gain{i}', circuit.gain[i])} sw={self._value(f'swing{i}', circuit.swing)}"
        )
        yield "" if self.faults.get(f"Xa{i}") == "missing" else f"Xa{i} out{i} {node} amp {settings}"
        needed = (circuit.conductance[:, [i]].data < 0).any() or "flipped" in self.faults.values()
        if needed and self.inverter == "E":
            yield self._part(f"Einv{i}", f"outb{i} 0 0 out{i}", 1)
        elif needed:
            yield f"Xinv{i} 0 minus{i} outb{i} opamp\nRi{i} out{i} minus{i} 10k"
            yield self._part(f"Rf{i}", f"minus{i} outb{i}", 1e4)
        if self.bias == "resistor":
            leak -= abs(amperes) / SUPPLY
            yield self._part(f"Rb{i}", f"{'vcc' if amperes > 0 else 'vee'} {node}", SUPPLY / abs(amperes))
        else:
            yield self._part(f"Ib{i}", f"0 {node}" if i % 2 else f"{node} 0", amperes if i % 2 else -amperes)
        yield self._part(f"Rl{i}", f"{node} 0", 1 / leak)
        yield self._part(f"Cm{i}", f"0 {node}", circuit.capacitance[i])
        yield f"Vprobe{i} bus{i} {node} 0" * self.probes
        if self.parasitics:
            yield f"Cp{i} {node} 0 {0.004 * circuit.capacitance[i]:.3g}\nCo{i} out{i} 0 20f"
            yield f"Cx{i} {node} out{(i + 1) % circuit.size} {0.001 * circuit.capacitance[i]:.3g}"

    def _synapse(self, i, j, siemens):
        name, ohms = f"Rs{i}_{j}", 1 / abs(siemens)
        inverted = (siemens < 0) != (self.faults.get(name) == "flipped")
        a, b = (
            f"outb{j}" if inverted else f"out{j}",
            f"bus{i}" if self.probes else self.node.format(i=i + self.first),
        )
        if self.synapse == "plain":
            yield self._part(name, f"{a} {b}" if (i + j) % 2 else f"{b} {a}", ohms)
        elif self.synapse == "multiplied":
            yield self._part(name, f"{a} {b}", 3 * ohms, " m=3")
        elif self.synapse == "subcircuit":
            yield f"Xs{i}_{j} {a} {b} unit r={self._value(f'Xs{i}_{j}', 2 * ohms)} m=2"
        else:  # two in parallel, in series with two more
            yield self._part(name, f"{a} m{i}_{j}", ohms / 2.5)
            yield self._part(f"{name}b", f"m{i}_{j} n{i}_{j}", ohms / 2.5)
            yield from (self._part(name + k, f"n{i}_{j} {b}", ohms / 2.5) for k in "cd")
            yield f"Cs{i}_{j} m{i}_{j} 0 1f" * self.parasitics
