"""Neurons and op-amps given as subcircuits, and their measured models."""
