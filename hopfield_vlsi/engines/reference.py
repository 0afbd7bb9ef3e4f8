"""The two engines that check each other: SciPy on the equations, and ngspice on the netlist."""

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.settling import LONGEST_MOTION
from hopfield_vlsi.core.trajectory import Outcomes, Trajectory
from hopfield_vlsi.engines.engine import PLAIN_FEATURES, CircuitEngine
lazy from hopfield_vlsi.engines.run import Run
lazy from hopfield_vlsi.spice import process, runner


class Ode(CircuitEngine):
    name = "ode"
    features = PLAIN_FEATURES | {"nonlinear synapses"}

    def waveforms(self, run: Run) -> Trajectory:
        return run.integrated()


class Ngspice(CircuitEngine):
    name = "ngspice"
    features = PLAIN_FEATURES | {"nonlinear synapses"}
    external = True

    def version(self) -> str | None:
        return process.version()

    def run_chips(self, design: Design, chips: range, seed: int = 0, threads: int | None = None) -> Outcomes:
        process.executable()  # a missing simulator is no failed chip
        return super().run_chips(design, chips, seed, threads)

    def waveforms(self, run: Run) -> Trajectory:
        if run.stop > LONGEST_MOTION * run.design.model.time_constants.max():
            run.integrated()  # quick if the network settles, and refuses one that does not
        return run.read_back(run.netlist.waveforms(runner.run(run.netlist.text, run.stop)))
