"""The fast engine beside diffrax, solve_ivp and ngspice, on synthetic designs. Needs the `peers` extra.

Each side draws its own chips inside the timing. A peer gets the loosest tolerance at which its error in
mid-flight is still the larger of the two. `--full` tries more settings of diffrax and checks more chips.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp
from threadpoolctl import threadpool_limits

from hopfield_vlsi.chips.build import build
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import as_sparse
from hopfield_vlsi.engines.calls import simulate
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.hardware.presets import PRESETS
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.tsp import TSP

FULL = "--full" in sys.argv
CORES = os.process_cpu_count()
TAU, STOP, SIGMA = 1e-6, 20.0, 0.05
MID_FLIGHT = (0.25, 0.5, 1.0, 2.0, 4.0)
TOLERANCES = 10.0 ** -np.arange(3, 7.1, 0.25)
BATCHES = {16: (256, 1024, 64, 4096), 100: (16, 64, 4, 256), 400: (4, 1, 16, 64)}
MISMATCH = Hardware(resistor_sigma=SIGMA)


def memory(size, stop=STOP, hardware=MISMATCH):
    """A Hebbian memory, started from a pattern with a fifth of its bits wrong."""
    rng = np.random.default_rng(size)
    patterns = rng.choice([-1.0, 1.0], (max(3, size // 20), size))
    weights = (patterns.T @ patterns - len(patterns) * np.eye(size)) / size
    cue = patterns[0] * np.where(np.arange(size) % 5, 1, -1)
    return Design(Network(weights, gain=5, tau=TAU), Transient(0.1 * cue, stop * TAU), hardware)


def seconds_each(run, count):
    """Return the best of three timings of `count` runs, per run."""
    timings = []
    for _ in range(3):
        began = time.perf_counter()
        run()
        timings.append(time.perf_counter() - began)
    return min(timings) / count


def ours(design, count):
    return seconds_each(lambda: Fast().run_chips(design, range(count)), count)


class Chips:
    """A memory as a peer sees it: ``du/dt = G tanh(gain u) - load u``, with time in units of tau."""

    def __init__(self, size):
        self.size, self.build = size, build(memory(size))
        nominal = self.build.nominal
        self.gain, self.start = float(nominal.gain[0]), self.build.transient.initial
        self.nominal = [part.astype(np.float32) for part in self.rates(nominal)]
        # The chips on which errors are compared are the very ones that the fast engine runs.
        matrices, leaks = map(
            np.array, zip(*(self.rates(self.build.sample(0, k).circuit) for k in range(4)), strict=True)
        )
        self.checked = matrices, leaks
        self.exact = np.array([self.scipy_checked(stop, 1e-11) for stop in MID_FLIGHT])
        self.our_error = self.error(lambda stop: Fast().run_chips(memory(size, stop), range(4)).outputs)

    @staticmethod
    def rates(circuit):
        per_farad = TAU / circuit.capacitance
        return per_farad[:, None] * circuit.conductance.toarray(), per_farad / circuit.leak_resistance

    def draw(self, count, seed, precision=np.float32):
        """Normal mismatch, in place: the cheapest that NumPy offers."""
        rng, parts = np.random.Generator(np.random.SFC64(seed)), []
        for nominal in self.nominal:
            part = rng.standard_normal((count, *nominal.shape), precision)
            part *= SIGMA * nominal
            part += nominal
            parts.append(part)
        return parts

    def scipy(self, matrix, leak, stop, rtol):
        load = leak + np.abs(matrix).sum(axis=1)

        def rate(t, u):
            return matrix @ np.tanh(self.gain * u) - load * u

        return np.tanh(
            self.gain * solve_ivp(rate, (0, stop), self.start, rtol=rtol, atol=rtol / self.gain).y[:, -1]
        )

    def scipy_checked(self, stop, rtol):
        return [self.scipy(*chip, stop, rtol) for chip in zip(*self.checked, strict=True)]

    def error(self, outputs_at):
        """Return the mean, over the chips and the times in mid-flight, of the worst output's error."""
        return np.abs(np.array([outputs_at(stop) for stop in MID_FLIGHT]) - self.exact).max(axis=-1).mean()

    def equal_tolerance(self, solve):
        """Tighten a peer's tolerance for as long as it stays less accurate than the fast engine."""
        for rtol, tighter in pairwise(TOLERANCES.tolist()):
            if self.error(partial(solve, rtol=tighter)) < self.our_error:
                return rtol
        return tighter


def scipy_loop(chips):
    rtol = chips.equal_tolerance(chips.scipy_checked)

    def run():
        for seed in range(30):
            chips.scipy(*(part[0] for part in chips.draw(1, seed, np.float64)), STOP, rtol)

    return seconds_each(run, 30), f"RK45, rtol {rtol:.1e}"


def diffrax_batches(chips, batch, precision, solver):
    import diffrax
    import jax
    from jax import numpy as jnp

    jax.config.update("jax_enable_x64", precision == np.float64)

    @jax.jit
    @partial(jax.vmap, in_axes=(0, 0, None, None))
    def solve(matrix, leak, stop, rtol):
        load = leak + jnp.abs(matrix).sum(axis=1)
        term = diffrax.ODETerm(lambda t, u, _: matrix @ jnp.tanh(chips.gain * u) - load * u)
        control = diffrax.PIDController(rtol=rtol, atol=rtol / chips.gain)
        start, method = chips.start.astype(precision), getattr(diffrax, solver)()
        solution = diffrax.diffeqsolve(term, method, 0.0, stop, 0.05, start, stepsize_controller=control)
        return jnp.tanh(chips.gain * solution.ys[0])

    def solve_checked(stop, rtol):
        parts = [
            np.resize(part, (max(batch, 4), *part.shape[1:])).astype(precision) for part in chips.checked
        ]
        firsts = range(0, 4, batch)
        return np.vstack([solve(*(part[k : k + batch] for part in parts), stop, rtol) for k in firsts])[:4]

    rtol = chips.equal_tolerance(solve_checked)
    batches = CORES * max(2, 1_000_000 // (batch * chips.size**2))

    def one(seed):
        solve(*chips.draw(batch, seed, precision), STOP, rtol).block_until_ready()

    with ThreadPoolExecutor(CORES) as pool:
        seconds = seconds_each(lambda: list(pool.map(one, range(batches))), batches * batch)
    return seconds, f"{solver}, {precision.__name__}, batches of {batch}, rtol {rtol:.1e}"


def best_diffrax(chips):
    settings = product(BATCHES[chips.size][:2], [np.float32], ["Tsit5", "Dopri5"])
    if FULL:
        settings = product(BATCHES[chips.size], [np.float32, np.float64], ["Tsit5", "Dopri5"])
    return min(diffrax_batches(chips, *setting) for setting in settings)


def ngspice(design):
    began = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda chip: simulate(design, "ngspice", chip=chip), range(CORES)))
    return (time.perf_counter() - began) / CORES, f"{CORES} at a time"


def dense_salesman(design):
    """One trial by solve_ivp on the listed matrix, with the same start and noise."""
    network, run = design.model, Run(design).transient
    matrix = as_sparse(network.weights).toarray()

    def rate(t, u):
        drive = matrix @ network.outputs(u, run.control(t)) + network.bias + run.added_bias(t)
        return (drive - network.leak * u) / network.tau

    began = time.perf_counter()
    solve_ivp(rate, (0, run.stop), run.initial, t_eval=[run.stop], rtol=1e-5, atol=1e-5 / network.gain[0])
    return time.perf_counter() - began, "RK45, rtol 1e-05"


def row(case, seconds, peer, timing, target):
    print(
        f"| {case} | {seconds * 1e6:,.1f} | {peer} ({timing[1]}) | {timing[0] * 1e6:,.0f} "
        f"| {timing[0] / seconds:,.1f}x | {target} |",
        flush=True,
    )


def speeds():
    print("| Case | fast, us a run | Peer | Peer, us a run | Ratio | Target |\n|---|---|---|---|---|---|")
    for size, count, target in (16, 50_000, "2x"), (100, 5000, "3x"), (400, 500, "2x"):
        chips, seconds = Chips(size), ours(memory(size), count)
        row(f"{size} neurons", seconds, "diffrax", best_diffrax(chips), target)
        with threadpool_limits(1):
            row(f"{size} neurons", seconds, "solve_ivp", scipy_loop(chips), "20x" if size == 100 else "")
        if size == 100:
            row(f"{size} neurons", seconds, "ngspice", ngspice(memory(size)), "10,000x")
    for name, hardware in PRESETS.items():
        design = memory(32, hardware=hardware)
        ode = seconds_each(partial(lambda design: Run(design).integrated(1e-5), design), 1)
        row(f"32 neurons, {name}", ours(design, 1000), "ode engine", (ode, "rtol 1e-05"), "")
    design = Design(TSP(np.random.default_rng(0).random((30, 2))))
    dense = dense_salesman(design)
    for count, case in (32, "32 trials"), (1, "a lone trial"):
        seconds = seconds_each(partial(Fast().run_trials, design, range(count)), count)
        row(f"30-city TSP, {case}", seconds, "dense solve_ivp", dense, "20x")


def fresh_process(chips):
    """Return the seconds and peak megabytes of a new Python that runs so many 16-neuron chips."""
    code = f"from fast_engine import *; Fast().run_chips(memory(16), range({chips}))"
    code += "; print(Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    began = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent)
    return time.perf_counter() - began, int(kilobytes) / 1000


def reference_bits(design, chip):
    with threadpool_limits(1):
        return Run(design, number=chip).integrated(1e-9).final_outputs > design.model.activation.midpoint


def agreement():
    half = np.triu(np.random.default_rng(0).normal(0, 0.1, (100, 100)), 1)
    converter, mismatch = ADC(4, 6.3), Hardware(resistor_sigma=0.03)
    cases = {
        "16-neuron memory, 30% mismatch": memory(16, hardware=Hardware(resistor_sigma=0.3)),
        "racing 4-bit converter, no gain ramp": Design(
            converter, replace(converter.transient, gain=None), mismatch
        ),
        "4-bit converter near a code's edge": Design(converter.with_input(7.45), hardware=mismatch),
        "100-neuron spin glass": Design(Network(half + half.T, gain=10), hardware=MISMATCH),
    }
    count = 5000 if FULL else 1000
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name, design in cases.items():
            bits = Fast().run_chips(design, range(count)).outputs > design.model.activation.midpoint
            expected = list(pool.map(partial(reference_bits, design), range(count), chunksize=25))
            same, answers = (bits == expected).all(axis=1).sum(), len(np.unique(expected, axis=0))
            print(f"| Final bits, {name} | {same} of {count} as solve_ivp, on {answers} answers | 99.9% |")


def main():
    speeds()
    print("\n| Case | Result | Target |\n|---|---|---|")
    print("| A million 16-neuron chips | {:.1f} s, {:.0f} MB | 500 MB |".format(*fresh_process(1_000_000)))
    print(f"| A second run, from starting Python to its result | {fresh_process(1)[0]:.2f} s | about 1 s |")
    agreement()


if __name__ == "__main__":
    main()
