"""Functions of the vectors in ``simd`` that LLVM has no fast instruction for."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

# By bits per float: terms of the two series, enough for its precision.
_LOG_TERMS = {32: 5, 64: 10}
_EXP_TERMS = {32: 8, 64: 14}


def _call(builder: Any, name: str, vector: Any, result: Any, *args: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    name = f"llvm.{name}.v{vector.lanes}f{vector.dtype.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args, **flags)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = context.get_constant(vector.dtype, -0.0)
        return _call(builder, "vector.reduce.fadd", vector, zero.type, zero, args[0], fastmath=["reassoc"])

    return vector.dtype(vector), emit


class _Series:
    """Emits base-2 logarithms and exponentials: the float's exponent field, and a short series for the rest."""

    def __init__(self, context: Any, builder: Any, vector: Any) -> None:
        self.builder, self.vector, self.width = builder, vector, vector.dtype.bitwidth
        self.floats = context.get_value_type(vector)
        self.integers = ir.VectorType(ir.IntType(self.width), vector.lanes)
        self.limits = np.finfo(str(vector.dtype))
        self.shift, self.bias = self.integers(self.limits.nmant), self.integers(self.limits.maxexp - 1)

    def polynomial(self, x: Any, coefficients: Sequence[float]) -> Any:
        value = self.floats(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            value = _call(self.builder, "fmuladd", self.vector, self.floats, value, x, self.floats(coefficient))
        return value

    def log2(self, x: Any) -> Any:
        emit, one = self.builder, self.floats(1.0)
        # x = 2^whole * rest, with rest within a factor sqrt(2) of 1, and ln(rest) = 2 artanh(t).
        bits = emit.bitcast(emit.fmul(x, self.floats(math.sqrt(2))), self.integers)
        whole = emit.sub(emit.lshr(bits, self.shift), self.bias)
        rest = emit.bitcast(emit.sub(emit.bitcast(x, self.integers), emit.shl(whole, self.shift)), self.floats)
        t = emit.fdiv(emit.fsub(rest, one), emit.fadd(rest, one))
        terms = [2 / math.log(2) / (2 * n + 1) for n in range(_LOG_TERMS[self.width])]
        return emit.fadd(emit.sitofp(whole, self.floats), emit.fmul(t, self.polynomial(emit.fmul(t, t), terms)))

    def exp2(self, x: Any) -> Any:
        emit = self.builder
        whole = _call(emit, "rint", self.vector, self.floats, x)
        bits = emit.shl(emit.add(emit.fptosi(whole, self.integers), self.bias), self.shift)
        terms = [math.log(2) ** n / math.factorial(n) for n in range(_EXP_TERMS[self.width])]
        return emit.fmul(emit.bitcast(bits, self.floats), self.polynomial(emit.fsub(x, whole), terms))


@intrinsic
def unit_power(typing: Any, base: Any, exponent: Any) -> Any:
    """``base ** exponent`` for a base in [0, 1] and a positive exponent.

    Results below the square root of the smallest float become 0, since subnormal products of them would be slow.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        series = _Series(context, builder, base)
        logarithm = builder.fmul(series.log2(args[0]), args[1])
        matters = builder.and_(
            builder.fcmp_ordered(">", args[0], series.floats(float(series.limits.tiny))),
            builder.fcmp_ordered(">", logarithm, series.floats(series.limits.minexp / 2)),
        )
        return builder.select(matters, series.exp2(logarithm), series.floats(0.0))

    return base(base, base), emit


@intrinsic
def exp(typing: Any, vector: Any) -> Any:
    """Right for lanes whose result is a normal float; the others hold nonsense, to be masked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        series = _Series(context, builder, vector)
        return series.exp2(builder.fmul(args[0], series.floats(math.log2(math.e))))

    return vector(vector), emit
