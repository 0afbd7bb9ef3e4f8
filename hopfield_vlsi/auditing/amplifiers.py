"""Comparing the measured amplifiers with the design's, and with each other."""

from collections.abc import Iterator
from statistics import median_high, median_low
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.auditing.blame import Judge, Role
from hopfield_vlsi.auditing.curves import EXACT, Curve, best_fit
from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.measured import departures
from hopfield_vlsi.auditing.outputs import Output
from hopfield_vlsi.auditing.rows import Term
from hopfield_vlsi.auditing.scaling import Scaling, amplifier_swing
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.devices.build import MeasuredBuild
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.units import si
from hopfield_vlsi.verification.finding import Finding, high_or_low

_SCATTER_MARGIN = 6


class _Error(NamedTuple):
    """How far one figure of an output is off, as a share, with the share that is `allowed`."""

    share: float
    allowed: float
    complaint: str


class AmplifierCheck(NamedTuple):
    """`shared_error` is the largest share by which all the amplifiers miss the design alike."""

    findings: list[Finding]
    shared_error: float


def check_amplifiers(
    found: Extraction,
    design: Circuit,
    measured: MeasuredBuild | None,
    scaling: Scaling,
    judge: Judge,
    tolerances: Tolerances,
) -> AmplifierCheck:
    """One finding for each wrong stage."""
    outputs = found.survey.outputs.values()
    complaints, shared = (
        _against_model(found, design, measured, tolerances)
        if measured
        else _against_law(found, design, scaling, tolerances)
    )
    troubled = [output for output in outputs if output.trouble]
    complaints |= {output: str(output.trouble) for output in troubled}
    overridden = {*found.wiring.held, *(output.neuron for output in outputs if _is_shorted(found, output))}
    findings = [
        _finding(found, output, complaint)
        for output, complaint in sorted(complaints.items(), key=lambda item: item[0].neuron or 0)
        if output.neuron not in overridden
        and not (output.trouble and any(_inherits(found, output, other) for other in troubled))
    ]
    others = [*_output_resistances(found, design, judge, tolerances), *_bridges(found, judge)]
    return AmplifierCheck([*findings, *filter(None, others), *_opamps(found, design, tolerances)], shared)


def _against_law(
    found: Extraction, design: Circuit, scaling: Scaling, tolerances: Tolerances
) -> tuple[dict[Output, str], float]:
    """An inverter is held to the output that it inverts."""
    amplifiers, inverters, leeway = {}, {}, tolerances.leeway(found.misfit)
    for output in found.survey.outputs.values():
        if output.curve and output.parent:
            inverters[output] = _copy_errors(found, output, design, tolerances)
        elif output.curve:
            amplifiers[output] = _curve_errors(found, output, output.curve, design, scaling, tolerances)
    complaints, shared = _outliers(amplifiers, leeway)
    return complaints | _outliers(inverters, max(min(leeway, tolerances.curve), tolerances.most))[0], shared


def _against_model(
    found: Extraction, design: Circuit, measured: MeasuredBuild, tolerances: Tolerances
) -> tuple[dict[Output, str], float]:
    """Of a neuron's outputs that miss the model, the one nearest its input is named."""
    shares = departures(found, measured, design)
    wrong = sorted((o for o in shares if shares[o] > tolerances.curve), key=lambda output: not output.parent)
    first = {output.neuron: output for output in wrong}.values()
    return {o: f"is {shares[o]:.1%} of its swing from {measured.model.name}" for o in first}, 0.0


def _is_shorted(found: Extraction, output: Output) -> bool:
    """Whether a synapse of milliohms, which is a fault of its own, makes an output follow a row."""
    wiring = found.wiring
    loads = (b for node, b in wiring.resistors[output.node].items() if node in wiring.neuron_at)
    return output.source not in wiring.drivers and any(branch.admittance > 1 for branch in loads)


def _finding(found: Extraction, output: Output, complaint: str) -> Finding:
    name = found.survey.paths.culprit(output.source, set(found.survey.by_source))
    if name == output.node:
        return _undriven(found, output)
    stage = "inverter" if output.parent else "amplifier"
    return Finding(
        name, f"{name}, the {stage} of neuron {output.neuron} at {output.node}, {complaint}", output.neuron
    )


def _curve_errors(
    found: Extraction, output: Output, curve: Curve, design: Circuit, scaling: Scaling, tolerances: Tolerances
) -> dict[str, _Error]:
    j, law = output.neuron or 0, curve.shape.law.name
    gain, offset = design.gain[j] / scaling.volts[j], design.offset[j] * scaling.volts[j]
    swing = design.swing * scaling.swing
    measured_gain, measured_swing = curve.gain, amplifier_swing(curve, design)
    if not curve.shape.saturates:
        measured_gain, measured_swing = curve.gain * measured_swing / swing, swing
    shape = _Error(curve.misfit, tolerances.parts, f"is {curve.misfit:.1%} of its swing from the {law} law")
    return {
        "shape": _other_law(found, output, curve, tolerances) or shape,
        "swing": _ratio_error("a swing", measured_swing, swing, "V", tolerances),
        "gain": _ratio_error("a gain", measured_gain, gain, "/V", tolerances),
        "offset": _Error(
            (curve.offset - offset) * gain,
            tolerances.parts,
            f"has an input offset of {si(curve.offset, 'V')} for {si(offset, 'V')}",
        ),
        "level": _Error(
            curve.level / curve.swing, tolerances.parts, f"has {si(curve.level, 'V')} added to its output"
        ),
    }


def _other_law(found: Extraction, output: Output, curve: Curve, tolerances: Tolerances) -> _Error | None:
    """An exact copy of another law is a mistake, however close the two are."""
    if (
        curve.misfit > tolerances.curve / 3
        and (other := best_fit(*found.survey.transfer(output))).misfit < EXACT
    ):
        return _Error(np.inf, 0.0, f"follows the {other.shape.law.name} law, not {curve.shape.law.name}")
    return None


def _ratio_error(what: str, found: float, wanted: float, unit: str, tolerances: Tolerances) -> _Error:
    share = found / wanted - 1
    size = f"{high_or_low(share)} ({found:.4g} for {wanted:.4g} {unit})"
    return _Error(share, tolerances.allowance(found), f"has {what} that is {size}")


def _copy_errors(
    found: Extraction, output: Output, design: Circuit, tolerances: Tolerances
) -> dict[str, _Error]:
    """It may follow its parent before or after the output resistance."""
    parent = found.survey.by_source[output.parent or output.source]
    v, *inputs = found.survey.sweep.volts([output.source, parent.source, parent.node]).T
    wanted = design.amplifier.inverter_gain ** ((parent.sign - output.sign) / 2)

    def errors(before: Array) -> dict[str, _Error]:
        gain = v @ before / (before @ before or 1.0)
        bend = np.abs(v - gain * before).max() / np.abs(v).max()
        error = _ratio_error("a gain", abs(gain), wanted, "V/V", tolerances)
        return {
            "shape": _Error(
                bend, tolerances.parts, f"strays by {bend:.1%} from a plain copy of {parent.node}"
            ),
            "gain": error._replace(allowed=tolerances.parts),
        }

    return min(map(errors, inputs), key=lambda each: abs(each["gain"].share) + each["shape"].share)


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


def _output_resistances(
    found: Extraction, design: Circuit, judge: Judge, tolerances: Tolerances
) -> Iterator[Finding | None]:
    ohms = design.amplifier.output_resistance
    for output in found.survey.outputs.values():
        if output.resistance and output.neuron is not None:
            role = Role("", f"the output resistance at {output.node}", "S", output.neuron)
            fed = (found.wiring.summing[i] for i in found.wiring.feeds.get(output.node, []))
            loads = [found.wiring.resistors[output.node][node].admittance for node in fed] or [0.0]
            load = len(loads) * median_low(loads)  # a shorted synapse is a fault of its own
            drop = load / (load + output.resistance.admittance)
            if ohms:
                yield judge.check(role, [Term(output.resistance)], 1 / ohms)
            elif drop > tolerances.curve:
                name = output.resistance.elements[0].name
                yield role.finding(name, f"{name}, {role.label}, loses {drop:.1%} of the output to its load")


def _bridges(found: Extraction, judge: Judge) -> Iterator[Finding | None]:
    outputs = {node: output for node, output in found.survey.outputs.items() if output.curve}
    for node, output in outputs.items():
        for other, branch in found.wiring.resistors[node].items():
            if other in outputs and (output.neuron or 0) < (outputs[other].neuron or 0):
                role = Role("", f"between {node} and {other}", "S", output.neuron or 0)
                yield judge.check(role, [Term(branch)], 0.0)


def _opamps(found: Extraction, design: Circuit, tolerances: Tolerances) -> Iterator[Finding]:
    wiring, sweep = found.wiring, found.survey.sweep
    if wiring.passive:
        return
    middle = len(sweep.plot.sweep) // 2
    summing, state = (sweep.volts(nodes)[middle - 2 : middle + 3] for nodes in (wiring.summing, wiring.state))
    shortfall = np.ptp(summing, axis=0) / np.maximum(np.ptp(state, axis=0), 1e-30)
    for i in np.flatnonzero(shortfall > 2 / design.amplifier.opamp_gain + tolerances.most).tolist():
        devices = wiring.devices.get(wiring.summing[i], [])
        name = devices[0].name if devices else wiring.summing[i]
        message = f"{name}, the op-amp of neuron {i}, has a gain of {1 / shortfall[i]:.3g}"
        yield Finding(name, f"{message}, too low to hold {wiring.summing[i]} at ground", i)
