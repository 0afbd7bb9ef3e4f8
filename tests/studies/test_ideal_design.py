"""A network's chips are held to what the ideal design does, and so are judged as `verify` judges them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi import Design, Hardware, Network, Transient, budget, estimate_yield, load, sweep, verify
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.studies.runner import StudyOptions

DESIGNS = Path(__file__).with_name("checkpoints")
ENGINES = ["fast", "ode", pytest.param("ngspice", marks=pytest.mark.ngspice)]
RING = Design(Network([[1, -2], [2, 1]], gain=5), Transient([0.1, 0]))
CHAOS = Design(Network([[-1.4, 1.2, -7], [1.1, 0, 2.8], [0.95, -2, 4]]), Transient([0, 0.1, 0], stop=2e-4))
CHARGING = Design(Network(0, 1), Transient(0, stop=5e-7))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_synapse_that_rounding_leaves_out_fails_every_study(engine):
    design, options = load(DESIGNS / "nominal_wrong.toml"), StudyOptions(engine=engine)
    result = estimate_yield(design, 4, replay=0, target=0.99, options=options)
    assert (result.share, result.verdict) == (0, "fail")
    grid = sweep(design, {"gain": "10,20"}, 3, target=0.99, options=options)
    assert (grid.yields.tolist(), grid.verdict) == ([0, 0], "fail")
    plan = budget(design, 0.5, 6, keys=["resistor_sigma"], options=options)
    assert (plan.as_written.share, plan.verdict, plan.hardware) == (0, "fail", None)


def test_a_budget_finds_the_bits_that_the_design_as_written_lacks():
    plan = budget(load(DESIGNS / "nominal_wrong.toml"), 0.9, 100, keys=["bits"])
    assert plan.as_written.share == 0
    assert plan.together["conductance_bits"] > 2
    assert any("as written misses the target" in note for note in plan.notes)


def test_a_swept_design_value_changes_the_ideal_design():
    # Below 0.1 the weak synapse no longer outweighs the bias, so leaving it out does no harm.
    assert sweep(load(DESIGNS / "nominal_wrong.toml"), {"weights": "0.5x,1x"}, 20).yields.tolist() == [1, 0]


@pytest.mark.ngspice
def test_chips_are_held_to_the_bits_beyond_a_saddle():
    result = estimate_yield(load(DESIGNS / "saddle_yield.toml"), 400, replay=2)
    assert (result.standard.outputs[0] > 0).tolist() == [False, True]
    assert result.interval[0] < 0.5 < result.interval[1]
    assert result.agreement == 1


@pytest.mark.ngspice
@pytest.mark.parametrize(
    ("design", "effects", "good"),
    [
        (RING, {"resistor_sigma": 0.01}, True),
        (RING, {"offset": 2.0}, False),
        (RING, {"input_capacitance": 1e-9}, False),
        (CHAOS, {"resistor_sigma": 1e-4}, True),
        (CHARGING, {"capacitor_sigma": 0.1}, True),
        (CHARGING, {"offset": -0.9}, False),
        (Design(Network(2, 0.1, activation="linear"), Transient(0)), {"rail": 1.0}, True),
    ],
    ids=["swings", "latches", "swings slowly", "chaos", "on its way", "the other way", "held by its rails"],
)
def test_a_chip_must_move_as_an_ideal_design_that_does_not_settle(design, effects, good):
    design = replace(design, hardware=Hardware(**effects))
    assert (verify(design).verdict != "fail") == good
    for engine in "fast", "ode", "ngspice":
        assert estimate_yield(design, 2, replay=0, options=StudyOptions(engine=engine)).share == good


def test_noise_is_no_part_of_the_ideal_design(resting):
    noisy = replace(resting(0.2, noise_density=3e-11), transient=Transient(0, stop=2e-5))
    assert estimate_yield(noisy, 1, replay=0).standard.outputs[0] == pytest.approx(2e-4, rel=0.01)


def test_an_unknown_optimum_is_that_of_the_ideal_design_whatever_the_seed():
    weights = np.triu(np.random.default_rng(0).integers(1, 10, (24, 24)) ** 2, 1)
    design = Design(MaxCut(weights, anneal=20), hardware=Hardware(conductance_bits=1))
    results = [estimate_yield(design, 20, replay=0, options=StudyOptions(seed=seed)) for seed in (0, 1)]
    ideal = estimate_yield(design.ideal(), 20, replay=0, options=StudyOptions(seed=2))
    assert {result.standard.best[0].cost for result in results} == {ideal.standard.best[0].cost}
    assert max(result.share for result in results) < ideal.share
