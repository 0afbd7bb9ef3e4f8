"""A chip is accepted wherever a design is."""

from dataclasses import replace

import numpy as np
import pytest

import hopfield_vlsi as hv
from benchmarks.designs import memory

pytestmark = pytest.mark.ngspice
DESIGN = memory(8, resistor_sigma=0.02)


def test_a_sample_is_the_chip_of_that_seed_and_number():
    chip = hv.build(DESIGN).sample(3, 7)
    assert hv.netlist(chip).text == hv.netlist(DESIGN, 3, 7).text
    assert np.array_equal(hv.simulate(chip).v, hv.simulate(DESIGN, seed=3, chip=7).v)
    assert hv.verify(chip).summary()["chip"] == 7
    assert hv.signoff(chip).figures == hv.signoff(DESIGN, 3, 7).figures


def test_an_unchanged_chip_is_its_design():
    assert hv.Design.of(hv.build(DESIGN)) is DESIGN


def test_parts_that_were_changed_by_hand_are_the_ones_that_run():
    chip = hv.build(DESIGN)
    stuck = replace(chip, nominal=replace(chip.nominal, bias_current=1e-3))
    for engine in "ode", "fast", "ngspice":
        assert hv.simulate(stuck, engine).final_outputs == pytest.approx(1)
    result = hv.verify(stuck)
    assert (result.spice_matches_model, result.verdict) == ("pass", "fail")
    assert hv.estimate_yield(stuck, 20, replay=0).share == 0
    assert hv.estimate_yield(chip, 20, replay=0).share > 0.5


@pytest.mark.parametrize("engine", ["ode", "fast"])
def test_trials_of_a_sample_run_on_that_very_chip(engine):
    chip = hv.build(replace(DESIGN, hardware=hv.Hardware(resistor_sigma=0.3, offset_sigma=0.03))).sample(3, 7)
    own, first = (hv.simulate(each).final_outputs for each in (chip, chip.design))
    assert hv.run_trials(chip, engine).outputs[0] == pytest.approx(own, abs=1e-3)
    assert np.abs(own - first).max() > 0.01
