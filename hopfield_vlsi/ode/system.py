"""What the integrator needs to know about a set of equations."""

from typing import Any, Protocol

from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient


class System(Protocol):
    """dy/dt = rate(t, y) from y = `start`, for a `transient` whose start and noise are already drawn."""

    @property
    def model(self) -> Network | Circuit: ...

    transient: Transient
    start: Array

    def rate(self, t: Any, y: Array) -> Array:
        """Take a time and y of shape (n,), or times of shape (T,) and y of shape (T, n)."""

    def jacobian(self, t: float, y: Array) -> Any:
        """Return d rate / dy, dense or sparse, shape (n, n)."""

    def observe(self, t: Array, y: Array) -> tuple[Array, Array]:
        """Return u and v, shape (T, N)."""


def dense_jacobian(system: System, t: float, y: Array) -> Array:
    jacobian = system.jacobian(t, y)
    return jacobian.toarray() if sparse.issparse(jacobian) else jacobian
