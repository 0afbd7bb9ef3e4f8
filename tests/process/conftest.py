import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from hopfield_vlsi.spice import process

CIRCUITS = Path(__file__).parents[2] / "circuits"


class Simulators:
    """A wrapper around ngspice in which chosen runs hang in a child process."""

    def __init__(self, folder):
        self.path, self.scratch, self.ids = folder / "ngspice", folder / "scratch", folder / "ids"
        self.real = process.executable()
        self.scratch.mkdir()
        self.ids.touch()
        self.hang()

    def hang(self, condition="true", prefix=""):
        self.path.write_text(
            f'#!/bin/sh\nif [ "$1" != -v ] && {condition}; then\n'
            f"  {prefix} sh -c 'echo $$ >> {self.ids}; exec sleep 120'\n"
            f'fi\nexec "{self.real}" "$@"\n'
        )
        self.path.chmod(0o755)

    def hung(self):
        return self.ids.read_text().split()

    def running(self):
        listing = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(self.hung())], capture_output=True)
        return [state for state in listing.stdout.split() if not state.startswith(b"Z")]

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def assert_gone(self):
        assert self.hung()
        self.until(lambda: not self.running() and not any(self.scratch.iterdir()))


@pytest.fixture
def simulators(tmp_path, monkeypatch):
    made = Simulators(tmp_path)
    shutil.copytree(CIRCUITS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(made.scratch))
    monkeypatch.setenv("TMPDIR", str(made.scratch))
    monkeypatch.setenv("HOPFIELD_NGSPICE", str(made.path))
    monkeypatch.setenv("HOPFIELD_CACHE", str(tmp_path / "cache"))
    return made
