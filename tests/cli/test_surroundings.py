"""The package in scripts, terminals and folders that are not as tidy as a test's."""

import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import hopfield_vlsi as hv
from hopfield_vlsi import digital

MAIN = [sys.executable, "-c", "from hopfield_vlsi.cli.app import main; main()"]
ASCII = {"PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
NOBODY = 65534


def finished(command, **environment):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=100)


@pytest.mark.parametrize("package", [hv, digital])
def test_every_public_name_loads(package):
    assert len(package.__all__) > 30
    assert all(getattr(package, name) is not None for name in package.__all__)


@pytest.mark.ngspice
def test_an_ascii_terminal_shows_a_name_with_an_accent(tmp_path):
    design = tmp_path / "design.toml"
    design.write_text('name = "Zoë"\n[network]\nweights = [[0]]\nbias = [1]\n', encoding="utf-8")
    done = finished([*MAIN, "verify", design, "--report", tmp_path / "page.html"], **ASCII)
    assert (done.returncode, done.stderr) == (0, "")
    assert r"Zo\xeb" in done.stdout
    assert "Zoë" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_an_ascii_terminal_shows_a_tour_through_a_city_with_an_accent(tmp_path):
    cities = tmp_path / "cities.csv"
    cities.write_text("name,x,y\nZoëville,0,0\nMill,1,0\nFord,1,1\nHill,0,1\n", encoding="utf-8")
    done = finished([*MAIN, "tsp", cities], **ASCII)
    assert (done.returncode, done.stderr) == (0, "")
    assert r"Zo\xebville" in done.stdout


def test_an_unguarded_script_with_a_process_pool_is_told_of_the_guard(tmp_path):
    script = tmp_path / "study.py"
    script.write_text(
        "from concurrent.futures import ProcessPoolExecutor\n"
        "import hopfield_vlsi as hv\n"
        "design = hv.Design(hv.ADC(2), hardware=hv.Hardware(resistor_sigma=0.1))\n"
        "options = hv.StudyOptions(engine='ode', executor=ProcessPoolExecutor(1))\n"
        "hv.estimate_yield(design, 4, replay=0, options=options)\n"
    )
    last = finished([sys.executable, script]).stderr.partition("SimulatorError: ")[2]
    assert 'put the script\'s work under `if __name__ == "__main__":`' in last


def test_compiling_pyspice_prints_nothing(tmp_path):
    done = finished(
        [sys.executable, "-c", "import hopfield_vlsi.spice.pyspice"], PYTHONPYCACHEPREFIX=tmp_path
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_threaded_study_leaves_the_callers_warnings_alone():
    design = hv.Design(hv.ADC(2), hardware=hv.Hardware(resistor_sigma=0.1))
    hv.simulate(design)
    with ThreadPoolExecutor(4) as pool, warnings.catch_warnings(record=True, action="always") as seen:
        hv.estimate_yield(design, 12, replay=0, options=hv.StudyOptions(engine="ode", executor=pool))
        warnings.warn("the caller's own", stacklevel=1)
    assert [str(warning.message) for warning in seen] == ["the caller's own"]


@pytest.mark.parametrize("closed", ["file", "folder"])
@pytest.mark.parametrize("read", [hv.load, hv.read_matrix, hv.read_tsp, hv.read_graph, hv.read_patterns])
def test_a_file_that_may_not_be_read_is_not_called_missing(tmp_path, monkeypatch, read, closed):
    monkeypatch.chdir(tmp_path)
    tmp_path.chmod(0o755)
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/file.txt").write_text("0 1\n1 0\n")
    (tmp_path / {"file": "folder/file.txt", "folder": "folder"}[closed]).chmod(0)
    user = os.geteuid()
    os.seteuid(user or NOBODY)  # root may read anything
    try:
        with pytest.raises(hv.InputError, match="Permission denied"):
            read("folder/file.txt")
    finally:
        os.seteuid(user)
        (tmp_path / "folder").chmod(0o755)
