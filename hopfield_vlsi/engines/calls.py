"""Running a design on any engine: one run with its waveforms, or the ends of many."""

from hopfield_vlsi.core.arrays import whole
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.trajectory import Outcomes, Trajectory
from hopfield_vlsi.core.workers import takes_timeout
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES, ENGINES, announced
from hopfield_vlsi.errors import InputError
lazy from hopfield_vlsi.chips.chip import Chip
lazy from hopfield_vlsi.engines.run import Run
lazy from hopfield_vlsi.spice.netlist import Netlist

MAX_OUTPUTS = 200_000_000


@takes_timeout
def simulate(
    design: Designed, engine: str = "ode", seed: int = 0, chip: int = 0, timeout: float | None = None
) -> Trajectory:
    """Run a design once.

    Parameters
    ----------
    engine : {"ode", "fast", "ngspice"}
    seed, chip : int
        Choose the random start and noise and, where the hardware varies, the parts.
    timeout : float, optional
        Seconds that each ngspice run may take, as in `ngspice_timeout`.

    Returns
    -------
    Trajectory
        Times in seconds. The waveforms are dimensionless for a network, and in volts for a circuit.

    Examples
    --------
    >>> latch = hv.Design(hv.Network([[0, -1], [-1, 0]], gain=5), hv.Transient(initial=[0.1, 0]))
    >>> hv.simulate(latch).final_outputs.round(2)
    array([ 1., -1.])
    """
    run = Run.of(design, seed, chip)
    return announced(run.design, engine, CIRCUIT_ENGINES).waveforms(run)


def run_trials(design: Designed, engine: str = "fast", trials: int = 1, seed: int = 0) -> Outcomes:
    """Run chip 0 from `trials` random starts. Trial k starts alike on every circuit engine.

    Returns
    -------
    Outcomes
        Each trial's final outputs in the design's units, whether it settled, and its time in seconds.

    Examples
    --------
    >>> ends = hv.run_trials(hv.Network([[0, -1], [-1, 0]], gain=5), "ode", trials=4)
    >>> ends.outputs.shape, bool(ends.settled.all())
    ((4, 2), True)
    """
    design, seed = Design.of(design), whole("seed", seed)
    if whole("trials", trials, least=1) * design.model.size > MAX_OUTPUTS:
        raise InputError(f"trials x neurons may be at most {MAX_OUTPUTS:,}; ask for fewer trials")
    return announced(design, engine, ENGINES).run_trials(design, range(trials), seed)


def netlist(design: Designed, seed: int = 0, chip: int | None = None) -> Netlist:
    """Write a design as a SPICE deck that plain ngspice runs.

    Returns
    -------
    Netlist
        The deck of chip number `chip`. With none named it is chip 0's, with a list of the nominal parts.

    Examples
    --------
    >>> deck = str(hv.netlist(hv.Network([[0, -1], [-1, 0]], gain=5)))
    >>> [line for line in deck.splitlines() if line.startswith("R0_")]
    ['R0_1 vn1 u0 100000']
    """
    run = Run.of(design, seed, chip or 0)
    sampled = isinstance(design, Chip) and design.number is not None
    return run.nominally_listed if chip is None and not sampled else run.netlist
