"""Is a netlist that somebody else drew the intended network?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from hopfield_vlsi.auditing.comparison import Comparison, Convention
from hopfield_vlsi.auditing.curves import EXACT
from hopfield_vlsi.auditing.extraction import Extraction, extract_like
from hopfield_vlsi.auditing.intake import Intake
from hopfield_vlsi.auditing.nodes import Nodes
from hopfield_vlsi.auditing.result import Audit
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.auditing.transient import check_transient
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.workers import takes_timeout
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.files.text import located
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.spice.complaints import blamed_on

_DYNAMIC_EFFECTS = ("amplifier_bandwidth", "slew_rate", "inverter_delay")


@takes_timeout
def audit(
    design: Designed,
    netlist: str | Path,
    nodes: Nodes = None,
    *,
    tolerances: Tolerances | None = None,
    seed: int = 0,
    chip: int = 0,
    timeout: float | None = None,
) -> Audit:
    """Say whether a netlist that somebody drew is the intended network, and name each part that is not.

    The parts are compared with the design's one by one. Then ngspice runs the netlist with its loop open,
    and the KCL residual at each neuron shows whatever the parts list hides.

    Parameters
    ----------
    design : Design, or what one is made from
    netlist : str or path
        A SPICE file. Its node names, hierarchy and amplifiers may be anything.
    nodes : str, path or sequence, optional
        The neurons' input nodes: a pattern such as ``"sum{i}"``, a map file, or their names.
        By default the numbered nodes that hold the capacitors.
    tolerances : Tolerances, optional
        By default each part must be within 0.1%.
    seed, chip : int
        Where the hardware varies, the netlist may be this chip or the nominal one.
    timeout : float, optional
        Seconds for each ngspice run.

    Returns
    -------
    Audit
        The `verdict`, its `reason`, and one of the `findings` for each wrong part.

    Examples
    --------
    >>> hv.audit(hv.load("circuits/drawn.toml"), "circuits/drawn.cir", nodes="sum{i}").verdict
    'pass'
    """
    run, tolerances = Run.of(design, seed, chip), tolerances or Tolerances()
    build = run.chip
    nominal = _at_rest(build.nominal, build.transient)
    noisy = build.transient.noise is not None
    found = extract_like(nominal, Path(netlist), nodes, tolerances, noisy, Intake.of(build))
    circuits = [nominal]
    if run.chip.circuit is not build.nominal:
        circuits.append(_at_rest(run.chip.circuit, build.transient))
    measured = None if build.amplifier.exact else build
    # A real neuron's curve is in volts, and so is a memristor's.
    free_scale = not measured and nominal.synapse.linear and not isinstance(run.design.model, Circuit)
    candidates = product(circuits, _conventions(found, nominal))
    best = _closest(
        Comparison(found, circuit, free_scale, convention, tolerances, measured)
        for circuit, convention in candidates
    )

    ours, theirs = build.scales, best.scaling
    amperes = ours.amperes * theirs.siemens * theirs.swing
    scales = (
        Scales(ours.volts * theirs.volts, amperes, ours.output_volts * theirs.swing) if free_scale else None
    )
    notes = [*found.notes, *_notes(best, run.design)]
    if best.design is not nominal:
        notes.append(f"compared with chip {run.number} of seed {run.seed}")
    with located(found.path), blamed_on(found.deck):
        transient = check_transient(found, best.design, tolerances, seed)
    return Audit(run.design, best, transient, scales, notes, run.seed, run.number)


def _at_rest(circuit: Circuit, run: Transient) -> Circuit:
    """The circuit once its schedules have ended, which is how the netlist's own sources are held."""
    end = run.breakpoints[-1]
    added = run.added_bias(end) if run.noise is None else 0.0
    gain = circuit.gain_at(run.control(end))
    return replace(circuit, gain=gain, bias_current=circuit.bias_current + added)


def _conventions(found: Extraction, design: Circuit) -> list[Convention]:
    """Those that this netlist's parts leave open."""
    parasitics = any(len(row.capacitors) > 1 for row in found.rows)
    loading = any(row.loading for row in found.rows)
    odd = all(p.law.low == -p.law.high for p in design.activation.populations)
    inverting = odd and not found.wiring.passive and np.count_nonzero(design.bias_current) > 1
    choices = [False, True][: 1 + parasitics], [True, False][: 1 + loading], [1, -1][: 1 + inverting]
    return [Convention(*choice) for choice in product(*choices)]


def _closest(comparisons: Iterator[Comparison]) -> Comparison:
    """The first with the fewest findings."""
    best = next(comparisons)
    while best.findings and (other := next(comparisons, None)):
        best = min(best, other, key=lambda comparison: len(comparison.findings))
    return best


def _notes(comparison: Comparison, design: Design) -> Iterator[str]:
    found = comparison.found
    if found.wiring.topology != comparison.design.topology:
        yield f"the netlist is {found.wiring.topology}, and the design {comparison.design.topology}"
    if comparison.convention.state_sign < 0:
        yield "the integrators hold the negative of each state, so every bias is reversed"
    if not comparison.convention.counts_loading:
        yield "the leaks make no allowance for the slight load of bias resistors or amplifier inputs"
    if (share := comparison.parasitic_share) > 1e-9:
        yield f"parasitic capacitors add up to {100 * share:.2g}% to a node's capacitance"
    if comparison.design.wires.resistance and not found.wires:
        yield "the netlist's wires have no resistance, though the design allows for some"
    if (error := comparison.amplifiers.shared_error) > EXACT:
        yield f"the amplifiers all miss the design's shape, gain, swing or offset by up to {100 * error:.2g}%"
    if unseen := [node for j, node in enumerate(found.wiring.state) if j not in found.amplifiers]:
        yield f"no amplifier was measured on {', '.join(unseen[:8])}"
    if dynamic := [name for name in design.effects() if name in _DYNAMIC_EFFECTS]:
        yield f"{', '.join(dynamic)}: checked only as a lag; verify --netlist checks them in full"
