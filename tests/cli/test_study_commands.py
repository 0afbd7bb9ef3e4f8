import csv
import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import pytest

from hopfield_vlsi.cli.app import run
from hopfield_vlsi.studies import checkpoint, runner

DESIGN = str(Path(__file__).parents[2] / "circuits/yield.toml")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOPFIELD_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def command(capsys):
    def call(name, *arguments, status=0):
        assert run([name, DESIGN, *arguments]) == status
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return call


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.ngspice
def test_yield_replays_by_default_and_writes_its_files(command):
    result = command(
        "yield", "--chips", "300", "--seed", "3", "--json", "--csv", "y.csv", "--netlists", "decks"
    )
    assert result["interval"][0] < result["yield"] == result["good"] / 300 < result["interval"][1]
    assert (result["chips"], result["seed"], len(result["replays"]), result["replay_agreement"]) == (
        300,
        3,
        4,
        1,
    )
    assert float(rows("y.csv")[0]["yield"]) == result["yield"]
    worst = result["worst"][0]["chip"]
    command("netlist", "--chip", str(worst), "--seed", "3", "-o", "worst.cir")
    assert Path(f"decks/chip{worst}.cir").read_text() == Path("worst.cir").read_text()
    assert "4 of 4 chips" in command("yield")


@pytest.mark.parametrize(("target", "status"), [("90%", 0), ("0.96", 3), ("99.9%", 1)])
def test_a_target_sets_the_exit_status(command, target, status):
    command("yield", "--replay", "0", "--target", target, status=status)


def test_sweep_with_corners(command):
    arguments = "offset_sigma=10mV:50mV:2", "--corner", "typical", "--corner", "weak: gain=0.5x, bits=3"
    points = command("sweep", *arguments, "--json", "--csv", "s.csv")["points"]
    assert points[3]["values"] == {"hardware.offset_sigma": 0.05, "corner": "weak"}
    assert points[3]["yield"] < points[2]["yield"] < points[0]["yield"]
    assert [float(row["yield"]) for row in rows("s.csv")] == [point["yield"] for point in points]
    assert "bits 11110000" in command("sweep", *arguments)


def test_budget(command):
    arguments = "--target", "90%", "--keys", "offset_sigma,bits", "--chips", "200"
    result = command("budget", *arguments, "--json", "--csv", "b.csv")
    assert result["confirmed"]["interval"][0] >= 0.9
    assert result["ranking"][0]["key"] == "offset_sigma"
    assert {row["key"]: float(row["together"]) for row in rows("b.csv")} == result["together"]
    assert "fresh chips" in command("budget", *arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["yield", "--chips", "0"], "at least 1"),
        (["yield", "--replay", "-1"], "at least 0"),
        (["yield", "--confidence", "95"], "between 0 and 1"),
        (["yield", "--within", "5%"], "no [problem]"),
        (["yield", "--csv", "table.xlsx"], ".csv"),
        (["yield", "--checkpoint", DESIGN], "itself an input"),
        (["yield", "--scheduler", "nonsense://"], "no Dask scheduler"),
        (["sweep", "gain"], "gain=2,5,10"),
        (["sweep", "gain=1", "gain=2"], "twice"),
        (["sweep", "--corner", "gain=2"], "hot:temperature=125"),
        (["budget", "--target", "most"], "--target"),
    ],
)
def test_refusals(command, arguments, message):
    assert message in command(*arguments, "--json", status=2)["error"]


def test_a_full_disk_ends_a_study_only_if_its_checkpoint_was_asked_for(command, monkeypatch, caplog):
    arguments = "--chips", "300", "--replay", "0", "--json"
    expected, refused, count = command("yield", *arguments), Event(), runner._count

    def full(descriptor):
        refused.set()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0.01)
    monkeypatch.setattr(runner, "_count", lambda lot, **rest: refused.wait() and count(lot, **rest))
    assert command("yield", *arguments) == expected
    assert caplog.text.count("may not resume") == 1
    assert "No space left" in command("yield", *arguments, "--checkpoint", "mine.json", status=2)["error"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_a_stopped_command_resumes_when_repeated(command, stop):
    # The child stalls after some chips. They must reach the disk all the same, with no result to follow them.
    stalling = """
import signal, time
from hopfield_vlsi.cli.app import main
from hopfield_vlsi.studies import runner
signal.signal(signal.SIGINT, signal.default_int_handler)
count = runner._count
def stalled(lot, **rest):
    if lot.chips.start:
        time.sleep(300)
    return count(lot, **rest)
runner._count = stalled
main()
"""
    arguments = "--chips", "20000", "--replay", "0", "--json"
    child = subprocess.Popen(
        [sys.executable, "-c", stalling, "yield", DESIGN, *arguments], stderr=subprocess.PIPE
    )
    while child.poll() is None and not any(
        '"good"' in path.read_text() for path in Path("cache/studies").glob("*.json")
    ):
        time.sleep(0.02)
    child.send_signal(stop)
    assert b"Traceback" not in child.communicate()[1]
    assert child.returncode == (130 if stop == signal.SIGINT else -stop)
    (saved,) = Path("cache/studies").glob("*.json")
    resumed = command("yield", *arguments)
    assert not saved.exists()
    assert resumed == command("yield", *arguments)
