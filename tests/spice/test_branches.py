import numpy as np
import pytest

from hopfield_vlsi.spice.branches import reduced
from hopfield_vlsi.spice.listing import Element


def random_ladder(random):
    """Split random resistors in series or in parallel, starting from one between a and b."""
    pairs = [("a", "b")]
    for k in range(8):
        a, b = pairs.pop(random.integers(len(pairs)))
        pairs += [(a, b), (b, a)] if random.random() < 0.5 else [(a, f"n{k}"), (f"n{k}", b)]
    return [Element(f"r{k}", pair, random.uniform(1, 10)) for k, pair in enumerate(pairs)]


def siemens_by_nodal_analysis(parts):
    nodes = sorted({node for part in parts for node in part.nodes})
    incidence = np.array([[(n == p.nodes[0]) - (n == p.nodes[1]) for n in nodes] for p in parts])
    inverse = np.linalg.pinv(incidence.T @ (incidence / [[part.value] for part in parts]))
    return 1 / (inverse[0, 0] + inverse[1, 1] - 2 * inverse[0, 1])


@pytest.mark.parametrize("seed", range(10))
def test_reduction_and_remedies_agree_with_nodal_analysis(seed):
    parts = random_ladder(np.random.default_rng(seed))
    branch = reduced(parts, {"a", "b"})["a"]["b"]
    assert branch.admittance == pytest.approx(siemens_by_nodal_analysis(parts))
    wanted = 0.9999 * branch.admittance
    for leaf, siemens in branch.remedies(wanted):
        repaired = [p._replace(value=1 / siemens) if p is leaf.element else p for p in parts]
        assert siemens_by_nodal_analysis(repaired) == pytest.approx(wanted, rel=1e-8)
