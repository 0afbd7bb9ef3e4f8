"""ngspice against the ODE, and the figures that go with the verdict."""
