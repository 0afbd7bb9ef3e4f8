"""The digital models beside MiniSom, scikit-learn and dwave-samplers, and TCNN on the travelling salesman.

Needs the ``peers`` extra, and HOPFIELD_DATA for the public instances. Times are CPU seconds of one thread,
after a first call has loaded the compiled code.
"""

import os
import time
import warnings
from contextlib import suppress
from itertools import product
from pathlib import Path

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from minisom import MiniSom
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from hopfield_vlsi import digital
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.files.cities import read_tsp
from hopfield_vlsi.files.edges import read_graph
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.tsp import TSP

DATA = Path(os.environ.get("HOPFIELD_DATA", "."))
TEN_CITIES = np.transpose(
    [
        [0.4, 0.2439, 0.1707, 0.2293, 0.5171, 0.8732, 0.6878, 0.8488, 0.6683, 0.6195],
        [0.4439, 0.1463, 0.2293, 0.761, 0.9414, 0.6536, 0.5219, 0.3609, 0.2536, 0.2634],
    ]
)
SOM_STEPS, EPOCHS = 20_000, 40
SWEEPS, HOTTEST, COLDEST = (10, 20, 30, 50), (2.0, 2.7, 3.5), (0.4, 0.7, 1.0)
"""The settings that both annealers may choose from; temperatures are those of the Ising model."""


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def table(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(f"{c:.4g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def optima(folder):
    lines = (DATA / folder / "optima.csv").read_text().splitlines()[1:]
    return {line.split(",")[0]: float(line.split(",")[1]) for line in lines}


def our_map(X, side, seed, final_radius):
    som = digital.SelfOrganizingMap(side, side, steps=SOM_STEPS, final_radius=final_radius, random_state=seed)
    return timed(som.fit, X)[1], som.quantization_error(X), som.topographic_error(X)


def minisom_map(X, side, seed, options):
    som = MiniSom(side, side, X.shape[1], random_seed=seed, **options)
    som.random_weights_init(X)
    return timed(som.train_random, X, SOM_STEPS)[1], som.quantization_error(X), som.topographic_error(X)


def maps():
    """A map trades one error for the other by its last radius, so both ends of the trade are compared."""
    table("SOM, 20,000 steps", "Ours, s", "MiniSom, s", "Speed-up", "Quantisation error", "Topographic error")
    digital.SelfOrganizingMap(2, 2).fit([[0.0]])
    smooth = {"sigma": 3, "sigma_decay_function": "linear_decay_to_one"}
    sets = [("iris", scale(load_iris().data), 8), ("digits", load_digits().data / 16, 15)]
    for (name, X, side), (kind, radius, options) in product(
        sets, [("sharp", 0.4, {}), ("smooth", 2.2, smooth)]
    ):
        ours = np.mean([our_map(X, side, seed, radius) for seed in range(5)], axis=0)
        peer = np.mean([minisom_map(X, side, seed, options) for seed in range(5)], axis=0)
        errors = (f"{mine:.3f} against {theirs:.3f}" for mine, theirs in zip(ours[1:], peer[1:], strict=True))
        row(f"{name}, {side} x {side}, {kind}", ours[0], peer[0], peer[0] / ours[0], *errors)


def best_rate(model, parameter, rates, X, y):
    """Return the held-out score and the seconds per fit at the best of the `rates` that do not diverge."""
    clone(model).fit(X[:200], y[:200])
    folds, runs = KFold(3, shuffle=True, random_state=0), []
    for rate in rates:
        with suppress(ValueError):
            trial = model.set_params(**{parameter: rate})
            runs.append(timed(cross_val_score, trial, X, y, cv=folds, error_score="raise"))
    return max((scores.mean(), seconds / 3) for scores, seconds in runs)


def perceptrons():
    table(
        "Back-propagation, 64 hidden, 40 epochs", "Ours, s", "MLP, s", "Speed-up", "Our score", "MLP's score"
    )
    digits, friedman = load_digits(return_X_y=True), make_friedman1(3000, random_state=0)
    cases = [
        ("digits, accuracy", digital.BackpropClassifier, MLPClassifier, scale(digits[0]), digits[1]),
        ("synthetic Friedman 1, R2", digital.BackpropRegressor, MLPRegressor, *map(scale, friedman)),
    ]
    for (name, our_class, peer_class, X, y), batch in product(cases, (32, 200)):
        ours = best_rate(our_class(64, batch_size=batch, epochs=EPOCHS), "rate", (None, 0.3, 1.0), X, y)
        mlp = peer_class(
            hidden_layer_sizes=(64,), solver="sgd", batch_size=batch, max_iter=EPOCHS, random_state=0
        )
        peer = best_rate(
            mlp.set_params(n_iter_no_change=EPOCHS), "learning_rate_init", (0.01, 0.03, 0.1), X, y
        )
        row(f"{name}, batches of {batch}", ours[1], peer[1], peer[1] / ours[1], ours[0], peer[0])


def our_cuts(problem, sweeps, hottest, coldest, reads, seed):
    # The network's energy is the Ising model's over twice the problem's scale.
    schedule = digital.schedules.geometric(hottest, coldest, sweeps) / (2 * problem.scale)
    outputs = digital.anneal(digital.BoltzmannMachine(schedule=schedule), problem, reads, seed).outputs
    return -problem.cost(outputs)


def dwave_cuts(model, sweeps, hottest, coldest, reads, seed):
    options = {
        "num_reads": reads,
        "num_sweeps": sweeps,
        "beta_range": (1 / hottest, 1 / coldest),
        "seed": seed,
    }
    energies = SimulatedAnnealingSampler().sample(model, **options).record.energy
    return (sum(model.quadratic.values()) - energies) / 2


def time_to_solution(sampler, instance, optimum):
    """Return the milliseconds to 99% success at the best settings, measured afresh once they are chosen."""

    def measure(settings, reads, seed):
        cuts, seconds = timed(sampler, instance, *settings, reads, seed)
        chance = np.clip(np.mean(cuts > optimum - 0.5), 1e-9, 0.99)
        return 1e3 * seconds / reads * np.log(0.01) / np.log(1 - chance)

    best = min(product(SWEEPS, HOTTEST, COLDEST), key=lambda settings: measure(settings, 2048, 0))
    return measure(best, 8192, 1)


def annealers():
    table("Time to 99% success", "Boltzmann, ms", "dwave-samplers, ms", "Speed-up")
    results = []
    for name in (f"g05_60.{k}" for k in range(10)):
        problem, optimum = MaxCut(read_graph(DATA / "maxcut" / name)), optima("maxcut")[name]
        model = dimod.BQM.from_ising({}, dict(sparse.triu(problem.adjacency).todok().items()))
        ours, peer = (
            time_to_solution(our_cuts, problem, optimum),
            time_to_solution(dwave_cuts, model, optimum),
        )
        results.append((ours, peer, peer / ours))
        row(name, *results[-1])
    row("median", *np.median(results, axis=0))


def tours():
    table("TCNN at its defaults", "Trials", "Optimal", "Best of each 10, above optimum", "Median", "Seconds")
    cases = {"ten cities": (TSP(TEN_CITIES), 2.690671, 100)}
    for name, trials in ("gr24", 10), ("bays29", 10), ("att48", 100), ("berlin52", 10), ("eil76", 10):
        cases[name] = read_tsp(DATA / "tsplib" / f"{name}.tsp"), optima("tsplib")[name], trials
    for name, (problem, optimum, trials) in cases.items():
        solution, seconds = timed(solve, problem, "tcnn", trials)
        excess = np.array([max((answer.length or np.inf) / optimum - 1, 0) for answer in solution.answers])
        bests = " to ".join(
            dict.fromkeys(f"{x:.1%}" for x in np.quantile(excess.reshape(-1, 10).min(axis=1), [0, 1]))
        )
        row(name, trials, np.sum(excess < 1e-6), bests, f"{np.median(excess):.1%}", seconds)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        maps()
        perceptrons()
        if "HOPFIELD_DATA" in os.environ:
            annealers()
            tours()
        else:
            print("\nSet HOPFIELD_DATA to the folder of public instances for the Max-Cut and TSP tables.")
