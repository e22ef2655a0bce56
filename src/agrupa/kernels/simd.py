"""A short vector of floats for Numba kernels, with ``+ - * /`` and a few functions.

LLVM vectorises simple loops by itself, but it will not hold a block of running sums in registers, which is
what a fast distance loop needs. These vectors are plain LLVM ones, so they compile for any processor.
Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, overload, register_model

# Eight running sums and their operands must fit the register file: 32 x 64 bytes with AVX-512, else 512 bytes.
VECTOR_BYTES = 128 if "+avx512f" in codegen.get_host_cpu_features() else 32


def padded(*shape: int) -> np.ndarray:
    """Zeros in float64, with a last axis that is long enough for whole pairs of vectors on any processor."""
    return np.zeros((*shape[:-1], -(-shape[-1] // 32) * 32))


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(Vector(array_type.dtype)).as_pointer())


@intrinsic
def lanes(typing: Any, array: Any) -> Any:
    """How many of this array's elements fill a vector; a compile-time constant."""
    count = Vector(array.dtype).lanes
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=1)

    return Vector(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=1)

    return types.void(array, types.intp, Vector(array.dtype)), emit


@intrinsic
def splat(typing: Any, like: Any, value: Any) -> Any:
    """``value`` in every lane, in the float type of the array ``like``."""
    vector = Vector(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
        first = builder.insert_element(empty, args[1], cgutils.int32_t(0))
        return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(cgutils.int32_t, vector.lanes), None))

    return vector(like, like.dtype), emit


@intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``then`` in the lanes where ``left < right``, and ``otherwise`` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return then(left, right, then, otherwise), emit


@intrinsic
def less_mask(typing: Any, left: Any, right: Any) -> Any:
    """An integer whose bit i is set where ``left < right`` in lane i."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(left.lanes)), ir.IntType(64))

    return types.int64(left, right), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=["contract"])

        return left(left, right), emit

    @overload(symbol, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature, to the letter
        return (lambda left, right: apply(left, right)) if isinstance(left, Vector) and left == right else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def lowest(typing: Any, vector: Any) -> Any:
    """The smallest value in any lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values, width = args[0], vector.lanes
        while width > 1:
            width //= 2
            halves = (ir.VectorType(cgutils.int32_t, width)(list(range(at, at + width))) for at in (0, width))
            left, right = (builder.shuffle_vector(values, values, half) for half in halves)
            values = builder.select(builder.fcmp_ordered("<", left, right), left, right)
        return builder.extract_element(values, cgutils.int32_t(0))

    return vector.dtype(vector), emit
