"""The ODE from the parts, where the synapses are not linear."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.weights import fastest_form
from hopfield_vlsi.ode.parts import PartsSystem


class NonlinearSystem(PartsSystem):
    """At each instant the nodes that store no charge are solved for, and then each synapse's current."""

    def signals(self, t: Any, y: Array, law: Array | None = None) -> Array:
        equations, known = self.equations, super().signals(t, y, law).T
        drops, solved = self._across @ known, known[:0]
        if equations.imbalance.shape[0]:
            solved = equations.balance.solve(self._imbalance @ known, drops)
            drops = drops + equations.balance.across @ solved
        signals = np.concatenate([known, solved, equations.mesh.excess(drops)])
        if law is None and self._inputs_are_solved:
            # Then the amplifiers have poles, so no node has taken anything from the first guess at the law.
            signals[self._laws] = self.model.outputs((self._sensed @ signals).T, self.transient.control(t)).T
        return signals.T

    def _unlimited_jacobian(self, signals: Array, slope: Array) -> Any:
        equations, mesh, size = self.equations, self.equations.mesh, self.equations.size
        drops, steepness = mesh.across @ (equations.nodes @ signals), sparse.diags_array(slope)
        states, biases = sparse.eye_array(size), sparse.csr_array((self.model.size, size))
        known = sparse.vstack([states, steepness @ self._sensed[:, :size], biases], format="csr")
        change, extra, solved = sparse.csr_array(self._across @ known), mesh.excess_slope(drops), biases[:0]
        if equations.imbalance.shape[0]:
            balance = equations.balance
            pushed = sparse.csr_array(self._imbalance @ known) - balance.gather @ (
                mesh.across.T @ extra @ change
            )
            solved = sparse.csr_array(balance.tangent(drops).solve(pushed.toarray()))
            change = change + balance.across @ solved
        rest = [biases, solved, extra @ change]
        inputs = self._sensed @ sparse.vstack([states, biases, *rest], format="csr")
        return equations.rates @ sparse.vstack([states, steepness @ inputs, *rest], format="csr")

    @cached_property
    def _known(self) -> slice:
        """The signals that need no solving."""
        return slice(self._laws.stop + self.model.size)

    @cached_property
    def _across(self) -> Any:
        return fastest_form(self.equations.mesh.across @ self.equations.nodes[:, self._known])

    @cached_property
    def _imbalance(self) -> Any:
        return fastest_form(sparse.csr_array(self.equations.imbalance)[:, self._known])

    @cached_property
    def _inputs_are_solved(self) -> bool:
        return bool(self._sensed[:, self._known.stop :].count_nonzero())
