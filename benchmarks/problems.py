"""Max-Cut, QUBO, assignment, memory, A/D and LP, with every default and no repair.

The public instances come from the folder that HOPFIELD_DATA names; the rest are synthetic and seeded.
"""

import csv
import os
import time
from collections import Counter
from pathlib import Path

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.statistics import runs_to_success
from hopfield_vlsi.core.units import si
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.solve import Solution, solve
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.edges import read_graph, read_qubo
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.assignment import Assignment
from hopfield_vlsi.problems.lp import LinearProgram
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.studies.chance import chance_of_optimum
from hopfield_vlsi.studies.recall import recall_rates
from hopfield_vlsi.studies.transfer import transfer_curve

TRIALS = 200
PEER_SWEEPS = (10, 30, 100, 300, 1000)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def optima(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def timed_chance(problem):
    """Return the chance of the optimum, and the seconds of one core that 99% success takes to simulate."""
    design, start = Design(problem), time.process_time()
    outcomes = Fast().run_trials(design, range(TRIALS), 0, threads=1)
    seconds = (time.process_time() - start) / TRIALS
    chance = chance_of_optimum(Solution(design, problem, "fast", 0, outcomes))
    return chance, seconds * runs_to_success(chance.chance)


def annealed_cuts(adjacency, sweeps, reads):
    """Return the cuts that dwave-samplers' annealer finds, and its seconds per read."""
    couplings, start = dict(sparse.triu(adjacency).todok()), time.process_time()
    samples = SimulatedAnnealingSampler().sample_ising(
        {}, couplings, num_reads=reads, num_sweeps=sweeps, seed=1
    )
    return (sum(couplings.values()) - samples.record.energy) / 2, (time.process_time() - start) / reads


def peer_seconds(adjacency, optimum):
    """Return the annealer's time to 99% success at each number of sweeps."""
    runs = (annealed_cuts(adjacency, sweeps, TRIALS) for sweeps in PEER_SWEEPS)
    return [seconds * runs_to_success(np.mean(cuts >= optimum)) for cuts, seconds in runs]


def graph_family(name, graphs, target):
    chances, seconds = zip(
        *(timed_chance(MaxCut(graph, optimum=best)) for graph, best in graphs), strict=True
    )
    shares = [each.chance for each in chances]
    row(f"{name}: median chance of the optimum", f"{np.median(shares):.2f} (least {min(shares):.2f})", target)
    circuit = np.median([each.simulated_time_to_99 for each in chances])
    row(f"{name}: median simulated circuit time to 99%, tau = 1 us", si(circuit, "s"), "")
    ours, peer = np.median(seconds), np.median([peer_seconds(*each) for each in graphs], axis=0).min()
    row(
        f"{name}: median CPU time to 99%, beside dwave-samplers at its best sweep count",
        f"{si(ours, 's')} against {si(peer, 's')}: {peer / ours:.2f}x its speed",
        "",
    )


def maxcut(folder):
    best = {each["name"]: float(each["optimum"]) for each in optima(folder / "optima.csv")}
    for family, target in ("g05_60", "0.6"), ("g05_100", ""):
        graphs = [(read_graph(folder / name), best[name]) for name in best if name.startswith(family)]
        graph_family(family, graphs, target)
    for name, target in ("G1", "1%"), ("G22", "1%"), ("G11", ""):
        cuts = [answer.cut for answer in solve(MaxCut(read_graph(folder / name)), trials=32).answers]
        gaps = 1 - np.array([max(cuts), np.median(cuts)]) / best[name]
        row(
            f"{name}: below the best known cut, of 32 runs",
            f"best {gaps[0]:.2%}, median {gaps[1]:.2%}",
            target,
        )


def unseen_graphs():
    rng, shares = np.random.default_rng(2027), []
    for _ in range(30):
        graph = np.triu(rng.random((60, 60)) < 0.5, 1) * 1.0
        problem = MaxCut(graph, optimum=annealed_cuts(graph, 1000, 50)[0].max())
        shares.append(timed_chance(problem)[0].chance)
    row(
        "30 synthetic graphs like g05_60: median chance of a long anneal's best cut",
        f"{np.median(shares):.2f}",
        "0.6",
    )


def qubo(folder):
    shares = [
        timed_chance(
            Qubo(*read_qubo(folder / each["file"], int(each["index"])), optimum=float(each["maximum"]))
        )[0].chance
        for each in optima(folder / "bqp_optima.csv")
    ]
    row(
        "bqp50: optima found; median chance", f"{np.count_nonzero(shares)} of 10; {np.median(shares):.2f}", ""
    )


def assignment():
    rng = np.random.default_rng(0)
    for n in 5, 10, 20:
        solutions = [solve(Assignment(rng.random((n, n))), trials=8) for _ in range(10)]
        shares = [chance_of_optimum(each).chance for each in solutions]
        valid = np.mean([each.valid_rate for each in solutions])
        row(
            f"10 assignments of {n} x {n}, 8 runs each, against linear_sum_assignment",
            f"{np.count_nonzero(shares)} solved; runs {valid:.0%} valid, {np.mean(shares):.0%} optimal",
            "",
        )


def memory():
    sets = np.random.default_rng(0).integers(0, 2, (20, 50, 100))
    for rule, stored in ("hebb", [5, 10, 14, 20]), ("projection", [10, 30, 50]):
        rates = np.mean([recall_rates(Memory(each, rule=rule), [0.1], stored).rates for each in sets], axis=0)
        row(
            f"100 neurons, {rule} rule: exact recall from 10% noise, of {stored} patterns (20 sets)",
            ", ".join(f"{rate:.0%}" for rate in rates.ravel()),
            "",
        )


def converter():
    for bits, engine, target in (4, "ngspice", "16"), (6, "ngspice", ""), (10, "fast", ""):
        curve = transfer_curve(ADC(bits), engine, hysteresis=bits == 4)
        loop = "" if curve.hysteresis is None else f"; {curve.hysteresis} LSB of hysteresis with no reset"
        row(
            f"{bits}-bit converter on {engine}: codes right",
            f"{2**bits - curve.wrong.size} of {2**bits}{loop}",
            target,
        )


def linear_programs():
    rng = np.random.default_rng(0)
    example = solve(load(Path(__file__).parents[1] / "circuits/lp.toml"), "ngspice").best
    row("LP example in ngspice: error of the objective", f"{abs(example.objective / 10 - 1):.0e}", "1%")
    errors, told = [], Counter()
    for n, m in rng.integers(2, 11, (50, 2)):
        c, a = rng.normal(size=n), rng.normal(size=(m, n))
        boxed = LinearProgram(c, a, a @ rng.uniform(-1, 1, n) + rng.uniform(0.1, 1, m), bounds=(-5, 5))
        answer = solve(boxed, "ngspice").best
        errors.append(abs(answer.objective / boxed.exact[1] - 1) if answer else np.inf)
        free = LinearProgram(c, a, rng.normal(size=m))
        told[free.exact[0], solve(free, "ngspice").answers[0].status == free.exact[0]] += 1
    row("50 bounded LPs in ngspice: worst error against linprog", f"{max(errors):.0e}", "1%")
    for status in "infeasible", "unbounded":
        right = told[status, True]
        row(
            f"{status.capitalize()} LPs in ngspice, told as such",
            f"{right} of {right + told[status, False]}",
            "all",
        )


if __name__ == "__main__":
    solve(MaxCut(1 - np.eye(60)))  # compile before anything is timed
    row("Case", "Measured", "Target")
    row("---", "---", "---")
    if "HOPFIELD_DATA" in os.environ:
        maxcut(Path(os.environ["HOPFIELD_DATA"], "maxcut"))
        qubo(Path(os.environ["HOPFIELD_DATA"], "maxcut"))
    for part in unseen_graphs, assignment, memory, converter, linear_programs:
        part()
