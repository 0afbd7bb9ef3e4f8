"""The [neuron] section, and the commands on designs that have one."""

import json
from pathlib import Path

import pytest

from hopfield_vlsi.cli.app import run
from hopfield_vlsi.devices.neuron_model import NeuronModel
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.saving import save

MEMORY = str(Path(__file__).parents[2] / "circuits" / "cmos_memory.toml")
OWN = 'file = "amp.cir"\n'


def written(tmp_path, section):
    path = tmp_path / "design.toml"
    path.write_text(f"[network]\nweights = [[0, 1], [1, 0]]\n[neuron]\n{section}\n")
    return path


def answer(capsys, *arguments):
    status = run([*arguments, "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_an_empty_section_is_the_generic_differential_pair(tmp_path):
    neuron = load(written(tmp_path, "")).neuron
    assert (neuron.subckt, neuron.library, neuron.corner, neuron.middle) == (
        "differential-pair",
        "generic",
        "tt",
        0.9,
    )


def test_a_section_is_read_as_typed_and_saved(tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR", str(tmp_path / "parts"))
    section = (
        'file = "$VENDOR/amp.cir"\npins = "+IN, -IN, V+, V-, OUT, 10uA"\nsupply = "5 V"\ndialect = "PSpice"'
    )
    design = load(written(tmp_path, section))
    assert design.neuron.file == tmp_path / "parts" / "amp.cir"
    assert design.neuron.pins == ("plus", "minus", "supply", "ground", "output", "10uA")
    assert vars(load(save(design, tmp_path / "elsewhere" / "copy.toml")).neuron) == vars(design.neuron)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("suply = 1.8", "did you mean 'supply'"),
        ('subckt = "inverted"', "did you mean 'inverter'"),
        ('file = "$ABSENT_FOLDER/a.cir"', "ABSENT_FOLDER is not set"),
        (OWN, "pins is missing"),
        (OWN + "pins = [1, 2]", "give a list of roles"),
        (OWN + 'pins = ["input", "outpt"]', "did you mean 'output'"),
        (OWN + 'pins = ["input", "supply"]', "names no output"),
        (OWN + 'pins = ["plus", "output"]', "names 'minus' 0 times"),
        (OWN + 'pins = ["input", "output", "output"]', "names 'output' 2 times"),
        (OWN + 'pins = ["input", "output"]\ncorner = "ss"', "no library"),
        ('pins = ["input", "output"]', "knows its pins"),
        ("reference = 2", "make them rise"),
        ("gain = 10", "op-amp's feedback"),
        ("load = 0", "give a positive number"),
    ],
)
def test_a_wrong_section_is_named(tmp_path, section, message):
    with pytest.raises(InputError, match=rf"design\.toml \[neuron\].*{message}"):
        load(written(tmp_path, section))


@pytest.mark.ngspice
def test_characterize_needs_only_the_section(tmp_path, capsys):
    (tmp_path / "n.toml").write_text('[neuron]\nsubckt = "inverter"\n')
    files = "-o", str(tmp_path / "m.npz"), "--figure", str(tmp_path / "m.png")
    conditions = "--corner", "ss", "--temperature", "-40", "--supply", "1.7V"
    status, found = answer(capsys, "characterize", str(tmp_path / "n.toml"), *conditions, *files)
    assert (status, found["conditions"]) == (0, "generic ss, 1.7 V, -40 C")
    assert NeuronModel.load_file(found["path"]).gain == found["gain"]
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")
    assert run(["characterize", MEMORY]) == 0
    assert "holds for inputs" in capsys.readouterr().out


@pytest.mark.ngspice
def test_the_other_commands_take_the_design(tmp_path, capsys):
    deck, parts = str(tmp_path / "m.cir"), tmp_path / "parts.csv"
    assert answer(capsys, "netlist", MEMORY, "-o", deck, "--parts", str(parts))[0] == 0
    assert "Vdd,voltage source,vdd 0,1.8" in parts.read_text()
    status, verified = answer(
        capsys, "verify", MEMORY, "--netlist", deck, "--figure", str(tmp_path / "v.png")
    )
    assert (status, verified["neuron_model"]["allowed"]) == (0, 0.01)
    _, signed = answer(capsys, "signoff", MEMORY)
    assert signed["static_power"] == pytest.approx(verified["neuron_model"]["supply_power"], rel=1e-3)
    assert signed["stability"]["equilibrium_is_stable"]
    for engine in "ode", "fast", "ngspice":
        assert answer(capsys, "simulate", MEMORY, "--engine", engine)[1]["bits"] == verified["bits"]
    assert answer(capsys, "yield", MEMORY, "--chips", "50", "--replay", "0")[1]["yield"] == 1
