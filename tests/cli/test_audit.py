import json
import shutil
from pathlib import Path

import pytest

from hopfield_vlsi.cli.app import run

pytestmark = pytest.mark.ngspice


@pytest.fixture(autouse=True)
def example(tmp_path, monkeypatch):
    for name in "drawn.toml", "drawn.cir":
        shutil.copy(Path(__file__).parents[2] / "circuits" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("faulty.cir").write_text(Path("drawn.cir").read_text().replace("125K", "126.25K"))


def test_a_healthy_netlist_passes(capsys):
    assert run(["audit", "drawn.toml", "drawn.cir"]) == 0
    assert "100.0% of the design's synapses" in capsys.readouterr().out


def test_findings_as_json(capsys):
    assert run(["audit", "drawn.toml", "faulty.cir", "--nodes", "sum{i}", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], [finding["element"] for finding in result["findings"]]) == ("fail", ["r13"])
    assert result["findings"][0]["message"].startswith("r13, 2 into 0, is 1.0% high")


def test_a_netlist_alone_gives_a_design_that_it_matches_and_no_file_is_overwritten(capsys):
    assert [run(["audit", "drawn.cir"]) for _ in range(2)] == [0, 2]
    assert "exists already" in capsys.readouterr().err
    assert [run(["audit", "drawn-extracted.toml", name]) for name in ("drawn.cir", "faulty.cir")] == [0, 1]


@pytest.mark.parametrize(
    "arguments",
    [
        ["drawn.toml"],
        ["drawn.toml", "gone.cir"],
        ["drawn.toml", "drawn.cir", "-o", "drawn.toml"],
        ["drawn.toml", "drawn.cir", "--tolerance", "0"],
        ["drawn.cir", "-o", "drawn.cir"],
    ],
)
def test_bad_input(arguments):
    assert run(["audit", *arguments]) == 2


def test_a_missing_simulator(monkeypatch):
    monkeypatch.setenv("HOPFIELD_NGSPICE", "no-such-simulator")
    assert run(["audit", "drawn.toml", "drawn.cir"]) == 4
