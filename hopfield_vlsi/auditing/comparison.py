"""Comparing an extracted netlist with its design, part by part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.auditing.amplifiers import AmplifierCheck
from hopfield_vlsi.auditing.blame import Judge, Role
from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.rows import Row, Term, parts_of, total
from hopfield_vlsi.auditing.scaling import Scaling, Totals, decay, infer
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import Finding

_NEGLIGIBLE = 1e-5
"""A conductance below this share of its row's is as good as none."""
_PLAINLY_RIGHT = 0.1
"""Within this share of the tolerance, a synapse needs no closer look."""


class Convention(NamedTuple):
    """Choices that a designer makes for a whole netlist.

    Whether parasitic capacitors count toward the capacitance, and slight loads toward the leak;
    and -1 where integrators hold the negative of each state, which reverses the biases.
    """

    counts_parasitics: bool = False
    counts_loading: bool = True
    state_sign: int = 1


@dataclass(frozen=True, eq=False)
class Comparison:
    """`design` holds our own parts for the design. With `free_scale`, any valid scaling of them will do.

    With `measured`, the amplifiers are held to its neuron and not to a law.
    """

    found: Extraction
    design: Circuit
    free_scale: bool
    convention: Convention
    tolerances: Tolerances
    measured: Chip | None

    @cached_property
    def scaling(self) -> Scaling:
        if not self.free_scale:
            return Scaling.unity(self.design.size)
        rows = self.found.rows
        totals = Totals(
            np.array(self._capacitances),
            np.array([total(row.leak + self._loading(row)) for row in rows]),
            np.array([total(row.bias) for row in rows]),
        )
        return infer(self.found, totals, self.design, self._wanted(Scaling.unity(len(rows))), self.tolerances)

    @cached_property
    def amplifiers(self) -> AmplifierCheck:
        return AmplifierCheck(
            self.found, self.design, self.measured, self.scaling, self._judge, self.tolerances
        )

    @cached_property
    def findings(self) -> list[Finding]:
        wanted = self._wanted(self.scaling)
        found = [*self._held_inputs(), *filter(None, self.amplifiers.findings())]
        for i, row in enumerate(self.found.rows):
            found += filter(None, [*self._synapses(i, row), *self._node_parts(i, row, wanted)])
        found += filter(
            None, (b.finding(self.design.synapse, self.tolerances.bend) for b in self.found.bends)
        )
        if wires := self.found.wires:
            found += wires.findings(self.design.wires.resistance, self.tolerances)
        return found

    @cached_property
    def parasitic_share(self) -> float:
        """The most that parasitic capacitors add to any node."""
        pairs = zip(self.found.rows, self._capacitances, strict=True)
        return max((total(row.capacitors) / main - 1 for row, main in pairs if main), default=0.0)

    @cached_property
    def _capacitances(self) -> list[float]:
        return [total(self._main_capacitors(row, total(row.capacitors))) for row in self.found.rows]

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.found.wiring.elements, self.tolerances)

    @cached_property
    def _row_siemens(self) -> Array:
        return self.scaling.siemens * self.design.node_conductance

    def _wanted(self, scaling: Scaling) -> Totals:
        design = self.design
        strays = design.amplifier.input_capacitance + 2 * design.size * design.wires.capacitance
        counted = self.found.wiring.passive and self.convention.counts_parasitics
        loading = self.found.wiring.passive * scaling.siemens * abs(design.conductance).sum(axis=1)
        return Totals(
            scaling.node * (design.capacitance + counted * strays),
            scaling.node * decay(design) - loading,
            scaling.siemens * scaling.swing * self.convention.state_sign * design.bias_current,
        )

    def _main_capacitors(self, row: Row, farads: float) -> list[Term]:
        """An array of unit capacitors is no parasitic, however small each one is."""
        least = 0 if self.convention.counts_parasitics else self.tolerances.parasitic * farads
        if total(row.capacitors) > farads / 2:
            least = min(least, max(term.value for term in row.capacitors) / 2)
        return [term for term in row.capacitors if term.value >= least]

    def _loading(self, row: Row) -> list[Term]:
        if self.convention.counts_loading or not row.loading:
            return row.loading
        siemens = sum(map(row.siemens, row.synapses)) + total(row.leak)
        return row.loading if total(row.loading) > self.tolerances.most * siemens else []

    def _held_inputs(self) -> Iterator[Finding]:
        for i, source in self.found.wiring.held.items():
            node = self.found.wiring.summing[i]
            message = f"{source.name} drives {node}, the input of neuron {i}; check its pins"
            yield Finding(source.name, message, i)

    def _loose_end(self, role: Role, siemens: float) -> Finding | None:
        """Find a synapse that hangs on its output and reaches no row."""
        for end, pin, branch in self.found.wiring.loose_ends:
            output = self.found.survey.outputs.get(pin)
            fits = isclose(branch.admittance, siemens, rel_tol=self.tolerances.most)
            if fits and branch.element and output and output.neuron == role.source:
                return role.blame(branch.element.name, f"ends at {end}, which nothing else touches")
        return None

    def _synapses(self, i: int, row: Row) -> Iterator[Finding | None]:
        matrix = self.design.conductance
        entries = slice(*matrix.indptr[i : i + 2])
        scaled = (self.scaling.siemens[i] * matrix.data[entries]).tolist()
        designed = dict(zip(matrix.indices[entries].tolist(), scaled, strict=True))
        least = _NEGLIGIBLE * max(map(abs, scaled), default=self._row_siemens[i])
        close = _PLAINLY_RIGHT * self.tolerances.parts
        for j in sorted({*designed, *(j for j, _ in row.synapses)}):
            wanted = designed.get(j, 0.0)
            sign = 1 if wanted > 0 else -1
            right, opposite = row.synapses.get((j, sign), []), row.synapses.get((j, -sign), [])
            if not opposite and isclose(row.siemens((j, sign)), abs(wanted), rel_tol=close):
                continue
            role = Role(self.design.synapse.name(i, j), f"{j} into {i}", "S", i, j)
            own, others = ([Term(branch) for _, branch in side] for side in (right, opposite))
            if wanted and others and not own:
                names = " + ".join(part.name for part in parts_of(others))
                yield role.blame(names, f"has the wrong polarity: it hangs on {opposite[0][0].node}")
            elif not own and (loose := self._loose_end(role, abs(wanted))):
                yield loose
            elif not any(output.trouble and not output.curve for output, _ in right):
                yield self._judge.check(role, own, abs(wanted), 0.0 if own and wanted else least)
                yield self._judge.check(role, others, 0.0, least)

    def _node_parts(self, i: int, row: Row, wanted: Totals) -> Iterator[Finding | None]:
        wiring, judge = self.found.wiring, self._judge
        node, least = wiring.summing[i], _NEGLIGIBLE * self._row_siemens[i]
        doubt = 0.0 if wanted.bias[i] else least * self.scaling.volts[i] / self.design.gain[i]
        bias = row.bias or [term for term in row.faint if isclose(term.value, wanted.bias[i], rel_tol=0.5)]
        yield judge.check(Role(f"Ibias{i}", f"the bias of {node}", "A", i), bias, wanted.bias[i], doubt)
        yield self._leak(i, row, wanted.leak[i], abs(wanted.bias[i] - total(row.bias)))
        yield self._capacitance(i, row, wanted.capacitance[i])
        for other, branch in row.bridges:
            if i <= wiring.neuron_at[other] or other not in wiring.summing:
                yield judge.check(Role("", f"between {node} and {other}", "S", i), [Term(branch)], 0.0, least)

    def _leak(self, i: int, row: Row, siemens: float, bias_error: float) -> Finding | None:
        judge, leak, loading = self._judge, row.leak, self._loading(row)
        role = Role(f"Rleak{i}", f"the leak of {self.found.wiring.summing[i]}", "S", i)
        if not leak:  # it may share a subcircuit with the amplifier, and pass for its input resistance
            biasing = set(parts_of(row.bias))
            leak = [t for t in loading if t.value > 0.01 * siemens and biasing.isdisjoint(t.branch.elements)]
            loading = [term for term in loading if term not in leak]
        doubt = self.scaling.doubt * self.found.wiring.passive * self._row_siemens[i]
        if not leak or siemens < 1e-9 * self._row_siemens[i]:
            doubt += _NEGLIGIBLE * self._row_siemens[i] + judge.slack(loading)
        excess, slack = total(leak + loading) - siemens, doubt + judge.slack(leak)
        # A bias resistor that is off, or only rounded, changes the leak too, which is no second fault.
        excuses = (bias_error / abs(volts) for volts in self._bias_supplies if self.found.wiring.passive)
        if any(abs(abs(excess) - excuse) <= slack for excuse in excuses):
            return None
        if excess > slack and loading and (abs(excess - total(loading)) <= slack or total(loading) > siemens):
            name = max(loading, key=lambda term: term.value).branch.elements[0].name
            load = role.amount(total(loading))
            return role.finding(name, f"{name} adds {load} to {role.label}, which does not allow for it")
        if siemens < -doubt:
            return judge.missing(role, "would have to be negative: the synapses alone drain the node")
        return judge.check(role, leak, max(siemens - total(loading), 0.0), doubt)

    def _capacitance(self, i: int, row: Row, farads: float) -> Finding | None:
        node = self.found.wiring.summing[i]
        role = Role(f"C{i}", f"the capacitor of {node}", "F", i)
        main = self._main_capacitors(row, farads)
        if not main and len(row.capacitors) > self._usual_parasitics:
            main = [max(row.capacitors, key=lambda term: term.value)]
        share = (total(row.capacitors) - total(main)) / farads
        if (finding := self._judge.check(role, main, farads)) or share <= self.tolerances.parasitic:
            return finding
        largest = max((term for term in row.capacitors if term not in main), key=lambda term: term.value)
        name = largest.branch.elements[0].name
        return role.finding(name, f"parasitic capacitors, {name} the largest, add {share:.1%} to {node}")

    @cached_property
    def _usual_parasitics(self) -> float:
        return float(np.median([len(row.capacitors) for row in self.found.rows])) - 1

    @cached_property
    def _bias_supplies(self) -> set[float]:
        terms = (term for row in self.found.rows for term in row.bias)
        return {float(f"{term.factor:.6g}") for term in terms if term.branch.elements[0].kind == "r"}
