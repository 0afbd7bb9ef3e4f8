"""Sixteen single-precision numbers as one Numba value, and the decorators that kernels are compiled with.

A vectorised loop over 16 or 100 neurons spends its time on alias checks and remainders. Kernels therefore
work on ``lanes(array)``, whose elements are whole vectors, and arrays are padded with zeros to suit.
Arithmetic takes numbers and vectors alike. LLVM maps a vector onto whatever registers the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.compiling import compiled

LANES = 16
_BYTES = 4 * LANES
_VECTOR = ir.VectorType(ir.FloatType(), LANES)

# Numba's own annotations know neither all its options nor how an intrinsic is called.
njit: Any = numba.njit
intrinsic: Any = extending.intrinsic

# Kernels allocate nothing, so they do without reference counts, which would cost more than their arithmetic.
kernel: Any = compiled(error_model="numpy", _nrt=False)
inlined: Any = njit(
    forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True
)

Lanes = Any
"""A vector, or an array of them, in compiled code."""


def width_of(size: int) -> int:
    return -(-size // LANES) * LANES


def zeros(*shape: int) -> Array:
    """Return single-precision zeros that start on a cache line."""
    count = math.prod(shape)
    spare = np.zeros(count + LANES, np.float32)
    return spare[-spare.ctypes.data % _BYTES // 4 :][:count].reshape(shape)


def padded(values: ArrayLike) -> Array:
    """Return a single-precision copy whose last axis is a whole number of vectors."""
    *leading, size = np.shape(values)
    array = zeros(*leading, width_of(size))
    array[..., :size] = values
    return array


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def lanes(typing: Any, array: Any) -> Any:
    """View a contiguous float32 array as one of vectors along its last axis."""
    if array.dtype != types.float32 or array.layout != "C":
        return None
    viewed = types.Array(_lanes, array.ndim, "C", aligned=False)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        view = context.make_array(viewed)(context, builder)
        *shape, size = cgutils.unpack_tuple(builder, source.shape)
        *strides, _ = cgutils.unpack_tuple(builder, source.strides)
        context.populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=[*shape, builder.udiv(size, size.type(LANES))],
            strides=[*strides, size.type(_BYTES)],
            itemsize=_BYTES,
            meminfo=None,
        )
        return view._getvalue()

    return viewed(array), generate


@lower_cast(types.Number, _lanes)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    single = context.cast(builder, value, source, types.float32)
    first = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(function: Any, arity: int, generate: Callable[..., Any]) -> None:
    """Teach Numba a `function` of vectors, any but one of which may be a number."""

    def result(*kinds: Any) -> Any:
        return (
            _lanes
            if _lanes in kinds and all(k == _lanes or k in types.number_domain for k in kinds)
            else None
        )

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return generate(builder, *(context.cast(builder, value, kind, _lanes) for value, kind in pairs))

    if arity == 1:
        type_callable(function)(lambda context: lambda a: result(a))
        lower_builtin(function, _lanes)(lower)
    else:
        type_callable(function)(lambda context: lambda a, b: result(a, b))
        for kinds in (_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes):
            lower_builtin(function, *kinds)(lower)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _magnitude(builder: Any, a: Any) -> Any:
    fabs = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), "llvm.fabs.v16f32"
    )
    return builder.call(fabs, [a])


def _reduction(combine: Callable[..., Any]) -> Any:
    """Combine the sixteen numbers of a vector into one, half against half."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        for half in 8, 4, 2, 1:
            partners = ir.VectorType(ir.IntType(32), LANES)([lane ^ half for lane in range(LANES)])
            value = combine(builder, value, builder.shuffle_vector(value, value, partners))
        return builder.extract_element(value, ir.IntType(32)(0))

    return intrinsic(lambda typing, vector: (types.float32(_lanes), generate))


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """Return a vector with `number` in every lane."""
    return _lanes(number), lambda context, builder, _, args: _broadcast(
        context, builder, number, _lanes, *args
    )


def lesser(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


def greater(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, _arithmetic(_instruction))
    _define(getattr(operator, "i" + _name), 2, _arithmetic(_instruction))
_define(lesser, 2, _choice("<"))
_define(greater, 2, _choice(">"))
_define(abs, 1, _magnitude)
total = _reduction(_arithmetic("fadd"))
largest = _reduction(_choice(">"))


@inlined
def clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return lesser(greater(x, low), high)
