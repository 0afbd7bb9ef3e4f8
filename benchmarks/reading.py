"""Reading a synthetic 2000 x 2000 matrix, against the quickest plain library call for the same file."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hopfield_vlsi.files.tables import read_matrix

SIZE = 2000


def seconds(read, path):
    start = time.process_time()
    matrix = read(path)
    assert matrix.shape == (SIZE, SIZE)
    return time.process_time() - start


def cases(folder):
    """Yield each file with a call that is told its layout, which `read_matrix` has to find."""
    weights = np.random.default_rng().standard_normal((SIZE, SIZE))
    clean, commas, labelled, binary = (
        folder / name for name in ("clean.csv", "decimal-commas.csv", "labelled.csv", "w.npy")
    )
    np.savetxt(clean, weights, fmt="%.8g", delimiter=",")
    yield clean, lambda path: np.loadtxt(path, delimiter=",")
    text = clean.read_text()
    commas.write_text(text.replace(",", ";").replace(".", ","))
    yield commas, lambda path: np.loadtxt(path.read_text().replace(",", ".").splitlines(), delimiter=";")
    header = ",".join(["neuron", *(f"n{k}" for k in range(SIZE))])
    labelled.write_text("\n".join([header, *(f"n{k},{row}" for k, row in enumerate(text.splitlines()))]))
    yield labelled, lambda path: np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, SIZE + 1))
    np.save(binary, weights)
    yield binary, np.load


def main():
    print("| File | read_matrix, CPU s | NumPy, CPU s | Ratio |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for path, peer in cases(Path(folder)):
            ours, theirs = (min(seconds(read, path) for _ in range(2)) for read in (read_matrix, peer))
            print(f"| {path.name} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
