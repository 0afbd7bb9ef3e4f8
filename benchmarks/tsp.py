"""The travelling salesman, with every default and no repair.

The public instances come from the folder that HOPFIELD_DATA names; the rest are synthetic and seeded.
The peer is dwave-samplers' simulated annealer on the usual QUBO, which has the circuit's n^2 variables.
It is given the best of three penalties on each instance.
"""

import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse

from hopfield_vlsi import TSP, load, read_tsp, solve, verify
from hopfield_vlsi.problems.tsp.weights import TourWeights

TEN = load(Path(__file__).parents[1] / "circuits" / "tsp10.toml").problem
RUNS = 32
PEER_RUNS, PEER_SWEEPS, PEER_PENALTIES = 5, 3000, (0.5, 1, 2)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def excesses(problem, answers):
    """Return each run's share above the optimum; infinite for a run that gave no tour."""
    return np.array(
        [answer.length / problem.least_cost - 1 if answer.valid else np.inf for answer in answers]
    )


def rates(excess):
    valid = np.isfinite(excess)
    optimal, mean = np.mean(excess < 1e-9), excess[valid].mean()
    return f"{valid.mean():.1%} valid, {optimal:.1%} optimal, valid mean {abs(mean):+.1%}"


def ten_cities():
    for formulation, runs, target in (
        ("annealed", 100, "99% optimal"),
        ("hopfield-tank", 1000, "near 14% valid"),
        ("talavan-yanez", 100, ""),
    ):
        solution = solve(replace(TEN, formulation=formulation), trials=runs)
        row(f"The ten cities, {formulation}, {runs} runs", rates(excesses(TEN, solution.answers)), target)
    checked = verify(TEN)
    result = f"length {checked.reading.answer.length:.6f}, verdict {checked.verdict}"
    row("The ten cities in ngspice", result, f"{TEN.least_cost:.6f}, pass")


def random_sets():
    problems = map(TSP, np.random.default_rng(1985).random((400, 10, 2)))
    excess = np.concatenate([excesses(problem, solve(problem).answers) for problem in problems])
    row("400 random 10-city sets, one run each", rates(excess), "99% valid, 70% optimal")


def scaled_and_shifted():
    cities = np.random.default_rng(2002).random((20, 2))
    moved = cities, 1000 * cities, cities + 1000
    tours = zip(
        *([answer.tour for answer in solve(TSP(each), trials=8).answers] for each in moved), strict=True
    )
    row(
        "20 cities scaled by 1000, or shifted",
        f"same tour in {sum(len(set(t)) == 1 for t in tours)} of 8 runs",
        "all",
    )


def hundred_cities():
    """In a process of its own, so that the memory is the command's."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cities.txt")
        np.savetxt(file, np.random.default_rng(100).random((100, 2)))
        command = [Path(sys.executable).with_name("hopfield-vlsi"), "tsp", file, "--trials", "4", "--json"]
        start = time.perf_counter()
        result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    seconds, megabytes = (
        time.perf_counter() - start,
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024,
    )
    measured = f"{result['valid_rate']:.0%} valid, {megabytes:.0f} MB, {seconds:.1f} s"
    row("100 random cities, 4 runs, the whole command", measured, "valid, under 2 GB")


def peer(problem, penalty):
    """Return the annealer's median excess and seconds per run. The penalty is over the longest distance."""
    n = problem.cities
    same_city = np.append(1.0, np.full(n - 1, -1.0))
    weights = TourWeights(problem.distances / problem.distances.max() / penalty, same_city, column=1.0)
    qubo = dict((-sparse.triu(weights.tocsr(), 1) - sparse.eye_array(n * n)).todok())
    start = time.process_time()
    found = SimulatedAnnealingSampler().sample_qubo(qubo, num_reads=PEER_RUNS, num_sweeps=PEER_SWEEPS, seed=1)
    seconds = (time.process_time() - start) / PEER_RUNS
    answers = map(problem.decode, found.record.sample[:, np.argsort(list(found.variables))])
    return np.median(excesses(problem, answers)), seconds


def tsplib(folder):
    with (folder / "optima.csv").open() as file:
        optima = {entry["name"]: float(entry["optimum"]) for entry in csv.DictReader(file)}
    problems = {file.stem: replace(read_tsp(file), optimum=optima[file.stem]) for file in folder.glob("*tsp")}
    heading("Instance", "Valid", "Median", "Best", "CPU s a run", "Peer's median", "Peer's CPU over ours")
    table = []
    for name, problem in sorted(problems.items(), key=lambda item: (item[1].cities, item[0])):
        if 14 <= problem.cities <= 52:
            start = time.process_time()
            ours = excesses(problem, solve(problem, trials=RUNS).answers)
            seconds = (time.process_time() - start) / RUNS
            theirs, their_seconds = min(peer(problem, penalty) for penalty in PEER_PENALTIES)
            figures = np.isfinite(ours).mean(), np.median(ours), ours.min(), seconds
            table.append((*figures, theirs, their_seconds / seconds))
            instance(name, *table[-1])
    instance(f"**Mean**, {RUNS} runs each", *np.mean(table, axis=0))
    row("Target", "95%", "+6%", "+3%", "", "", "")


def instance(name, valid, median, best, seconds, peer_median, ratio):
    row(
        name,
        f"{valid:.0%}",
        f"+{median:.1%}",
        f"+{best:.1%}",
        f"{seconds:.2f}",
        f"+{peer_median:.1%}",
        f"{ratio:.1f}",
    )


if __name__ == "__main__":
    solve(TEN)  # compile before anything is timed
    heading("Case", "Measured", "Target")
    for part in hundred_cities, ten_cities, random_sets, scaled_and_shifted:
        part()
    if "HOPFIELD_DATA" in os.environ:
        tsplib(Path(os.environ["HOPFIELD_DATA"], "tsplib"))
