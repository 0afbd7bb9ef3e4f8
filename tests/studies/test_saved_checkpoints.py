"""The files in checkpoints/ were written by version 0.1.0, but for those in format 2. None may be remade."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi import Design, Hardware, InputError, Transient, budget, estimate_yield, load, sweep
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.assignment import Assignment
from hopfield_vlsi.problems.constrained import Constrained
from hopfield_vlsi.problems.ising import Ising
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.problems.tsp import TSP
from hopfield_vlsi.studies import first_format, runner
from hopfield_vlsi.studies.fingerprint import fingerprint
from hopfield_vlsi.studies.runner import StudyOptions

SAVED = Path(__file__).with_name("checkpoints")
EXACT = {"exact": {"resistor_sigma": 0, "offset_sigma": 0}}
STUDIES = {
    "yield": lambda design, options: estimate_yield(design, 300, replay=0, options=options),
    "few": lambda design, options: estimate_yield(design, 12, replay=0, options=options),
    "sweep": lambda design, options: sweep(
        design, {"gain": "1x,1.5x", "resistor_series": "E12,none"}, 100, options=options
    ),
    "corners": lambda design, options: sweep(design, corners=EXACT, options=options),
    "budget": lambda design, options: budget(design, 0.9, 100, keys=["resistor_sigma"], options=options),
}

COSTS = [[0, 2, 1], [2, 0, 4], [1, 4, 0]]
PROBLEMS = {
    "maxcut": MaxCut(COSTS, optimum=6),
    "ising": Ising(COSTS, field=1),
    "qubo": Qubo(COSTS, maximize=True),
    "constrained": Constrained(COSTS, None, [[1, 1, 1]], [2]),
    "assignment": Assignment(COSTS),
    "tsp": TSP(distances=COSTS, formulation="hopfield-tank"),
}


@pytest.fixture
def resume(tmp_path, monkeypatch):
    """Check that a saved study ends as a fresh one does; return the chips that it spared, and its notes."""
    counted, count = [], runner._count
    monkeypatch.setattr(
        runner, "_count", lambda lot, **rest: counted.append(len(lot.chips)) or count(lot, **rest)
    )

    def run(study, design, options):
        counted.clear()
        summary = STUDIES[study](design, options).summary()
        # A kept tally's worst chips were chosen by their distance from the nominal chip.
        return (
            summary | {"worst": None, "slowest_good_chip": None, "notes": None},
            summary["notes"],
            sum(counted),
        )

    def resumed(name, place=None):
        design, study = load(SAVED / f"{name.split('.')[0]}.toml"), name.split(".")[1]
        place = place or Path(shutil.copy(SAVED / f"{name}.json", tmp_path))
        options = StudyOptions(engine="ode" if study in ("few", "corners") else "fast")
        fresh, usual, work = run(study, design, options)
        result, notes, rest = run(study, design, replace(options, checkpoint=place))
        assert result == fresh
        if place.is_file():
            assert run(study, design, replace(options, checkpoint=place)) == (fresh, usual, 0)
        return work - rest, [note for note in notes if note not in usual]

    return resumed


def chips_in(path):
    tallies = [each for each in json.loads(path.read_text())["results"].values() if isinstance(each, dict)]
    return sum(each[grade] for each in tallies for grade in ("good", "wrong", "unsettled", "failed"))


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"network.{study}"
            for study in ("yield", "yield.part", "few", "sweep", "sweep.part", "budget.part")
        ),
        *(f"{design}.yield" for design in ("circuit", "converter", "given_cue")),
        pytest.param("neuron.yield", marks=pytest.mark.ngspice),
    ],
)
def test_chips_whose_meaning_is_unchanged_are_kept(resume, name):
    assert resume(name) == (chips_in(SAVED / f"{name}.json"), [])


def test_a_finished_budget_is_kept(resume):
    assert resume("network.budget") == (chips_in(SAVED / "network.budget.json"), [])


def test_a_stopped_command_s_file_is_found_in_the_cache(resume, tmp_path):
    folder = shutil.copytree(SAVED / "cache", tmp_path / "cache")
    assert resume("network.yield", folder) == (128, [])
    assert not list(folder.iterdir())


def test_a_single_run_on_a_slow_engine_is_kept(resume, monkeypatch):
    ran, end = [], runner._end
    monkeypatch.setattr(runner, "_end", lambda design, *rest: ran.append(design) or end(design, *rest))
    assert resume("network.corners") == (0, [])
    assert sum(bool(design.effects()) for design in ran) == 1  # by the fresh study alone


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *(
            (f"nominal_wrong.{study}{part}", "held to the ideal design")
            for study in ("yield", "sweep", "budget")
            for part in ("", ".part")
        ),
        ("saddle_yield.yield", "held to the ideal design"),
        ("near_saddle.yield", "near a saddle"),
        *((f"{design}.yield", "its own start") for design in ("random_start", "noisy_cues", "maxcut")),
        ("lp.yield", "linear program"),
        ("scheduled_gain.yield", "open_loop_gain"),
        ("virtual_ground.yield", "virtual ground"),
    ],
)
def test_the_rest_are_run_again_with_a_note(resume, name, cause):
    spared, (note,) = resume(name)
    assert spared == 0
    assert "run again" in note
    assert cause in note


def test_an_old_checkpoint_of_another_study_is_refused_and_left_alone(tmp_path):
    options = StudyOptions(checkpoint=Path(shutil.copy(SAVED / "network.yield.json", tmp_path)))
    with pytest.raises(InputError, match="the seed was 0, not 1"):
        estimate_yield(load(SAVED / "network.toml"), options=replace(options, seed=1))
    with pytest.raises(InputError, match="the design or a file that it names has changed"):
        estimate_yield(load(SAVED / "random_start.toml"), options=options)
    assert options.checkpoint.read_bytes() == (SAVED / "network.yield.json").read_bytes()


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.format2.json")), ids=lambda path: path.stem)
def test_a_checkpoint_of_today_s_format_is_kept_whole(resume, path):
    assert resume(path.stem) == (chips_in(path), [])


@pytest.mark.parametrize("kind", PROBLEMS)
def test_every_kind_of_problem_keeps_its_names(kind):
    design, names = Design(PROBLEMS[kind], Transient(0.5)), json.loads((SAVED / "names.json").read_text())
    assert [first_format.name_of(design), fingerprint(design)] == names[kind]


def test_a_design_s_name_survives_a_new_key_until_that_is_set():
    later = dataclass(frozen=True, kw_only=True)(
        type("Hardware", (Hardware,), {"__annotations__": {"trim_bits": int}, "trim_bits": 0})
    )
    for name_of in fingerprint, first_format.name_of:
        before, unset, given = (
            name_of(Design(ADC(2), hardware=hardware))
            for hardware in (Hardware(offset=1e-3), later(offset=1e-3), later(offset=1e-3, trim_bits=4))
        )
        assert before == unset != given


def test_a_design_s_name_survives_another_declaration_of_its_problem():
    memory = Memory(np.eye(8))
    redeclared = object.__new__(dataclass(frozen=True, eq=False, init=False)(type("Memory", (Memory,), {})))
    vars(redeclared).update(reversed(vars(memory).items()), spare=1)
    for name_of in fingerprint, first_format.name_of:
        assert (
            name_of(Design(redeclared))
            == name_of(Design(memory))
            != name_of(Design(Memory(np.eye(8), seed=1)))
        )
