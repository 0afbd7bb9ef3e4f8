from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi import Design, InputError, Network, load, simulate
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.studies import chunking, runner
from hopfield_vlsi.studies.budgets import budget
from hopfield_vlsi.studies.fingerprint import fingerprint
from hopfield_vlsi.studies.runner import StudyOptions
from hopfield_vlsi.studies.sweeps import sweep
from hopfield_vlsi.studies.yields import estimate_yield

STUDIES = {
    "yield": lambda design, options: estimate_yield(design, 3000, replay=0, options=options),
    "sweep": lambda design, options: sweep(design, {"gain": "1,2,3"}, 1000, options=options),
    "budget": lambda design, options: budget(design, 0.9, 200, keys=["offset_sigma"], options=options),
}


@pytest.fixture
def counted(monkeypatch):
    """The number of chips in each call to the engine."""
    sizes, run = [], runner.run_chips

    def counting(design, engine, chips, seed, threads):
        sizes.append(len(chips))
        return run(design, engine, chips, seed, threads)

    monkeypatch.setattr(runner, "run_chips", counting)
    monkeypatch.setattr(chunking, "CHUNK_OUTPUTS", 2000)
    return sizes


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
@pytest.mark.parametrize("name", ["saved.json", ""], ids=["file", "folder"])
def test_an_interrupted_study_resumes_without_repeating_a_chip(memory, tmp_path, counted, study, name):
    whole, work = study(memory, StudyOptions()).summary(), sum(counted)
    counted.clear()

    def interrupt(done, total):
        if sum(counted) > 1000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(memory, StudyOptions(checkpoint=tmp_path / name, progress=interrupt))
    assert study(memory, StudyOptions(checkpoint=tmp_path / name)).summary() == whole
    assert sum(counted) == work
    assert len(list(tmp_path.iterdir())) == bool(name)


def test_a_checkpoint_serves_more_chips_or_fewer(memory, tmp_path, counted):
    options, ran = StudyOptions(checkpoint=tmp_path / "saved.json"), []
    for chips in 500, 800, 100, 800:
        plain = estimate_yield(memory, chips, replay=0).summary()
        counted.clear()
        assert estimate_yield(memory, chips, replay=0, options=options).summary() == plain
        ran.append(sum(counted))
    assert ran[1:] == [300, 100, 0]


def test_a_changed_data_file_or_seed_is_refused(tmp_path):
    path, saved = tmp_path / "design.toml", tmp_path / "saved.json"
    path.write_text('[network]\nweights = "w.csv"\ngain = 5\n[hardware]\noffset_sigma = "1mV"')
    (tmp_path / "w.csv").write_text("0,1\n1,0")
    estimate_yield(load(path), 10, replay=0, options=StudyOptions(checkpoint=saved))
    before = saved.read_bytes()
    with pytest.raises(InputError, match="the seed was 0, not 1"):
        estimate_yield(load(path), 10, options=StudyOptions(checkpoint=saved, seed=1))
    (tmp_path / "w.csv").write_text("0,1\n1.000001,0")
    with pytest.raises(InputError, match="the design or a file that it names has changed"):
        estimate_yield(load(path), 10, options=StudyOptions(checkpoint=saved))
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100], "not a checkpoint"),
        (lambda text: "[network]", "not a checkpoint"),
        (lambda text: "[1]", "not a checkpoint"),
        (lambda text: text.replace('"failed": 0', '"failed": 1'), "damaged"),
    ],
)
def test_another_file_is_refused_and_left_alone(memory, tmp_path, damage, message):
    options = StudyOptions(checkpoint=tmp_path / "saved.json")
    estimate_yield(memory, 10, replay=0, options=options)
    options.checkpoint.write_text(text := damage(options.checkpoint.read_text()))
    with pytest.raises(InputError, match=message):
        estimate_yield(memory, 10, options=options)
    assert options.checkpoint.read_text() == text


def test_an_optional_checkpoint_that_is_damaged_is_started_again(memory, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    options = StudyOptions(checkpoint=tmp_path, checkpoint_optional=True)
    with pytest.raises(KeyboardInterrupt):
        estimate_yield(memory, 100, replay=0, options=replace(options, progress=interrupt))
    (saved,) = tmp_path.iterdir()
    saved.write_text("")
    assert estimate_yield(memory, 100, replay=0, options=options).estimate.tally.chips == 100
    assert not saved.exists()


def test_a_fingerprint_follows_contents_alone(tmp_path):
    design = Design(MaxCut(1 - np.eye(3)))
    before = fingerprint(design)
    simulate(design, "fast")
    assert fingerprint(replace(design, name="renamed")) == before
    assert fingerprint(Design(MaxCut(1 - np.eye(3), optimum=1))) != before
    assert fingerprint(Network(sparse.eye(2))) != fingerprint(Network(sparse.eye(2, k=1)))
    assert fingerprint(Network(1, activation="atan")) != fingerprint(Network(1))
    (library := tmp_path / "models.lib").write_text("vto=0.4")
    before = fingerprint(library)
    library.write_text("vto=0.5")
    assert fingerprint(library) != before
