"""Validate analog Hopfield circuits. Each public name loads on first use."""

from time import time as _now

lazy from .auditing.audit import audit as audit
lazy from .auditing.extraction import Extraction as Extraction
lazy from .auditing.extraction import extract as extract
lazy from .auditing.result import Audit as Audit
lazy from .auditing.tolerances import Tolerances as Tolerances
lazy from .devices.characterize import characterize as characterize
lazy from .devices.model import NeuronModel as NeuronModel
lazy from .engines.bench import netlist as netlist
lazy from .engines.compare import Comparison as Comparison
lazy from .engines.compare import compare as compare
lazy from .engines.run import run_trials as run_trials
lazy from .engines.run import simulate as simulate
lazy from .engines.solve import Solution as Solution
lazy from .engines.solve import solve as solve
lazy from .errors import HopfieldError as HopfieldError
lazy from .errors import InputError as InputError
lazy from .errors import SimulatorError as SimulatorError
lazy from .errors import SimulatorTimeoutError as SimulatorTimeoutError
lazy from .errors import UnsupportedError as UnsupportedError
lazy from .files.cities import read_tsp as read_tsp
lazy from .files.design import load as load
lazy from .files.edges import read_graph as read_graph
lazy from .files.edges import read_ising as read_ising
lazy from .files.edges import read_named_graph as read_named_graph
lazy from .files.edges import read_qubo as read_qubo
lazy from .files.learners import load_model as load_model
lazy from .files.learners import save_model as save_model
lazy from .files.neuron import save_neuron_model as save_neuron_model
lazy from .files.patterns import read_patterns as read_patterns
lazy from .files.quantities import quantity as quantity
lazy from .files.results import save_parts as save_parts
lazy from .files.results import save_waveforms as save_waveforms
lazy from .files.saving import save as save
lazy from .files.tables import read_matrix as read_matrix
lazy from .files.tables import read_table as read_table
lazy from .files.tables import read_vector as read_vector
lazy from .hardware.build import build as build
lazy from .hardware.presets import PRESETS as PRESETS
lazy from .hardware.synthesis import synthesize as synthesize
lazy from .model.activation import Population as Population
lazy from .model.circuit import Circuit as Circuit
lazy from .model.design import Design as Design
lazy from .model.hardware import Hardware as Hardware
lazy from .model.network import Network as Network
lazy from .model.neuron import Neuron as Neuron
lazy from .model.schedule import Schedule as Schedule
lazy from .model.trajectory import Trajectory as Trajectory
lazy from .model.transient import Transient as Transient
lazy from .model.workers import ngspice_timeout as ngspice_timeout
lazy from .problems.adc import ADC as ADC
lazy from .problems.assignment import Assignment as Assignment
lazy from .problems.constrained import Constrained as Constrained
lazy from .problems.ising import Ising as Ising
lazy from .problems.lp import LinearProgram as LinearProgram
lazy from .problems.maxcut import MaxCut as MaxCut
lazy from .problems.memory import Memory as Memory
lazy from .problems.qubo import Qubo as Qubo
lazy from .problems.tsp import TSP as TSP
lazy from .problems.tsp import Tour as Tour
lazy from .report.figures import figure as figure
lazy from .report.figures import save_figure as save_figure
lazy from .report.page import write_report as write_report
lazy from .report.tsp import save_tour_animation as save_tour_animation
lazy from .studies.budgets import Budget as Budget
lazy from .studies.budgets import budget as budget
lazy from .studies.chance import chance_of_optimum as chance_of_optimum
lazy from .studies.cluster import dask_executor as dask_executor
lazy from .studies.recall import recall as recall
lazy from .studies.recall import recall_rates as recall_rates
lazy from .studies.runner import StudyOptions as StudyOptions
lazy from .studies.sweeps import Sweep as Sweep
lazy from .studies.sweeps import sweep as sweep
lazy from .studies.transfer import transfer_curve as transfer_curve
lazy from .studies.yields import Yield as Yield
lazy from .studies.yields import estimate_yield as estimate_yield
lazy from .verification.result import Verification as Verification
lazy from .verification.signoff import signoff as signoff
lazy from .verification.verify import verify as verify

__version__ = "0.1.0"
_IMPORTED_AT = _now()
__all__ = [name for name in dir() if not name.startswith("_")]
