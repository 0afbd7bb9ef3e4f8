import json
from pathlib import Path

import pytest

from hopfield_vlsi.cli.app import run


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly as given, and return the path."""

    def written(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def samples():
    """Small synthetic files, as other programs write them."""
    return Path(__file__).with_name("samples")


@pytest.fixture
def command(capsys):
    """Run a command with --json, check its exit status, and return what it printed."""

    def result(*words, status=0):
        assert run([*map(str, words), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return result
