"""The engines' names, apart from the engines so that listing them loads nothing."""

CIRCUIT_ENGINES = ("fast", "ode", "ngspice")
DIGITAL_ENGINES = ("discrete", "boltzmann", "gaussian", "cauchy", "aihara", "nozawa", "inoue", "tcnn")
