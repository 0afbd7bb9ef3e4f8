"""An audit's results as labelled sentences, for the terminal and the report alike."""

import numpy as np

from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.result import Audit
from hopfield_vlsi.model.units import si, span

_UNSEEN_LAG = 1e-3  # time constants


def audit_facts(result: Audit) -> dict[str, str | None]:
    transient, tolerances = result.transient, result.comparison.tolerances
    tau = np.median(result.comparison.design.time_constants)
    smallest, typical = (
        _percent(share or 0) for share in (transient.smallest_fault, transient.typical_fault)
    )
    visible = f"{smallest} in any synapse, {typical} in the median one"
    facts = _netlist_facts(result.extraction) | {
        "tolerance": f"{_percent(tolerances.parts)}; up to {_percent(tolerances.most)} on three-digit values",
        "transient coverage": f"{transient.coverage:.1%} of the design's synapses",
        "smallest visible fault": visible if transient.smallest_fault else None,
        "amplifier lag": si(transient.lag, "s") if transient.lag > _UNSEEN_LAG * tau else "too small to see",
    }
    if scales := result.scales:
        facts["node volts per unit"] = span(scales.volts, "V")
        facts["output volts per unit"] = si(scales.output_volts, "V")
        facts["ohms for a unit weight"] = span(scales.output_volts / scales.amperes, "Ohm")
    return facts


def extraction_facts(result: Extraction) -> dict[str, str | None]:
    circuit = result.circuit
    laws = ", ".join(dict.fromkeys(population.activation for population in circuit.activation.populations))
    return _netlist_facts(result) | {
        "synapse resistance": span(1 / np.abs(circuit.conductance.data), "Ohm"),
        "leak resistance": span(circuit.leak_resistance, "Ohm"),
        "capacitance": span(circuit.capacitance, "F"),
        "bias current": span(circuit.bias_current, "A"),
        "amplifiers": f"{laws}, gain {span(circuit.gain, '/V')}, swing {si(circuit.swing, 'V')}",
    }


def _netlist_facts(found: Extraction) -> dict[str, str | None]:
    wiring, segments = found.wiring, len(found.wiring.wires.segments)
    return {
        "netlist": f"{found.path}, {len(wiring.elements):,} parts once flattened",
        "neurons": f"0 ({wiring.summing[0]}) to {wiring.size - 1} ({wiring.summing[-1]}), {wiring.topology}",
        "synapses": f"{found.conductance.nnz:,}",
        "wires": _wire_loss(segments, found.wires.loss) if found.wires else None,
    }


def _wire_loss(segments: int, loss: float) -> str:
    return f"{segments:,} segments, which take up to {_percent(loss)} from a synapse"


def _percent(share: float) -> str:
    return np.format_float_positional(100 * share, 2, fractional=False, trim="-") + "%"
