"""The machine code for the functions of `bits` and `reference`, and numba's types for them."""

import hashlib
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from . import bits
from .reference import reference

_WORD = ir.IntType(64)


class _BitsType(types.Type):
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"Bits{words}")


@register_model(_BitsType)
class _BitsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _BitsType) -> None:
        super().__init__(manager, kind, ir.IntType(64 * kind.words))


def _address(context: Any, builder: Any, kind: Any, field: Any) -> Any:
    wide = ir.IntType(64 * kind.shape[0])
    return builder.bitcast(
        context.make_array(kind)(context, builder, field).data, wide.as_pointer()
    )


type_callable(bits.load)(lambda _: lambda field: _BitsType(field.shape[0]))
type_callable(bits.store)(lambda _: lambda field, value: types.void)


@lower_builtin(bits.load, types.NestedArray)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], values[0]), align=8)


@lower_builtin(bits.store, types.NestedArray, _BitsType)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[1], _address(context, builder, signature.args[0], values[0]), align=8)
    return context.get_dummy_value()


def _digest(builder: Any, x: Any) -> Any:
    mixed = _WORD(0)
    for shift in reversed(range(0, x.type.width, 64)):
        mixed = builder.xor(mixed, builder.trunc(builder.lshr(x, x.type(shift)), _WORD))
        for _ in range(2):
            mixed = builder.xor(mixed, builder.lshr(mixed, _WORD(bits.DIGEST_SHIFT)))
            mixed = builder.mul(mixed, _WORD(bits.DIGEST_FACTOR))
    return builder.lshr(mixed, _WORD(32))


def _define(function: Any, arity: int, build: Callable[..., Any], returns: Any = None) -> None:
    """Give sets an operation. It returns a set, unless ``returns`` says otherwise."""

    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, _: Any) -> Any:
            if len(arguments) == arity and all(isinstance(x, _BitsType) for x in arguments):
                return (returns or arguments[0])(*arguments)
            return None

    infer_global(function)(Typing)
    lower_builtin(function, *[_BitsType] * arity)(
        lambda context, builder, _, values: build(builder, *values)
    )


_define(operator.and_, 2, lambda b, x, y: b.and_(x, y))
_define(operator.iand, 2, lambda b, x, y: b.and_(x, y))
_define(operator.or_, 2, lambda b, x, y: b.or_(x, y))
_define(operator.ior, 2, lambda b, x, y: b.or_(x, y))
_define(operator.invert, 1, lambda b, x: b.not_(x))
_define(operator.eq, 2, lambda b, x, y: b.icmp_unsigned("==", x, y), types.boolean)
_define(operator.ne, 2, lambda b, x, y: b.icmp_unsigned("!=", x, y), types.boolean)
_define(bool, 1, lambda b, x: b.icmp_unsigned("!=", x, x.type(0)), types.boolean)
_define(operator.not_, 1, lambda b, x: b.icmp_unsigned("==", x, x.type(0)), types.boolean)
_define(bits.first, 1, lambda b, x: b.trunc(b.cttz(x, cgutils.true_bit), _WORD), types.int64)
_define(bits.size, 1, lambda b, x: b.trunc(b.ctpop(x), _WORD), types.int64)
_define(bits.but_first, 1, lambda b, x: b.and_(x, b.sub(x, x.type(1))))
_define(bits.only_first, 1, lambda b, x: b.and_(x, b.neg(x)))
_define(bits.digest, 1, _digest, types.int64)


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference{hashlib.sha256(target.name.encode()).hexdigest()[:16]}")


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


type_callable(reference)(lambda _: lambda fields: _Reference(fields))


@lower_builtin(reference, types.BaseNamedTuple)
def _refer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return cgutils.alloca_once_value(builder, values[0])


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return kind.target[kind.target.fields.index(name)]


@lower_getattr_generic(_Reference)
def _read(context: Any, builder: Any, kind: _Reference, value: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, value, 0, kind.target.fields.index(name)))
