"""How far a verdict can be trusted: 200 healthy random designs, and every single fault in a memory."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from designs import FAULTS, SYNAPSE, memory, random_design, with_fault

import hopfield_vlsi as hv


def healthy(seed):
    result = hv.verify(random_design(seed), seed=seed)
    return result.verdict, result.max_error


def faulty(case):
    name, fault = case
    with TemporaryDirectory() as folder:
        path = Path(folder, "edited.cir")
        path.write_text(with_fault(hv.netlist(memory()).text, name, fault))
        result = hv.verify(memory(), path)
    return result.verdict == "fail", [finding.element for finding in result.findings] == [name]


def main():
    names = [line[0] for line in SYNAPSE.findall(hv.netlist(memory()).text)]
    with ProcessPoolExecutor() as pool:
        verdicts, errors = zip(*pool.map(healthy, range(200)), strict=True)
        failed, named = zip(*pool.map(faulty, product(names, FAULTS), chunksize=10), strict=True)
    counts = Counter(verdicts)
    print("| Case | Result |\n|---|---|")
    print(
        f"| 200 random designs | {', '.join(f'{counts[v]} {v}' for v in ('pass', 'inconclusive', 'fail'))} |"
    )
    print(
        f"| Their error | median {np.median(errors):.1e}; {np.mean(np.array(errors) < 1e-4):.1%} under 1e-4 |"
    )
    print(
        f"| {len(failed)} single faults | {sum(failed)} fail; {sum(named)} named, and nothing else blamed |"
    )


if __name__ == "__main__":
    main()
