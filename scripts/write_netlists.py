"""Regenerate netlists/ from the designs in circuits/."""

import tomllib
from pathlib import Path

import hopfield_vlsi as hv

ROOT = Path(__file__).parents[1]


def examples():
    """The designs whose decks are kept. A real neuron's deck would hold other people's device models."""
    paths = sorted((ROOT / "circuits").glob("*.toml"))
    return [path for path in paths if "neuron" not in tomllib.loads(path.read_text())]


def kept_deck(design):
    return ROOT / "netlists" / f"{design.stem}.cir"


if __name__ == "__main__":
    for design in examples():
        kept_deck(design).write_text(hv.netlist(hv.load(design)).text)
