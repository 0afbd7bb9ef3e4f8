from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.studies.recall import recall, recall_rates

PATTERNS = np.random.default_rng(0).integers(0, 2, (20, 64))


def test_hebb_fails_past_its_capacity_and_projection_does_not():
    hebb, projection = (
        recall_rates(Memory(PATTERNS, rule=rule), [0.1, 0.6], [3, 20], trials=10).rates
        for rule in ("hebb", "projection")
    )
    assert hebb[0, 0] == 1 and hebb[1, 0] <= 0.2
    assert projection.tolist() == [[1, 0], [1, 0]]


def test_the_designs_hardware_is_used():
    memory = Memory(PATTERNS[:2, :16])
    assert recall(memory).right == [True, True]
    assert recall(Design(memory, hardware=Hardware(offset=2.0))).right == [False, False]


def test_impossible_studies_are_refused():
    with pytest.raises(InputError, match="at most 78,125"):
        recall_rates(Memory(PATTERNS), trials=78_126)
    with pytest.raises(InputError, match="has 20 patterns"):
        recall_rates(Memory(PATTERNS), stored=[21])


def test_a_bias_that_the_design_adds_reaches_every_cue():
    memory = Memory([[1, 1, 0, 0], [1, 0, 1, 0]], noise=0)
    swamped = Design(memory, replace(memory.transient, bias=Schedule.constant(5.0)))
    assert all(recall(memory).right)
    assert not any(recall(swamped).right)
