from .errors import HopfieldError as HopfieldError
from .errors import InputError as InputError
from .errors import SimulatorError as SimulatorError
from .errors import UnsupportedError as UnsupportedError
from .model.activation import Population as Population
from .model.circuit import Circuit as Circuit
from .model.design import Design as Design
from .model.hardware import Hardware as Hardware
from .model.network import Network as Network
from .model.schedule import Schedule as Schedule
from .model.trajectory import Trajectory as Trajectory
from .model.transient import Transient as Transient

__version__: str
