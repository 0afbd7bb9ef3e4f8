"""Reference integration with SciPy."""
