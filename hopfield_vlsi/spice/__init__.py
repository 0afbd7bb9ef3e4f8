"""Netlists, and ngspice as a checked subprocess."""
