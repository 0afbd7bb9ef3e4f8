"""`dataclasses.replace` gives what the constructor gives, for every argument of every problem."""

import copy
import pickle
from dataclasses import FrozenInstanceError, fields, replace
from inspect import signature
from itertools import product

import numpy as np
import pytest
from scipy import sparse

import hopfield_vlsi as hv
from hopfield_vlsi.core.problem import Answer, Problem
from hopfield_vlsi.studies.fingerprint import fingerprint
from hopfield_vlsi.studies.retuned import Retuned

RNG = np.random.default_rng(0)
A, B, C = np.triu(RNG.uniform(1, 2, (3, 4, 4)), 1)
PICTURES, OTHERS = RNG.integers(0, 2, (2, 2, 4, 5))
ANNEALING = {"anneal": 30, "noise": 0.2, "optimum": 3.0, "tau": 1e-3}
NAMED = ANNEALING | {"names": list("abcd")}
CASES = {  # the arguments that must be given, and another value for every argument
    hv.MaxCut: ({"adjacency": A}, NAMED | {"adjacency": sparse.csr_array(B)}),
    hv.Ising: ({"couplings": A}, NAMED | {"couplings": B, "field": [1, 0, 0, -1]}),
    hv.Qubo: ({"matrix": A}, ANNEALING | {"matrix": -B, "maximize": True}),
    hv.Assignment: ({"costs": A}, ANNEALING | {"costs": B[1:, 1:], "maximize": True}),
    hv.Constrained: (
        {"matrix": A, "linear": [1, 2, 3, 4], "a_eq": [[1, 1, 1, 1]], "b_eq": [2]},
        ANNEALING
        | {"matrix": 9 * B, "linear": None, "a_eq": [[2, 2, 0, 2]], "b_eq": [4]}
        | {"maximize": True, "penalty": 50},
    ),
    hv.TSP: (
        {"coordinates": A[:, 2:]},
        {"coordinates": B[:, 2:], "distances": C + C.T, "names": list("abcd"), "formulation": "hopfield-tank"}
        | {"anneal": 30, "optimum": 3.0, "tau": 1e-3},
    ),
    hv.Memory: (
        {"patterns": PICTURES},
        {"patterns": OTHERS, "cue": np.where(PICTURES, 1, np.nan), "rule": "projection", "noise": 0.25}
        | {"seed": 1, "gain": 4, "tau": 1e-3},
    ),
    hv.ADC: ({}, {"bits": 3, "input": 2.5, "tau": 1e-3}),
    hv.LinearProgram: (
        {"c": [1, 2], "a_ub": [[1, 1]], "b_ub": [4], "a_eq": [[1, -1]], "b_eq": [1], "duration": 100},
        {"c": [2, 1], "a_ub": [[1, 2]], "b_ub": [5], "a_eq": [[1, -2]], "b_eq": [0], "bounds": (0, 3)}
        | {"maximize": True, "offset": 5, "names": ["x", "y"], "duration": 200, "tau": 1e-3},
    ),
    Retuned: (
        {"original": hv.ADC(2), "tuned": hv.ADC(2, tau=1e-3).network},
        {"original": hv.ADC(2, 1), "tuned": hv.ADC(2, tau=1).network},
    ),
}
every_kind = pytest.mark.parametrize("kind", CASES, ids=lambda kind: kind.__name__)


def behaviour(problem):
    """A digest of what a problem holds, builds and answers. Taking it fills the problem's caches."""
    held = [getattr(problem, key.name) for key in fields(problem) if key.name != "_stated"]
    runs = [(case.network, case.transient) for case in problem.stimuli()]
    answer = problem.decode(np.resize([1.0, -1.0, -1.0], problem.network.size))
    return fingerprint(held, runs, answer, problem.least_cost)


@every_kind
def test_every_argument_can_be_replaced_after_any_other(kind):
    given, others = CASES[kind]
    assert others.keys() == signature(kind).parameters.keys()
    problem = kind(**given)
    before = behaviour(problem)
    for first, second in product(others, repeat=2):
        if {first, second} != {"anneal", "formulation"}:
            changed = replace(replace(problem, **{first: others[first]}), **{second: others[second]})
            fresh = kind(**given | {first: others[first], second: others[second]})
            assert behaviour(changed) == behaviour(fresh) != before, (first, second)
    assert behaviour(problem) == behaviour(replace(problem)) == before


@every_kind
def test_a_problem_is_frozen_and_survives_pickling(kind):
    given, others = CASES[kind]
    problem = kind(**given)
    before, thawed = behaviour(problem), pickle.loads(pickle.dumps(problem))
    assert behaviour(thawed) == before
    for name, value in others.items():
        assert behaviour(copy.replace(thawed, **{name: value})) == behaviour(kind(**given | {name: value}))
        with pytest.raises(FrozenInstanceError):
            setattr(problem, name, value)


def test_a_default_can_be_held_at_its_value():
    cities, spins = hv.TSP(A[:, 2:]), hv.Ising(A)
    assert (
        replace(cities, coordinates=B[:, 2:], distances=cities.distances).distances == cities.distances
    ).all()
    assert replace(replace(spins, noise=spins.noise), field=1).noise == 0 < replace(spins, field=1).noise


def test_one_value_for_all_follows_a_change_of_size():
    assert replace(hv.Ising(A, 2), couplings=A[1:, 1:]).field.tolist() == [2, 2, 2]
    assert replace(hv.LinearProgram([1, 2], bounds=[0, 3]), c=[1, 2, 3]).bounds.tolist() == [[0, 3]] * 3


def test_later_edits_of_the_caller_s_arrays_do_not_reach_a_replacement():
    linear, cue = np.arange(4.0), PICTURES[0].copy()
    problems = hv.Constrained(A, linear, [[1, 1, 1, 1]], [2]), hv.Memory(PICTURES, cue)
    linear[:], cue[:] = 7, 1
    assert all(behaviour(replace(each)) == behaviour(each) for each in problems)


def test_a_memory_s_case_keeps_its_cue():
    for case in hv.Memory(PICTURES, noise=0.2).stimuli():
        np.testing.assert_array_equal(replace(case, gain=3).cues, case.cues)


def test_a_replacement_is_checked():
    with pytest.raises(hv.InputError, match="anneal is -1"):
        replace(hv.MaxCut(A), anneal=-1)
    with pytest.raises(TypeError, match="aneal"):
        replace(hv.MaxCut(A), aneal=1)


def test_a_user_s_subclasses_need_not_be_dataclasses():
    class Latch(Problem):
        network, transient = hv.Network([[2.0]]), hv.Transient(0.1)

        def __init__(self, wanted):
            self.wanted = wanted

        def decode(self, outputs, settled=True):
            return Answer(valid=settled, cost=float(np.sign(outputs[0]) != self.wanted))

        def is_right(self, answer):
            return answer.cost == 0

    class Ring(hv.MaxCut):
        def __init__(self, nodes):
            self.nodes = nodes
            super().__init__(np.eye(nodes, k=1) + np.eye(nodes, k=nodes - 1))

    assert hv.solve(Latch(1), "ode", 1).best.cost == 0
    assert hv.solve(Ring(6), "ode", 4).best.cut == 6


RAMP = {"times": [0, 1e-6], "values": [1, 2]}
FROZEN = {
    hv.Network: (
        {"weights": A},
        {"weights": B, "bias": 1, "gain": 2, "tau": 1, "leak": 0, "activation": "logistic"},
    ),
    hv.Circuit: (
        {"conductance": A, "capacitance": 1e-9},
        {"conductance": B, "capacitance": 1, "leak_resistance": 1e3, "bias_current": 1e-6, "gain": 2}
        | {"swing": 2, "activation": "logistic", "offset": 0.1, "topology": "virtual-ground"},
    ),
    hv.Transient: (
        {"initial": 0.1, "noise_interval": 1},
        dict.fromkeys(("gain", "bias", "noise"), hv.Schedule(**RAMP))
        | {"initial": [1, 2], "stop": 1, "noise_interval": 2, "jitter": 0.5},
    ),
    hv.Schedule: (RAMP, {"times": [1, 2], "values": [[1, 2], [3, 4]]}),
    hv.Population: (
        {"activation": "tanh", "size": 2},
        {"activation": "linear", "size": 3, "scheduled": False},
    ),
    hv.Design: (
        {"subject": hv.Network(A)},
        {"subject": hv.Network(B), "transient": hv.Transient(1), "hardware": hv.Hardware(offset=0.1)},
    ),
    hv.Neuron: ({}, {"subckt": "inverter", "reference": 0.8, "load": 1e4, "nominal_temperature": 50}),
}


@pytest.mark.parametrize("kind", FROZEN, ids=lambda kind: kind.__name__)
def test_the_other_frozen_objects(kind):
    given, others = FROZEN[kind]
    for name, value in others.items():
        changed, fresh = replace(kind(**given), **{name: value}), kind(**given | {name: value})
        assert fingerprint(changed) == fingerprint(fresh) != fingerprint(kind(**given)), name
