"""Comparing the measured amplifiers with the design's, and with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high, median_low
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.auditing.blame import Judge, Role
from hopfield_vlsi.auditing.curves import EXACT, TransferCurve, best_fit
from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.measured import departures
from hopfield_vlsi.auditing.outputs import Output
from hopfield_vlsi.auditing.rows import Term
from hopfield_vlsi.auditing.scaling import Scaling, amplifier_swing
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import Finding, high_or_low
from hopfield_vlsi.core.units import si

_SCATTER_MARGIN = 6


class _Error(NamedTuple):
    """How far one figure of an output is off, as a share, with the share that is `allowed`."""

    share: float
    allowed: float
    complaint: str


@dataclass(frozen=True, eq=False)
class AmplifierCheck:
    """Holds the amplifiers to the neuron of `measured` or, without one, to the design's law."""

    found: Extraction
    design: Circuit
    measured: Chip | None
    scaling: Scaling
    judge: Judge
    tolerances: Tolerances

    @property
    def shared_error(self) -> float:
        """The largest share by which all the amplifiers miss the design alike."""
        return self._complaints[1]

    def findings(self) -> Iterator[Finding | None]:
        """One for each wrong stage."""
        found, outputs = self.found, self.found.survey.outputs.values()
        troubled = {output: output.trouble for output in outputs if output.trouble}
        complaints = self._complaints[0] | troubled
        overridden = {*found.wiring.held, *(each.neuron for each in outputs if _is_shorted(found, each))}
        for output in sorted(complaints, key=lambda output: output.neuron or 0):
            inherited = output.trouble and any(_inherits(found, output, other) for other in troubled)
            if output.neuron not in overridden and not inherited:
                yield _finding(found, output, complaints[output])
        yield from (*self._output_resistances(), *self._bridges(), *self._opamps())

    @cached_property
    def _complaints(self) -> tuple[dict[Output, str], float]:
        return (self._against_model(self.measured), 0.0) if self.measured else self._against_law()

    def _against_law(self) -> tuple[dict[Output, str], float]:
        """An inverter is held to the output that it inverts."""
        outputs, tolerances = self.found.survey.outputs.values(), self.tolerances
        amplifiers = {o: self._curve_errors(o, o.curve) for o in outputs if o.curve and not o.parent}
        inverters = {o: self._copy_errors(o, o.parent) for o in outputs if o.curve and o.parent}
        complaints, shared = _outliers(amplifiers, leeway := tolerances.leeway(self.found.misfit))
        complaints |= _outliers(inverters, max(min(leeway, tolerances.curve), tolerances.most))[0]
        return complaints, shared

    def _against_model(self, measured: Chip) -> dict[Output, str]:
        """Of a neuron's outputs that miss the model, the one nearest its input is named."""
        shares = departures(self.found, measured, self.design)
        wrong = sorted((o for o in shares if shares[o] > self.tolerances.curve), key=lambda o: not o.parent)
        first = {output.neuron: output for output in wrong}.values()
        return {o: f"is {shares[o]:.1%} of its swing from {measured.amplifier}" for o in first}

    def _curve_errors(self, output: Output, curve: TransferCurve) -> dict[str, _Error]:
        design, scaling, allowed = self.design, self.scaling, self.tolerances.parts
        j, law = output.neuron or 0, curve.shape.law.name
        gain, offset = design.gain[j] / scaling.volts[j], design.offset[j] * scaling.volts[j]
        swing = design.swing * scaling.swing
        measured_gain, measured_swing = curve.gain, amplifier_swing(curve, design)
        if not curve.shape.saturates:
            measured_gain, measured_swing = curve.gain * measured_swing / swing, swing
        shape = _Error(curve.misfit, allowed, f"is {curve.misfit:.1%} of its swing from the {law} law")
        # An exact copy of another law is a mistake, however close the two are.
        other = curve.misfit > self.tolerances.curve / 3 and best_fit(*self.found.survey.transfer(output))
        if other and other.misfit < EXACT and other.shape.law.name != law:
            shape = _Error(np.inf, 0.0, f"follows the {other.shape.law.name} law, not {law}")
        shifted = f"has an input offset of {si(curve.offset, 'V')} for {si(offset, 'V')}"
        raised = f"has {si(curve.level, 'V')} added to its output"
        return {
            "shape": shape,
            "swing": self._ratio_error("a swing", measured_swing, swing, "V"),
            "gain": self._ratio_error("a gain", measured_gain, gain, "/V"),
            "offset": _Error((curve.offset - offset) * gain, allowed, shifted),
            "level": _Error(curve.level / curve.swing, allowed, raised),
        }

    def _ratio_error(self, what: str, found: float, wanted: float, unit: str) -> _Error:
        share = found / wanted - 1
        size = f"{high_or_low(share)} ({found:.4g} for {wanted:.4g} {unit})"
        return _Error(share, self.tolerances.allowance(found), f"has {what} that is {size}")

    def _copy_errors(self, output: Output, source: str) -> dict[str, _Error]:
        """It may follow its parent before or after the output resistance."""
        parent, allowed = self.found.survey.by_source[source], self.tolerances.parts
        v, *inputs = self.found.survey.sweep.volts([output.source, parent.source, parent.node]).T
        wanted = self.design.amplifier.inverter_gain ** ((parent.sign - output.sign) / 2)

        def errors(before: Array) -> dict[str, _Error]:
            gain = v @ before / (before @ before or 1.0)
            bend = np.abs(v - gain * before).max() / np.abs(v).max()
            return {
                "shape": _Error(bend, allowed, f"strays by {bend:.1%} from a plain copy of {parent.node}"),
                "gain": self._ratio_error("a gain", abs(gain), wanted, "V/V")._replace(allowed=allowed),
            }

        return min(map(errors, inputs), key=lambda each: abs(each["gain"].share) + each["shape"].share)

    def _output_resistances(self) -> Iterator[Finding | None]:
        ohms = self.design.amplifier.output_resistance
        for output in self.found.survey.outputs.values():
            if output.resistance and output.neuron is not None:
                role = Role("", f"the output resistance at {output.node}", "S", output.neuron)
                loads = list(self.found.wiring.synapses_on(output.node).values()) or [0.0]
                load = len(loads) * median_low(loads)  # a shorted synapse is a fault of its own
                if ohms:
                    yield self.judge.check(role, [Term(output.resistance)], 1 / ohms)
                elif (drop := load / (load + output.resistance.admittance)) > self.tolerances.curve:
                    yield role.blame(
                        output.resistance.elements[0].name, f"loses {drop:.1%} of the output to its load"
                    )

    def _bridges(self) -> Iterator[Finding | None]:
        neurons = {node: each.neuron or 0 for node, each in self.found.survey.outputs.items() if each.curve}
        for node, j in neurons.items():
            for other, branch in self.found.wiring.resistors[node].items():
                if j < neurons.get(other, j):
                    yield self.judge.check(Role("", f"between {node} and {other}", "S", j), [Term(branch)], 0)

    def _opamps(self) -> Iterator[Finding]:
        wiring, sweep = self.found.wiring, self.found.survey.sweep
        if wiring.passive:
            return
        middle = len(sweep.plot.sweep) // 2
        summing, state = (sweep.volts(n)[middle - 2 : middle + 3] for n in (wiring.summing, wiring.state))
        shortfall = np.ptp(summing, axis=0) / np.maximum(np.ptp(state, axis=0), 1e-30)
        for i in np.flatnonzero(
            shortfall > 2 / self.design.amplifier.opamp_gain + self.tolerances.most
        ).tolist():
            node = wiring.summing[i]
            name = wiring.devices[node][0].name if node in wiring.devices else node
            message = f"{name}, the op-amp of neuron {i}, has a gain of {1 / shortfall[i]:.3g}"
            yield Finding(name, f"{message}, too low to hold {node} at ground", i)


def _is_shorted(found: Extraction, output: Output) -> bool:
    """Whether a synapse of milliohms, which is a fault of its own, makes an output follow a row."""
    wiring = found.wiring
    loads = (b for node, b in wiring.resistors[output.node].items() if node in wiring.neuron_at)
    return output.source not in wiring.drivers and any(branch.admittance > 1 for branch in loads)


def _finding(found: Extraction, output: Output, complaint: str) -> Finding:
    name = found.survey.paths.faulty_part(output.source, set(found.survey.by_source))
    if name == output.node:
        return _undriven(found, output)
    stage = "inverter" if output.parent else "amplifier"
    return Finding(
        name, f"{name}, the {stage} of neuron {output.neuron} at {output.node}, {complaint}", output.neuron
    )


def _outliers(errors: dict[Output, dict[str, _Error]], leeway: float) -> tuple[dict[Output, str], float]:
    """Forgive an error that all outputs of a polarity share, up to `leeway`, and return the largest such."""
    complaints, forgiven = dict[Output, str](), 0.0
    for sign in 1, -1:
        peers = {output: each for output, each in errors.items() if output.sign == sign}
        for figure in next(iter(peers.values()), {}):
            shares = [each[figure].share for each in peers.values()]
            shared = min(median_low(shares), median_high(shares), key=abs)
            shared = shared if abs(shared) <= leeway else 0.0
            forgiven = max(forgiven, abs(shared))
            scatter = min(_SCATTER_MARGIN * median_low(abs(share - shared) for share in shares), leeway)
            for output, each in peers.items():
                share, allowed, complaint = each[figure]
                if figure in ("gain", "swing") and abs(shared) > allowed:
                    gap = (1 + share) / (1 + shared) - 1
                    complaint = f"has a {figure} that is {high_or_low(gap)} among its peers"
                if (share - shared if figure == "shape" else abs(share - shared)) > allowed + scatter:
                    complaints.setdefault(output, complaint)
    return complaints, forgiven


def _inherits(found: Extraction, output: Output, other: Output) -> bool:
    """Whether an output is wrong only because `other`, which it is made from, is."""
    loads = found.wiring.loads(output.source)
    inputs = {output.parent, *(node for device in loads for node in device.nodes[2:])}
    undriven = loads and not found.wiring.loads(other.source)
    return other is not output and other.neuron == output.neuron and bool(other.source in inputs or undriven)


def _undriven(found: Extraction, output: Output) -> Finding:
    rows, j = found.wiring.feeds[output.node], output.neuron
    stub = found.wiring.resistors[output.node]
    if len(stub) == 1 and (part := next(iter(stub.values())).element):
        message = f"{part.name}, {j} into {rows[0]}, ends at {output.node}, which nothing drives"
        return Finding(part.name, message, rows[0], j)
    kind = "inverting output" if output.sign < 0 else "output"
    return Finding(
        output.node, f"nothing drives {output.node}, the {kind} of neuron {j}; a part is missing", j
    )
