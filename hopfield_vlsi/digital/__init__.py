"""Digital models of the circuit, and learners. Each public name loads on first use."""

lazy from . import rules as rules
lazy from . import schedules as schedules
lazy from .aihara import AiharaNeuron as AiharaNeuron
lazy from .annealing import anneal as anneal
lazy from .annealing import watch as watch
lazy from .art import ART1 as ART1
lazy from .backprop import BackpropClassifier as BackpropClassifier
lazy from .backprop import BackpropRegressor as BackpropRegressor
lazy from .backprop import manufacture as manufacture
lazy from .boltzmann_learning import BoltzmannLearner as BoltzmannLearner
lazy from .chaotic import AiharaNetwork as AiharaNetwork
lazy from .chaotic import InoueNetwork as InoueNetwork
lazy from .chaotic import NozawaNetwork as NozawaNetwork
lazy from .chaotic import TransientlyChaoticNetwork as TransientlyChaoticNetwork
lazy from .competition import CompetitiveLayer as CompetitiveLayer
lazy from .competition import lateral_inhibition as lateral_inhibition
lazy from .discrete import corner_energy as corner_energy
lazy from .discrete import iterate as iterate
lazy from .hit_density import HitDensityClustering as HitDensityClustering
lazy from .learner import DivergenceError as DivergenceError
lazy from .learner import NotFittedError as NotFittedError
lazy from .linear import Adaline as Adaline
lazy from .linear import Perceptron as Perceptron
lazy from .linear import lms_filter as lms_filter
lazy from .neuron import ACTIVATIONS as ACTIVATIONS
lazy from .neuron import Neuron as Neuron
lazy from .rbf import RBFClassifier as RBFClassifier
lazy from .rbf import RBFRegressor as RBFRegressor
lazy from .reinforcement import RewardPenalty as RewardPenalty
lazy from .som import SelfOrganizingMap as SelfOrganizingMap
lazy from .stochastic import BoltzmannMachine as BoltzmannMachine
lazy from .stochastic import CauchyMachine as CauchyMachine
lazy from .stochastic import DiscreteNetwork as DiscreteNetwork
lazy from .stochastic import GaussianMachine as GaussianMachine
lazy from .stochastic import sample as sample

__all__ = [name for name in dir() if not name.startswith("_")]
