import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks.designs import with_fault
from hopfield_vlsi.cli.app import COMMANDS, run

pytestmark = pytest.mark.ngspice
CIRCUITS = Path(__file__).parents[2] / "circuits"
MEMORY, TWO = CIRCUITS / "memory.toml", CIRCUITS / "two_neurons.toml"
MAIN = [sys.executable, "-c", "from hopfield_vlsi.cli.app import main; main()"]


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        assert run([*map(str, arguments), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return call


def design(text):
    Path("design.toml").write_text(text)
    return "design.toml"


@pytest.mark.parametrize("engine", ["ode", "fast", "ngspice"])
def test_simulate(command, engine):
    result = command("simulate", TWO, "--engine", engine, "--seed", 5, "-o", "waves.csv")
    assert result["settled"]
    assert result["final_outputs"] == pytest.approx([0.572873] * 2, abs=5e-4)
    assert (result["format_version"], result["seed"]) == (1, 5)
    assert int(result["versions"]["ngspice"][:2]) >= 30
    table = np.genfromtxt("waves.csv", delimiter=",", names=True)
    assert table.dtype.names == ("t", "u0", "u1", "v0", "v1")
    assert table["v1"][-1] == result["final_outputs"][1]


def test_netlist_then_verify_then_a_fault(command):
    assert command("netlist", MEMORY, "-o", "out/m.cir", "--parts", "parts.csv")["path"] == "out/m.cir"
    healthy = command("verify", MEMORY, "--netlist", "out/m.cir", "--waveforms", "w.npz")
    assert (healthy["verdict"], healthy["findings"], healthy["energy_fell"]) == ("pass", [], True)
    waves = np.load("w.npz")
    assert np.abs(waves["u"] - waves["ode_u"]).max() / np.abs(waves["u"]).max() == pytest.approx(
        healthy["max_error"], rel=0.01
    )
    Path("bad.cir").write_text(with_fault(Path("out/m.cir").read_text(), "R3_7", "1% off"))
    faulty = command("verify", MEMORY, "--netlist", "bad.cir", status=1)
    assert [finding["element"] for finding in faulty["findings"]] == ["R3_7"]


def test_many_designs_give_the_worst_status_and_junit(command):
    still = design("[network]\nweights = 1\n[transient]\ninitial = 0")
    assert command("verify", TWO, still, status=3)["verdict"] == "inconclusive"
    results = command("verify", TWO, still, "<a>\x01.toml", "--junit", "r.xml", status=2)["results"]
    assert [result["verdict"] for result in results] == ["pass", "inconclusive", "error"]
    cases = ElementTree.parse("r.xml").findall("testsuite/testcase")
    assert [[child.tag for child in case] for case in cases] == [[], ["failure"], ["error"]]


def test_a_chip_that_gives_another_answer_fails_unless_the_model_alone_is_checked(command):
    path = design(TWO.read_text() + "[hardware]\noffset = -0.3")
    result = command("verify", path, "--junit", "r.xml", status=1)
    assert (result["verdict"], result["spice_matches_model"]) == ("fail", "pass")
    assert result["hardware_changes_answer"]
    assert ElementTree.parse("r.xml").find("testsuite/testcase/failure").get("message") == result["reason"]
    assert command("verify", path, "--strict", status=1)["verdict"] == "fail"
    assert command("verify", path, "--model-only")["verdict"] == "pass"
    assert "not both" in command("verify", path, "--model-only", "--strict", status=2)["error"]


def test_demo(command):
    result = command("demo")
    assert (result["verdict"], result["answer_is_right"]) == ("pass", True)
    assert Path(result["figure"]).read_bytes()[:4] == b"\x89PNG"
    assert "R0_1 " in Path(result["netlist"]).read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network]\nweights = [[0, nan], [1, 0]]", "weights: entry [0][1]"),
        ("[network]\nweights = 'absent.csv'", "absent.csv"),
        ("[network]\nweights = 1\ngian = 2", "'gain'"),
        ("[network]\nweights = 1\nleak = 0", "virtual-ground"),
        ("[circuit]\nconductance = 1e-5\ncapacitance = 0", "capacitance"),
    ],
)
def test_bad_input_exits_with_2_and_damages_nothing(command, text, message):
    Path("kept.cir").write_text("precious")
    assert message in command("netlist", design(text), "-o", "kept.cir", status=2)["error"]
    assert Path("kept.cir").read_text() == "precious"


def test_the_design_is_never_overwritten(command):
    command("netlist", design(TWO.read_text()), "-o", "design.toml", status=2)
    assert Path("design.toml").read_text() == TWO.read_text()


def test_without_ngspice(command, monkeypatch):
    assert command("doctor")["ok"]
    monkeypatch.setenv("HOPFIELD_NGSPICE", "no-such-simulator")
    assert command("netlist", TWO)["versions"]["ngspice"] is None
    assert command("signoff", TWO)["settled"]
    assert "install" in command("doctor", status=4)["problem"]
    assert "\n" not in command("verify", TWO, status=4)["error"]


def test_termination_leaves_no_simulator_behind(tmp_path):
    (tmp_path / "hang").write_text(
        f"#!/bin/sh\necho $$ > {tmp_path}/p; mv {tmp_path}/p {tmp_path}/pid; exec sleep 300\n"
    )
    (tmp_path / "hang").chmod(0o755)
    process = subprocess.Popen(
        [*MAIN, "verify", TWO], env=os.environ | {"HOPFIELD_NGSPICE": str(tmp_path / "hang")}
    )
    while not (tmp_path / "pid").exists() and process.poll() is None:
        time.sleep(0.05)
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_json(name, capsys):
    assert run([name, "--help"]) == 0
    assert "--json" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments", [["--help"], ["verify", str(TWO)], *([name, "--help"] for name in ("yield", "tsp"))]
)
def test_heavy_libraries_load_only_when_needed(arguments):
    script = (
        f"import sys, hopfield_vlsi.cli.app as app; app.run({arguments!r}); "
        "sys.exit(' '.join({'numba', 'matplotlib', 'sklearn'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
