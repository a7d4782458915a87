"""Several 32-bit integers as one *vector*, so that a kernel prices that many cycles at once.

Vectors add and subtract with the usual signs. They become the processor's vector instructions,
which numba does not find by itself in loops as short as ours.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

WIDTH = 16
SIDE = 101  # of a table. It is odd, so that a column spreads over the processor's cache.

Vector = Any
Table = NDArray[np.int32]  # SIDE × SIDE × WIDTH, in C's order

_operation: Any = intrinsic  # numba's annotations keep the first argument, which no caller passes
_VECTOR = ir.VectorType(ir.IntType(32), WIDTH)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Vector{WIDTH}")


_vector = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: Any) -> None:
        super().__init__(manager, vector_type, _VECTOR)


def _define(sign: Any, instruction: str) -> None:
    type_callable(sign)(lambda context: lambda a, b: _vector if a == b == _vector else None)
    lower_builtin(sign, _VectorType, _VectorType)(
        lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)
    )


for _sign in (operator.add, operator.iadd):
    _define(_sign, "add")
for _sign in (operator.sub, operator.isub):
    _define(_sign, "sub")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column = arguments[1:3]
    place = builder.add(builder.mul(row, row.type(SIDE)), column)
    return builder.gep(builder.bitcast(table.data, _VECTOR.as_pointer()), [place], inbounds=True)


@_operation
def at(typing_context: Any, table: Any, row: Any, column: Any) -> Any:
    """``table[row, column]``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _vector(table, types.intp, types.intp), build


@_operation
def put(typing_context: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """``table[row, column] = value``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(table, types.intp, types.intp, _vector), build


@_operation
def least(typing_context: Any, a: Any, b: Any) -> Any:
    """The lesser number in each element."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed("<", *arguments), *arguments)

    return _vector(_vector, _vector), build


@_operation
def zeros(typing_context: Any) -> Any:
    return _vector(), lambda context, builder, signature, arguments: _VECTOR(None)


@_operation
def element(typing_context: Any, value: Any, index: Any) -> Any:
    """The number in one element."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.int32(_vector, types.intp), build
