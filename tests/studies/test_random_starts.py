"""Each chip draws its own start and cues, so a yield belongs to the design and not to the seed."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from hopfield_vlsi import Design, Hardware, Network, Transient, estimate_yield, load, netlist, simulate, sweep
from hopfield_vlsi.cells import behavioural
from hopfield_vlsi.cli.app import run
from hopfield_vlsi.engines.calls import run_trials
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.studies import chunking
from hopfield_vlsi.studies.runner import StudyOptions

# A node within 0.02 of zero latches on the sign of its start, which an offset of 0.004 shifts.
LATCH = Network(1, gain=5)
PATTERNS = np.array([[1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 1, 1, -1, -1], [1, -1, 1, -1, 1, 1, 1, -1]])
TEXTS = {
    "start": '[network]\nweights = [[0, -1], [-1, 0]]\ngain = 5\n[hardware]\noffset_sigma = "30mV"',
    "cue": f'[problem]\nkind = "memory"\npatterns = {PATTERNS.tolist()}\ncue = {PATTERNS[:1].tolist()}\n'
    'noise = 0.375\n[hardware]\nresistor_sigma = "5%"',
}


def covered(design, share):
    results = (estimate_yield(design, 200, replay=0, options=StudyOptions(seed=seed)) for seed in range(20))
    return sum(result.interval[0] <= share <= result.interval[1] for result in results)


def test_the_intervals_of_a_random_start_cover_the_closed_form_though_no_part_varies():
    # The unstable point is at u = -g x / (g - 1) for an offset x, and the starts span 0.04.
    design = Design(LATCH, hardware=Hardware(offset=0.004))
    offset = 0.004 / Run(design).chip.scales.volts[0]
    assert covered(design, 1 - 1.25 * offset / 0.04) >= 17


def test_the_intervals_of_noisy_cues_cover_the_share_of_all_cues():
    memory = Memory(PATTERNS, PATTERNS[0], noise=0.25)
    cues = [PATTERNS[0] * np.where(np.isin(range(8), pair), -1, 1) for pair in combinations(range(8), 2)]
    every = estimate_yield(memory.with_cue(cues), 1, replay=0).summary()["lost_by_case"]
    assert 0.1 < np.mean(every) < 0.9
    assert covered(memory, 1 - np.mean(every)) >= 17


def test_each_chip_of_a_problem_is_a_trial_of_its_own():
    problem = MaxCut(np.triu(np.random.default_rng(3).integers(-5, 6, (16, 16)), 1), anneal=1)
    found = problem.reaches(
        problem.cost(np.sign(run_trials(problem, trials=100).outputs)), problem.least_cost
    )
    result = estimate_yield(problem, 100, replay=0)
    assert 0 < result.share == found.mean() < 1
    assert f"in {32 - found[:32].sum()} of 32 random trials" in result.notes[0]


def test_each_cue_has_flips_of_its_own_and_chip_0_has_the_memory_s():
    design = Design(Memory(np.ones((2, 40)), noise=0.25))
    assert Run(design, seed=7).design is design
    cues = np.array([design.on_chip(seed, chip).problem.cues for seed in (0, 1) for chip in (1, 2)])
    assert ((cues < 0).sum(axis=-1) == 10).all()
    assert len(np.unique(cues.reshape(8, 40), axis=0)) == 8
    assert np.array_equal(design.starts(1, range(3))[[0, 2]], [design.problem.cue, cues[3, 0]])


def test_a_start_that_the_design_gives_is_kept_on_every_chip():
    design = Design(Memory(PATTERNS, noise=0.25), Transient(0.5))
    assert (design.starts(0, range(3)) == 0.5).all()
    assert (simulate(design, chip=2).u[0] == 0.5).all()


@pytest.mark.parametrize(
    "design",
    [Design(LATCH), Design(Network([[1, -2], [2, 1]], gain=5)), Design(Memory(PATTERNS, noise=0.25))],
    ids=["latch", "oscillator", "memory"],
)
def test_the_count_does_not_depend_on_the_chunks(design, monkeypatch):
    design = replace(design, hardware=Hardware(offset_sigma=0.05))
    whole = estimate_yield(design, 40, replay=0).summary()
    monkeypatch.setattr(chunking, "FIRST_CHUNK", 7)
    monkeypatch.setattr(chunking, "CHUNK_OUTPUTS", 1)
    assert estimate_yield(design, 40, replay=0).summary() == whole
    assert sweep(design, {"gain": "1x"}, 40).points[0].estimate.share == whole["yield"]


@pytest.mark.ngspice
@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_every_command_repeats_the_run_that_was_counted(text, tmp_path, capsys):
    (path := tmp_path / "design.toml").write_text(text)
    design, grades = load(path), []
    for engine in "fast", "ode", "ngspice":
        result = estimate_yield(design, 10, replay=4, options=StudyOptions(seed=3, engine=engine))
        grades.append({each["chip"]: each["grade"] for each in result.worst})
        assert result.agreement in (1, None)
    assert grades[0] == grades[1] == grades[2]
    assert set(grades[0].values()) == {"good", "wrong"}
    counted = Fast().run_chips(design, range(10), seed=3).outputs
    for chip, grade in grades[0].items():
        chosen = [str(path), "--chip", str(chip), "--seed", "3", "--json"]
        run(["simulate", *chosen])
        reading = json.loads(capsys.readouterr().out)
        assert reading["final_outputs"] == pytest.approx(counted[chip], abs=0.01)
        if design.problem:
            assert (reading["answer"]["errors"] == 0) == (grade == "good")
        assert run(["verify", *chosen]) == (grade != "good")
        capsys.readouterr()
        assert result.netlist(chip).text == netlist(design, 3, chip).text


def test_a_fixed_start_needs_one_ideal_run_and_cues_need_one_build(memory, monkeypatch):
    ideal_runs, builds, run_chips, synthesize = [], [], Fast.run_chips, behavioural.synthesize

    def counting(self, design, chips, *rest):
        ideal_runs.extend([] if design.effects() else chips)
        return run_chips(self, design, chips, *rest)

    monkeypatch.setattr(Fast, "run_chips", counting)
    monkeypatch.setattr(behavioural, "synthesize", lambda *given: builds.append(given) or synthesize(*given))
    estimate_yield(memory, 2000, replay=0)
    assert len(ideal_runs) < 10
    builds.clear()
    estimate_yield(Design(Memory(PATTERNS, noise=0.25), hardware=memory.hardware), 2000, replay=0)
    assert len(builds) == 1
