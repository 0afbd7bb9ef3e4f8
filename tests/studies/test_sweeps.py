from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from hopfield_vlsi import Design, Hardware, InputError, Network, Transient, simulate
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.studies.axes import changed, find_key
from hopfield_vlsi.studies.sweeps import sweep
from hopfield_vlsi.studies.yields import estimate_yield


@pytest.mark.parametrize(
    ("name", "typed", "values"),
    [
        ("offset_sigma", "1mV, 2 mV,3e-3", [1e-3, 2e-3, 3e-3]),
        ("Resistor-Sigma", "[1%, 5%]", [0.01, 0.05]),
        ("network.tau", "1ns:1us:4:log", [1e-9, 1e-8, 1e-7, 1e-6]),
        ("temperature", "-40:120:3,300.15K", [-40, 40, 120, 27]),
        ("bits", "2:5,none", [2, 3, 4, 5, None]),
        ("bits", np.arange(2, 4), [2, 3]),
        ("bandwidth", ["1MHz", 2e6], [1e6, 2e6]),
        ("gain", 3, [3]),
        ("weights", "0.5x:1.5x:3", ["0.5x", "1x", "1.5x"]),
        ("thermal_noise", "false,True", [False, True]),
        ("topology", "passive,virtual-ground", ["passive", "virtual-ground"]),
        ("resistor_series", "E12,none", ["E12", None]),
    ],
)
def test_values_as_they_are_typed(memory, name, typed, values):
    assert find_key(memory, name).values(typed) == values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gian": "1"}, "did you mean 'gain'"),
        ({"sigma": "1"}, "may mean"),
        ({"tau": "1mV"}, "tau: .* not a quantity in s"),
        ({"gain": "1,-1"}, "at network.gain = -1: gain is -1"),
        ({"gain": "none"}, "cannot be none"),
        ({"gain": ""}, "no values"),
        ({"gain": "1:2:0.1"}, "number of points"),
        ({"gain": "0:2:3:log"}, "not 0"),
        ({"bits": "2.5"}, "whole number"),
        ({"initial": "1"}, "differs from neuron to neuron"),
        ({"bandwidth": "2x"}, "no amplifier_bandwidth to multiply"),
        ({"gain": "1", "network.gain": "2"}, "on two axes"),
        ({"gain": "1:2:200", "tau": "1:2:200"}, "limit is 10,000"),
        ({}, "from 1 to 3 axes"),
    ],
)
def test_refusals(memory, values, message):
    with pytest.raises(InputError, match=message):
        sweep(memory, values)


def test_a_grid_follows_the_closed_form(resting):
    result = sweep(resting(1), {"bias_current": "10nA,20nA", "offset_sigma": "1mV:4mV:3:log"}, 20_000)
    assert result.yields == pytest.approx(norm.cdf(np.outer([1, 2], [1, 1 / 2, 1 / 4])), abs=0.01)


def test_a_point_is_the_yield_of_that_design(memory):
    hardware = replace(memory.hardware, resistor_sigma=0.3)
    alone = estimate_yield(Design(replace(memory.model, gain=1.5), memory.transient, hardware), replay=0)
    assert sweep(memory, {"gain": [1.5], "resistor_sigma": "1%,30%"}).points[1].estimate == alone.estimate


def test_an_imperfection_cannot_move_the_bits_that_it_is_held_to(resting):
    result = sweep(resting(1, offset=-2e-3), {"hardware.offset": "0,-0.5mV,-2mV"}, target=0.9)
    assert result.yields.tolist() == [1, 1, 0]
    assert [point.nominal for point in result.points] == ["good", "good", "wrong"]
    assert result.verdict == "fail"


def test_corners_set_their_values_together(resting):
    corners = {"typical": {}, "hot": {"temperature": "127 C", "temperature_coefficient": "1%/K"}}
    result = sweep(resting(1, offset_sigma=1e-3), chips=20_000, corners=corners)
    assert result.yields == pytest.approx(norm.cdf([1, 2]), abs=0.01)
    assert [result.values(point) for point in result.points] == [{"corner": "typical"}, {"corner": "hot"}]


def test_a_point_with_no_bits_does_not_stop_the_sweep():
    result = sweep(Network(1), {"gain": "0.5,2"})
    assert [(point.nominal, point.estimate.share) for point in result.points] == [("no bits", 0), ("good", 1)]
    assert result.points[1].reading.final_outputs ** 2 == pytest.approx(0.9575**2, rel=1e-3)


def test_a_problem_keeps_its_cases_and_its_schedule_follows_tau():
    design = Design(ADC(3), hardware=Hardware(resistor_sigma=0.05))
    fast, slow = sweep(design, {"tau": "1us,1ms"}, 100).points
    assert fast.estimate.tally.misses == slow.estimate.tally.misses
    assert 0 < fast.estimate.share == estimate_yield(design, 100, replay=0).share < 1
    assert slow.settling_time == pytest.approx(1000 * fast.settling_time, rel=0.05)
    with pytest.raises(InputError, match="belongs to the problem"):
        sweep(design, {"bits": "2:4"})


@pytest.mark.ngspice
def test_corner_supply_and_temperature_reach_the_transistors():
    design = Design(Network([[0, 1], [1, 0]], gain=5), Transient(0.5), neuron=Neuron())
    result = sweep(
        design,
        {"neuron.corner": "tt,ss"},
        corners={"usual": {}, "low": {"supply": "1.6V", "temperature": 125}},
    )
    assert result.yields.tolist() == [[1, 1], [1, 1]]
    swings = [point.reading.final_outputs[0] for point in result.points]
    assert len(set(np.round(swings, 3))) == 4
    worst = replace(
        design, hardware=Hardware(temperature=125), neuron=replace(design.neuron, corner="ss", supply=1.6)
    )
    assert swings[3] == pytest.approx(simulate(worst, "ngspice").final_outputs[0], rel=0.01)


def test_a_multiple_keeps_the_profile(memory):
    doubled = changed(memory, {find_key(memory, "weights"): "2x"})
    assert np.array_equal(doubled.model.weights, 2 * memory.model.weights)
