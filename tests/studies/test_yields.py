import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import circulant
from scipy.stats import lognorm, norm

from hopfield_vlsi import Design, Hardware, InputError, Network, SimulatorError, Transient, netlist, simulate
from hopfield_vlsi.engines.reference import Ngspice
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.studies import chunking
from hopfield_vlsi.studies.runner import StudyOptions
from hopfield_vlsi.studies.standard import cases
from hopfield_vlsi.studies.yields import estimate_yield

SURE = StudyOptions(confidence=0.999)


def covers(result, share):
    return result.interval[0] <= share <= result.interval[1]


@pytest.mark.parametrize("gain", [1, 50, 1e4])
def test_one_neuron_at_one_sigma_yields_the_closed_form(resting, gain):
    result = estimate_yield(resting(1, gain=gain, offset_sigma=1e-3), 100_000, replay=0, options=SURE)
    assert covers(result, 0.8413)
    assert np.ptp(result.interval) < 0.008


def test_independent_neurons_multiply_and_are_blamed_apart(resting):
    result = estimate_yield(resting(1, -2, 6, offset_sigma=1e-3), 50_000, replay=0, options=SURE)
    assert covers(result, norm.cdf([1, 2, 6]).prod())
    assert np.divide(result.estimate.tally.misses, 50_000) == pytest.approx(norm.sf([1, 2, 6]), abs=0.005)


def test_resistor_mismatch_yields_the_closed_form(resting):
    result = estimate_yield(resting(1, offset=-9e-4, resistor_sigma=0.1), 50_000, replay=0, options=SURE)
    width = np.sqrt(np.log1p(0.1**2))
    assert covers(result, lognorm.sf(0.9, width, scale=np.exp(-(width**2) / 2)))


def test_the_interval_covers_as_often_as_it_claims(resting):
    design = resting(1, offset_sigma=1e-3)
    options = (StudyOptions(seed=seed, confidence=0.8) for seed in range(60))
    covered = sum(covers(estimate_yield(design, 300, replay=0, options=each), 0.8413) for each in options)
    assert 42 <= covered <= 58


def test_the_count_is_that_of_chips_simulated_one_by_one(memory):
    design = replace(memory, hardware=Hardware(offset_sigma=0.08))
    nominal = simulate(design.ideal()).final_outputs > 0
    wrong = {k for k in range(24) if ((simulate(design, chip=k).final_outputs > 0) != nominal).any()}
    for engine in "fast", "ode":
        result = estimate_yield(design, 24, replay=0, options=StudyOptions(engine=engine))
        assert {each["chip"] for each in result.worst if each["grade"] == "wrong"} == wrong != set()
        assert result.share == (24 - len(wrong)) / 24


def test_unsettled_chips_stay_in_the_denominator():
    design = Design(Network(0, 1), Transient(0, stop=7e-6), Hardware(capacitor_sigma=0.8))
    tally = estimate_yield(design, 500, replay=0).estimate.tally
    assert min(tally.good, tally.unsettled) > 20
    assert tally.good + tally.unsettled == 500


def test_chips_that_run_away_are_counted_as_failed():
    network = Network(0.5, 0.1, activation="linear")
    design = Design(network, Transient(0), Hardware(topology="virtual-ground", resistor_sigma=1.0))
    for engine in "fast", "ode":
        tally = estimate_yield(design, 12, replay=0, options=StudyOptions(engine=engine)).estimate.tally
        assert min(tally.good, tally.failed) > 0
        assert tally.chips == 12


def test_without_variation_the_answer_is_exact(resting):
    result = estimate_yield(replace(resting(1), transient=Transient(0)), 10**9, replay=0)
    assert (result.share, result.interval, result.summary()["chips"]) == (1, (1, 1), 10**9)
    assert "nothing varies" in result.notes[0]


def test_a_nominal_chip_that_oscillates_is_held_to_the_ideal_bits():
    hardware = Hardware(amplifier_bandwidth=2e5, offset_sigma=1e-4)
    result = estimate_yield(
        Design(Network(-1, 0.3, gain=50), Transient(0.1, stop=1e-4), hardware), 20, replay=0
    )
    assert result.estimate.tally.unsettled == 20
    assert "the nominal chip does not settle" in result.notes[0]


def test_a_nominal_chip_that_is_itself_wrong_yields_nothing(resting):
    result = estimate_yield(resting(1, 9, offset=-5e-3, offset_sigma=1e-4), 50, replay=0)
    assert (result.share, result.summary()["wrong_by_neuron"]) == (0, [50, 0])
    assert "the nominal chip differs from the ideal design" in result.notes[0]


@pytest.mark.parametrize(
    "design",
    [
        Design(Network(0.7)),
        Design(Network([[0, 1], [1, 0]], gain=5), Transient(0)),
        Design(Network(np.eye(2), [1, 0], gain=5), Transient(0)),
        Design(Network([[0, -1], [-1, 0]], 0.5, gain=1.3), Transient(0)),
        Design(Network(-circulant([0, 1.1, 0.7, 0.3, 0.3, 0.7, 1.1]), 0.5, gain=8), Transient(0)),
    ],
    ids=["decays to zero", "on a saddle", "one neuron on a saddle", "a saddle off zero", "left by rounding"],
)
def test_a_design_with_no_bits_is_refused(design):
    with pytest.raises(InputError, match="no bits"):
        estimate_yield(replace(design, hardware=Hardware(offset_sigma=1e-3)), replay=0)


def test_an_output_on_its_threshold_has_no_bit_but_must_not_latch(resting):
    result = estimate_yield(resting(1, 0, offset_sigma=1e-3), 20_000, replay=0, options=SURE)
    assert covers(result, 0.8413)
    assert "neurons 1 rest on their thresholds" in result.notes[0]
    latching = Design(Network(np.diag([1, 0.1]), [1, 0], gain=5), Transient(0), Hardware(offset=0.1))
    assert estimate_yield(latching, 50, replay=0).summary()["wrong_by_neuron"] == [0, 50]


def test_a_converter_must_get_every_code_right():
    design = Design(ADC(3), hardware=Hardware(resistor_sigma=0.08))
    result = estimate_yield(design, 6, replay=0)
    codes = [
        [design.problem.codes(simulate(c, "fast", chip=k).v[-1]) for c in cases(design)] for k in range(6)
    ]
    wrong = np.not_equal(codes, range(8))
    assert 0 < result.share == (~wrong).all(axis=1).mean() < 1
    assert result.summary()["lost_by_case"] == wrong.sum(axis=0).tolist()
    assert estimate_yield(design, 6, replay=0, options=StudyOptions(within=0.5)).share == 1


def test_a_problem_that_the_ideal_design_gets_wrong_yields_nothing():
    patterns = np.where(np.eye(6), -1, 1)
    result = estimate_yield(Design(Memory(patterns), hardware=Hardware(offset_sigma=1e-4)), 20, replay=0)
    assert result.share == 0
    assert "the ideal design itself fails" in result.notes[0]


def test_an_optimisation_is_held_to_the_optimum_and_not_to_the_nominal_answer():
    ring = np.roll(np.eye(6), 1, axis=1)
    design = Design(MaxCut(ring + ring.T, optimum=7), hardware=Hardware(resistor_sigma=1e-3))
    assert estimate_yield(design, 20, replay=0).share == 0
    assert estimate_yield(design, 20, replay=0, options=StudyOptions(within=0.15)).share == 1


def test_memory_does_not_grow_with_the_chips(resting, monkeypatch):
    monkeypatch.setattr(chunking, "CHUNK_OUTPUTS", 2000)
    design, peaks = replace(resting(1, offset_sigma=1e-3), transient=Transient(0)), []
    for chips in 100, 6000, 1_006_000:
        tracemalloc.start()
        estimate_yield(design, chips, replay=0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # Under three bytes for each further chip. So many drown the one-off allocations of the interpreter.
    assert peaks[2] - peaks[1] < 3e6


@pytest.mark.ngspice
def test_the_worst_and_random_chips_agree_in_ngspice(memory):
    result = estimate_yield(memory, 300, replay=6, target=0.9)
    assert [(each.chosen_as, each.ngspice) for each in result.replays[:3]] == [("worst", "wrong")] * 3
    assert [each.chosen_as for each in result.replays[3:]] == ["random"] * 3
    assert max(each.difference for each in result.replays) < 1e-3
    assert (result.agreement, result.verdict) == (1, "pass")
    assert result.netlist(7).text == netlist(memory, chip=7).text


@pytest.mark.ngspice
def test_a_replay_can_disagree(memory, monkeypatch):
    waveforms = Ngspice.waveforms
    monkeypatch.setattr(Ngspice, "waveforms", lambda self, run: waveforms(self, Run(run.design.ideal())))
    result = estimate_yield(memory, 300, replay=2, target=0.9)
    assert (result.agreement, result.verdict) == (0.5, "inconclusive")
    assert "ngspice disagrees" in result.notes[0]


def test_a_missing_simulator_stops_only_what_was_asked_of_it(memory, monkeypatch):
    monkeypatch.setenv("HOPFIELD_NGSPICE", "no-such-simulator")
    assert "ngspice was not found" in estimate_yield(memory, 10).notes[0]
    for arguments in {"replay": 1}, {"options": StudyOptions(engine="ngspice")}:
        with pytest.raises(SimulatorError, match="not found"):
            estimate_yield(memory, 10, **arguments)
