"""Arrays as kernels see them: an address, and for a matrix the length of its rows.

numba describes an array in seven words or more, and copies them all at every call. With dozens of
arrays, that costs more than a step of a small problem does. A pointer has no length, and `A[i][j]`
is the only way to index a matrix.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from simstudy.core.arrays import Matrix
from simstudy.solvers.compiler import intrinsic

LINE = 64  # bytes in a cache line


def aligned(rows: int, columns: int, dtype: type = np.float64, zeroed: bool = True) -> Matrix:
    """A matrix whose rows start on cache lines, and have a line or more to spare at their ends."""
    per_line = LINE // np.dtype(dtype).itemsize
    stride = per_line * (-(-columns // per_line) + 1 | 1)  # an odd one spreads rows over the cache
    memory: Matrix = (np.zeros if zeroed else np.empty)(rows * stride + per_line, dtype)
    start = -memory.ctypes.data % LINE // memory.itemsize
    return memory[start : start + rows * stride].reshape(rows, stride)


class Rows(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.row = types.CPointer(dtype)
        super().__init__(f"Rows({dtype})")


@register_model(Rows)
class _RowsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Rows) -> None:
        super().__init__(manager, kind, [("data", kind.row), ("stride", types.intp)])


@type_callable(operator.getitem)
def _type_row(context: Any) -> Any:
    return lambda A, i: A.row if isinstance(A, Rows) and isinstance(i, types.Integer) else None


@lower_builtin(operator.getitem, Rows, types.Integer)
def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data, stride = (builder.extract_value(arguments[0], field) for field in range(2))
    return builder.gep(data, [builder.mul(stride, arguments[1])])


class Reference(types.Type):
    """The address of a named tuple's fields, which do not change."""

    def __init__(self, kind: Any) -> None:
        self.fields = dict(zip(kind.fields, map(_stripped, kind), strict=True))
        self._key = repr(kind)  # numba hashes it at every turn, and text keeps its hash
        super().__init__(f"Reference({kind.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self._key


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        fields = [manager.lookup(field).get_value_type() for field in kind.fields.values()]
        super().__init__(manager, kind, ir.LiteralStructType(fields).as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return kind.fields.get(name)


@lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    value = builder.load(cgutils.gep(builder, address, 0, list(kind.fields).index(name)))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it leaves loops
    return value


@intrinsic
def as_pointers(typing: Any, arrays: Any) -> Any:
    """A contiguous array as a pointer, or a named tuple of them, however deep, as a reference."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _strip(context, builder, arrays, arguments[0])

    return _stripped(arrays)(arrays), lower


def _stripped(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return Reference(kind)
    if isinstance(kind, types.Array):
        assert kind.layout == "C"
        return types.CPointer(kind.dtype) if kind.ndim == 1 else Rows(kind.dtype)
    return kind


def _strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        fields = cgutils.make_anonymous_struct(
            builder, [_strip(context, builder, *m) for m in members]
        )
        address = cgutils.alloca_once_value(builder, fields)
        # An empty instruction hides the address, so that no field is read before it is written.
        passes_on = ir.FunctionType(address.type, [address.type])
        return builder.asm(passes_on, "", "=r,0,~{memory}", [address], side_effect=True)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        if kind.ndim == 1:
            return array.data
        stride = builder.extract_value(array.shape, 1)
        return cgutils.make_anonymous_struct(builder, [array.data, stride])
    return value
