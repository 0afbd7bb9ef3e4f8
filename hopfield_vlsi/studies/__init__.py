"""Yield, sweeps and tolerance budgets."""
