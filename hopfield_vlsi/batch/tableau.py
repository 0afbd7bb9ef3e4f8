"""The additive Runge-Kutta pair ARK4(3)6L[2]SA (Kennedy and Carpenter, Appl. Numer. Math. 44, 2003).

Slow states follow its explicit half and fast states its L-stable implicit half. ``WEIGHTS[half, s]`` weighs the
earlier rates in stage s; the row after the last stage gives the solution.
"""

import numpy as np

STAGES = 6
DIAGONAL = 1 / 4
NODES = np.array([0, 1 / 2, 83 / 250, 31 / 50, 17 / 20, 1])

_SOLUTION = [82889 / 524892, 0, 15625 / 83664, 69875 / 102672, -2260 / 8211, DIAGONAL]
_EMBEDDED = [
    4586570599 / 29645900160,
    0,
    178811875 / 945068544,
    814220225 / 1159782912,
    -3700637 / 11593932,
    61727 / 225920,
]
_EXPLICIT = [
    [1 / 2],
    [13861 / 62500, 6889 / 62500],
    [-116923316275 / 2393684061468, -2731218467317 / 15368042101831, 9408046702089 / 11113171139209],
    [
        -451086348788 / 2902428689909,
        -2682348792572 / 7519795681897,
        12662868775082 / 11960479115383,
        3355817975965 / 11060851509271,
    ],
    [
        647845179188 / 3216320057751,
        73281519250 / 8382639484533,
        552539513391 / 3454668386233,
        3354512671639 / 8306763924573,
        4040 / 17871,
    ],
]
_IMPLICIT = [
    [1 / 4],
    [8611 / 62500, -1743 / 31250],
    [5012029 / 34652500, -654441 / 2922500, 174375 / 388108],
    [15267082809 / 155376265600, -71443401 / 120774400, 730878875 / 902184768, 2285395 / 8070912],
    _SOLUTION[:-1],
]

WEIGHTS = np.array(
    [
        [[*row, *[0] * (STAGES - len(row))] for row in ([], *half, _SOLUTION)]
        for half in (_EXPLICIT, _IMPLICIT)
    ],
    np.float32,
)
ERROR = np.subtract(_SOLUTION, _EMBEDDED).astype(np.float32)
