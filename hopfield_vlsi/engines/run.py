"""Running a design on any engine: one run with its waveforms, or the ends of many."""

from collections.abc import Iterable

import numpy as np

from hopfield_vlsi.engines.bench import Bench
from hopfield_vlsi.engines.names import CIRCUIT_ENGINES, DIGITAL_ENGINES
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.model.arrays import whole
from hopfield_vlsi.model.design import Design, Subject
from hopfield_vlsi.model.trajectory import Outcomes, Status, Trajectory
from hopfield_vlsi.model.workers import Workers, takes_timeout
lazy from hopfield_vlsi.batch import engine as batch
lazy from hopfield_vlsi.digital import engines as digital

ODE_RTOL = 1e-6  # still several times more accurate than ngspice at its own tolerance
MAX_OUTPUTS = 200_000_000


@takes_timeout
def simulate(
    design: Design | Subject, engine: str = "ode", seed: int = 0, chip: int = 0, timeout: float | None = None
) -> Trajectory:
    """Run once on ``ode``, ``fast`` or ``ngspice``. The waveforms are in the design's own units.

    `timeout` is the seconds that each ngspice run may take, as in `ngspice_timeout`.
    """
    bench = Bench(Design.of(design), seed, chip)
    if engine == "ngspice":
        return bench.run_ngspice()
    if engine == "ode":
        return bench.run_ode(ODE_RTOL)
    if engine == "fast":
        return batch.simulate(bench.design, seed, chip)
    raise unknown("engine", engine, CIRCUIT_ENGINES)


def run_trials(design: Design | Subject, engine: str = "fast", trials: int = 1, seed: int = 0) -> Outcomes:
    """Run chip 0 from `trials` starts. Trial k starts alike on every circuit engine."""
    design, seed = Design.of(design), whole("seed", seed)
    if whole("trials", trials, least=1) * design.model.size > MAX_OUTPUTS:
        raise InputError(f"trials x neurons may be at most {MAX_OUTPUTS:,}; ask for fewer trials")
    if engine not in CIRCUIT_ENGINES + DIGITAL_ENGINES:
        raise unknown("engine", engine, CIRCUIT_ENGINES + DIGITAL_ENGINES)
    if engine in DIGITAL_ENGINES:
        return digital.run(engine, design, trials, seed)
    if engine == "fast":
        return batch.run_trials(design, range(trials), seed)
    if engine == "ode":
        return outcomes_of(Bench(design, seed, trial=k).run_ode(ODE_RTOL) for k in range(trials))
    with Workers() as pool:
        return outcomes_of(pool.map(lambda k: Bench(design, seed, trial=k).run_ngspice(), range(trials)))


def outcomes_of(runs: Iterable[Trajectory]) -> Outcomes:
    """Keep the ends of runs, letting each one's waveforms go."""
    ends = [(run.v[-1].copy(), run.settling_time, run.t[-1]) for run in runs]
    return Outcomes(
        outputs=np.array([outputs for outputs, _, _ in ends]),
        status=np.array([Status.UNSETTLED if at is None else Status.SETTLED for _, at, _ in ends], np.int8),
        time=np.array([stop if at is None else at for _, at, stop in ends]),
    )
