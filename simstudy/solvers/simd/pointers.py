"""Arrays as kernels see them: an address, and for a matrix the length of its rows.

numba describes an array in seven words or more, and copies them all at every call. With dozens of
arrays, that costs more than a step of a small problem does. A pointer has no length, and `A[i][j]`
is the only way to index a matrix.
"""

import operator
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from simstudy.core.arrays import Matrix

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


@intrinsic
def as_pointers(typing: Any, arrays: Any) -> Any:
    """The same named tuple, with a pointer for each contiguous array in it, however deep."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _strip(context, builder, arrays, arguments[0])

    return _stripped(arrays)(arrays), lower


def _stripped(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.NamedTuple([_stripped(member) for member in kind], kind.instance_class)
    if isinstance(kind, types.Array):
        assert kind.layout == "C"
        return types.CPointer(kind.dtype) if kind.ndim == 1 else Rows(kind.dtype)
    return kind


def _strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        stripped = [_strip(context, builder, *member) for member in members]
        return context.make_tuple(builder, _stripped(kind), stripped)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        if kind.ndim == 1:
            return array.data
        stride = builder.extract_value(array.shape, 1)
        return cgutils.make_anonymous_struct(builder, [array.data, stride])
    return value
