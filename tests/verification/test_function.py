"""A pass means that the chip does its job."""

from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi import ADC, PRESETS, Design, Hardware, MaxCut, Memory, Network, Transient, verify
from hopfield_vlsi.problems.lp.problem import LinearProgram
from hopfield_vlsi.testing import assert_spice_matches_ode

pytestmark = pytest.mark.ngspice
LATCH = [[0, -1], [-1, 0]]
OSCILLATOR = Network([[2, -3], [3, 2]])
TRIANGLE = Network(np.eye(3) - 1, gain=30)


def verdicts(design, **options):
    result = verify(design, **options)
    return result.spice_matches_model, result.verdict


def test_a_wrong_code_fails_though_spice_matches():
    design = Design(ADC(4, 9.1), hardware=Hardware(conductance_bits=1))
    result = verify(design)
    assert (result.spice_matches_model, result.verdict) == ("pass", "fail")
    assert "wrong answer: input 9.1, code 11" in result.reason
    assert verify(design, model_only=True).verdict == assert_spice_matches_ode(design).verdict == "pass"


def test_a_recall_of_no_stored_pattern_fails():
    patterns = np.random.default_rng(0).choice([-1, 1], (2, 12))
    memory = Memory(patterns, patterns[0] * np.where(np.arange(12) == 3, -1, 1))
    assert verdicts(Design(memory, hardware=Hardware(offset=1e-3))) == ("pass", "pass")
    assert verdicts(Design(memory, hardware=Hardware(offset=2))) == ("pass", "fail")


def test_a_valid_cut_passes_with_its_gap_unless_the_check_is_strict():
    # A square cut between its sides in place of its corners: a local optimum of 2 edges, where 4 can be cut.
    square = MaxCut(np.roll(np.eye(4), 1, axis=0) + np.roll(np.eye(4), -1, axis=0) + 0.0)
    design = Design(square, replace(square.transient, noise=None), Hardware(offset=5))
    result = verify(design)
    assert (result.verdict, result.answer_is_right, result.works) == ("pass", False, False)
    assert result.summary()["gap"] == 1 - result.reading.answer.cut / 4
    assert f"{100 * result.gap:.3g}% from the optimum" in result.reason
    assert verify(design, strict=True).verdict == "fail"
    assert verify(square, strict=True).gap == 0


@pytest.mark.parametrize("start", [[0.1, 0.1, 0.1], [0.1, 0.1001, 0.1002]])
def test_a_chip_that_oscillates_where_its_design_rests_fails(start):
    result = verify(Design(TRIANGLE, Transient(start), Hardware(amplifier_bandwidth=1e5)))
    assert (result.spice_matches_model, result.verdict) == ("pass", "fail")


@pytest.mark.parametrize("stop", [None, 8e-6])
def test_an_oscillator_must_keep_oscillating(stop):
    def chip(hardware):
        return Design(OSCILLATOR, Transient([0.1, 0], stop), hardware)

    assert verdicts(chip(Hardware())) == ("pass", "pass")
    assert verdicts(chip(Hardware(resistor_sigma=0.01, capacitor_sigma=0.05))) == ("pass", "pass")
    assert verdicts(chip(Hardware(open_loop_gain=2))) == ("pass", "fail")
    assert verify(chip(Hardware()), strict=True).verdict == "fail"


def test_a_run_that_is_stopped_mid_way_must_be_on_the_same_way():
    design = Design(Network(LATCH, gain=3), Transient([0.03, 0], stop=1.5e-6))
    for hardware in Hardware(), PRESETS["integrated"]:
        result = verify(replace(design, hardware=hardware))
        assert (result.verdict, result.reading.bits) == ("pass", None)
    late = Design(Network(0, bias=0.5, gain=2), Transient(-0.5, stop=1.5e-6), Hardware(offset=-0.5))
    assert verdicts(late) == ("pass", "fail")


def test_an_output_with_no_bit_may_stray_but_not_latch():
    design = Design(Network(0.9), Transient(0.5))
    assert verdicts(replace(design, hardware=Hardware(offset=-2e-3))) == ("pass", "pass")
    assert verdicts(replace(design, hardware=Hardware(offset=0.1))) == ("pass", "fail")


@pytest.mark.parametrize("method", ["closed-loop", "open-loop"])
@pytest.mark.parametrize("stop", [None, 10e-6, 100e-6])
@pytest.mark.parametrize("size", [2, 5])
def test_a_tie_is_never_a_pass(size, stop, method):
    winner = Network(np.eye(size) - 1, bias=0.5, gain=3)
    assert verify(Design(winner, Transient(0, stop)), method=method).verdict == "inconclusive"


def test_a_large_tie_is_no_pass_in_the_open_loop():
    winner = Network((np.eye(80) - 1) / 8, bias=3, gain=30)
    result = verify(Design(winner, Transient(0, 25e-6)))
    assert (result.method, result.verdict) == ("open-loop", "inconclusive")
    assert "unstable point" in result.reason


def test_a_narrow_but_real_lead_passes():
    result = verify(Design(Network(LATCH, bias=0.5, gain=2), Transient([1, 1.0000001])))
    assert (result.verdict, result.reading.describe()) == ("pass", "bits 01")


def test_a_design_that_only_its_rails_bound_is_held_to_them():
    design = Design(Network(2, activation="linear"), Transient(0.1), Hardware(rail=1))
    assert verdicts(design) == ("pass", "pass")


def test_a_chip_that_proves_a_program_infeasible_passes():
    result = verify(LinearProgram([1], a_ub=[[1], [-1]], b_ub=[1, -2]))
    assert (result.verdict, result.answer_is_right, result.reading.answer.status) == (
        "pass",
        True,
        "infeasible",
    )
