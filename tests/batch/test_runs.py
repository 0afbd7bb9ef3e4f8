import tracemalloc
from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.hardware.presets import PRESETS
from hopfield_vlsi.problems.tsp import TSP

BRIEF = Transient(stop=2e-6)


def glass(size, density=1.0):
    rng = np.random.default_rng(size)
    half = sparse.random_array((size, size), density=density, rng=rng, data_sampler=rng.normal)
    return Network((half + half.T) / np.sqrt(size * density), gain=4)


def salesman(cities, stop):
    problem = TSP(np.random.default_rng(0).random((cities, 2)))
    return Design(problem, replace(problem.transient, stop=stop))


@pytest.mark.parametrize(
    ("run", "design"),
    [
        (Fast().run_chips, Design(glass(20), hardware=Hardware(resistor_sigma=0.1, stuck_open=0.01))),
        (
            Fast().run_chips,
            Design(glass(9), BRIEF, replace(PRESETS["breadboard"], topology="virtual-ground")),
        ),
        (Fast().run_chips, Design(glass(9), hardware=PRESETS["resistive-memory"])),
        (Fast().run_trials, Design(glass(9), Transient(noise=Schedule.constant(0.1), noise_interval=3e-7))),
        (Fast().run_trials, Design(glass(330), BRIEF)),
        (Fast().run_trials, Design(glass(500, 0.01), BRIEF)),
        (Fast().run_trials, salesman(21, 2e-6)),
        (Fast().run_trials, salesman(35, 1e-6)),
    ],
)
def test_a_run_is_the_same_in_any_chunk_on_any_thread(run, design):
    whole = run(design, range(40), seed=5, threads=1)
    assert len(np.unique(whole.outputs, axis=0)) > 1
    for numbers, threads in (range(40), 3), (range(17, 36), 2), (range(39, 40), 1):
        part = run(design, numbers, seed=5, threads=threads)
        for mine, theirs in zip(astuple(part), astuple(whole), strict=True):
            assert np.array_equal(mine, theirs[numbers.start : numbers.stop])


def test_a_chip_does_not_answer_for_another_seed():
    design = Design(glass(5), Transient(0.1, stop=1e-6), Hardware(resistor_sigma=0.1))
    first, other, again = (Fast().run_trials(design, range(1), seed).outputs for seed in (0, 1, 0))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_no_runs_give_empty_outcomes():
    assert Fast().run_chips(Design(glass(3)), range(0)).outputs.shape == (0, 3)


@pytest.mark.parametrize(
    ("numbers", "threads", "message"),
    [(range(0, 9, 2), 1, "consecutive"), (range(-1, 2), 1, "from 0"), (range(2), 0, "threads")],
)
def test_bad_requests_are_refused(numbers, threads, message):
    with pytest.raises(InputError, match=message):
        Fast().run_chips(Design(glass(3)), numbers, threads=threads)


@pytest.mark.parametrize(
    ("run", "design", "count"),
    [
        (Fast().run_trials, salesman(100, 1e-7), 4),
        (Fast().run_trials, Design(glass(20_000, 2e-4), Transient(stop=1e-7)), 1),
        (Fast().run_chips, Design(glass(100), Transient(stop=1e-8), Hardware(resistor_sigma=0.01)), 5000),
    ],
)
def test_memory_holds_no_dense_matrix_and_no_stack_of_chips(run, design, count):
    run(design, range(1))
    tracemalloc.start()
    run(design, range(count), threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
