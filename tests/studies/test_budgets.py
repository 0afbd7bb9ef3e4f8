from dataclasses import replace

import pytest
from scipy.stats import norm

from hopfield_vlsi import Design, InputError, Network, Transient
from hopfield_vlsi.studies import budget_search, budgets
from hopfield_vlsi.studies.budgets import budget
from hopfield_vlsi.studies.runner import StudyOptions
from hopfield_vlsi.studies.sweeps import sweep
from hopfield_vlsi.studies.yields import estimate_yield


def test_the_offset_limit_is_the_last_rung_below_the_closed_form(resting):
    (limit,) = budget(resting(1), 0.9, 5000, keys=["offset_sigma"]).limits
    assert limit.value == 6e-4 < 1e-3 / norm.ppf(0.9) < limit.fails_at == 8e-4
    assert limit.confirmed.share == pytest.approx(norm.cdf(1 / 0.6), abs=0.005)


def test_a_lucky_loose_value_does_not_hide_a_tighter_one_that_fails():
    # The synapse of 0.44 rounds to 3/7, 7/15 and 14/31, and only the second outweighs the bias.
    design = Design(Network([[1, 0], [0.44, 0]], [0.5, -0.46], gain=20), Transient(0))
    assert sweep(design, {"bits": "3:5"}).yields.tolist() == [1, 0, 1]
    (limit,) = budget(design, keys=["bits"]).limits
    assert (limit.value, limit.fails_at) == (5, 4)


def test_the_joint_budget_holds_under_another_seed(memory):
    result = budget(memory, 0.95, 300)
    assert list(result.together) == list(budgets.DEFAULT_KEYS)
    assert all(result.together.values())
    assert result.verdict == "pass"

    def share(hardware):
        return estimate_yield(
            replace(memory, hardware=hardware), 4000, replay=0, options=StudyOptions(seed=9)
        ).share

    singly = {limit.key.name: limit.value for limit in result.limits}
    assert share(replace(memory.hardware, **singly)) < 0.95 <= share(result.hardware)


def test_a_joint_budget_does_not_rest_on_a_lucky_rounding():
    # Rounding moves the synapse of 0.6 to 1, 2/3 and 4/7: first away from the bias, then towards it.
    design = Design(Network([[1, 0], [0.6, 0]], [0.5, -0.5], gain=20), Transient(0))
    joint = budget(design, 0.9, keys=["resistor_sigma", "bits"]).hardware
    bits = [*range(joint.conductance_bits, 9), None]
    assert sweep(replace(design, hardware=joint), {"bits": bits}).yields.min() > 0.9


def test_each_confirmation_takes_chips_of_its_own(resting, monkeypatch):
    lots, estimates = [], budget_search.estimates
    monkeypatch.setattr(
        budget_search, "estimates", lambda given, *rest: lots.extend(given) or estimates(given, *rest)
    )
    budget(resting(1, offset=-5e-4), 0.9, 200, keys=["offset_sigma", "resistor_sigma"])
    fresh = [lot.chips for lot in lots if lot.chips != range(200)]
    used = [chip for chips in [range(200), *fresh] for chip in chips]
    assert len(fresh) >= 3
    assert len(used) == len(set(used))


def test_the_cause_of_loss_ranks_first(resting):
    design = resting(1, capacitor_sigma=0.1, resistor_sigma=0.05, offset_sigma=1e-3)
    first = budget(design, 0.9, keys=["offset_sigma"]).causes[0]
    assert (first.name, first.without.share) == ("offset_sigma", 1)
    assert first.alone.share == pytest.approx(0.8413, abs=0.04)


def test_a_target_out_of_reach_gives_no_budget_and_names_the_cause(resting):
    result = budget(resting(1, offset_sigma=1e-3), keys=["resistor_sigma"])
    assert (result.verdict, result.limits, result.summary()["together"]) == ("fail", (), None)
    assert result.causes[0].name == "offset_sigma"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": 99}, "between 0 and 1"),
        ({"chips": 100}, "give 368 or more"),
        ({"keys": ["gain"]}, "use sweep"),
    ],
)
def test_refusals(memory, arguments, message):
    with pytest.raises(InputError, match=message):
        budget(memory, **arguments)
