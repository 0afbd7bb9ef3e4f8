import os
import subprocess
import sys

import pytest

from hopfield_vlsi.cli.app import run

FILES = {"d.toml": '[network]\nweights = "w.csv"\n', "w.csv": "0,2\n2,0\n", "edited.cir": "* mine\n.end\n"}
COMMAND = [sys.executable, "-c", "from hopfield_vlsi.cli.app import main; main()", "netlist", "d.toml"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("netlist d.toml -o d.toml", "itself an input"),
        ("netlist d.toml --parts w.csv", "itself an input"),
        ("simulate d.toml -o w.csv", "itself an input"),
        ("yield d.toml --csv w.csv", "itself an input"),
        ("verify d.toml --netlist edited.cir --save-netlist edited.cir", "itself an input"),
        ("netlist d.toml -o same --parts ./same", "two outputs"),
        ("yield d.toml --chips 1e10 --report w.csv/page.html", "not a writable folder"),
        ("simulate d.toml --engine ngspice --timeout 0", "--timeout"),
    ],
)
def test_a_refused_command_leaves_every_file_as_it_was(folder, capsys, line, message):
    assert run(line.split()) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in folder.iterdir()} == FILES


def test_the_deck_can_be_printed(folder, capsys):
    assert run(["netlist", "d.toml", "-o", "-"]) == 0
    printed = capsys.readouterr().out
    assert run(["netlist", "d.toml"]) == 0
    assert printed == (folder / "d.cir").read_text()


def test_the_log_behind_standard_output_is_not_replaced(folder):
    log = folder / "log"
    log.write_text("earlier runs")
    with log.open("a") as stream:
        assert subprocess.run([*COMMAND, "-o", "/dev/stdout"], stdout=stream, check=False).returncode == 2
    assert log.read_text() == "earlier runs"


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([*COMMAND, "--json"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")
