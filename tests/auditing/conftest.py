from pathlib import Path

import pytest

from hopfield_vlsi.files.design import load

CIRCUITS = Path(__file__).parents[2] / "circuits"


@pytest.fixture(scope="session")
def drawn():
    """The three-neuron example's design."""
    return load(CIRCUITS / "drawn.toml")


@pytest.fixture
def edited(tmp_path):
    """Return a function that writes the example netlist with some text replaced."""

    def write(*pairs):
        text = (CIRCUITS / "drawn.cir").read_text()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "edited.cir").write_text(text)
        return tmp_path / "edited.cir"

    return write
