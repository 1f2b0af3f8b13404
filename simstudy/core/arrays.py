"""Names for the array types, and the conversion of users' data into them."""

import math
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from simstudy.core.errors import InputError

Vector: TypeAlias = NDArray[Any]
Matrix: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[Any]

EPSILON = float(np.finfo(float).eps)
LARGEST = 1e100  # beyond it, sums of squares can overflow

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    """A view that cannot be written to; the array itself is left as it was."""
    view = array.view()
    view.setflags(False)  # type: ignore[call-arg]  # a keyword takes three times as long
    return view


def squared_norms(rows: Matrix) -> Vector:
    norms: Vector = np.einsum("ij,ij->i", rows, rows)
    return norms


def column_names(data: Any) -> tuple[str, ...] | None:
    return tuple(map(str, data.columns)) if hasattr(data, "columns") else None


def as_matrix(data: Any, name: str, limit: float = LARGEST) -> Matrix:
    """Finite numbers in rows and columns; a flat sequence is one column."""
    cells = data if type(data) is np.ndarray and data.dtype == float else _cells(data, name)
    if cells.ndim == 1:
        cells = cells[:, None]
    if cells.ndim != 2 or 0 in cells.shape:
        raise InputError(f"{name} must have rows and columns, but its shape is {cells.shape}.")
    try:
        numbers = np.ascontiguousarray(cells, dtype=float)
        # One fast pass settles it, unless the numbers are near the limit or beyond it.
        if math.sqrt(np.vdot(numbers, numbers)) < limit or np.abs(numbers).max() < limit:
            return read_only(numbers)
    except (TypeError, ValueError):
        pass
    row, column = next(at for at, cell in np.ndenumerate(cells) if not _is_usable(cell, limit))
    names = column_names(data)
    place = f"column {names[column]!r}" if names else f"column {column}"
    place = f"{name}, {place}," if names or cells.shape[1] > 1 else name
    raise InputError(
        f"{place} holds {str(cells[row, column])!r} in row {row} (counting from 0). Every value"
        f" must be a finite number below {limit:g} in size: drop, fill in or recode it."
    )


def as_vector(data: Any, name: str, length: int | None = None, limit: float = LARGEST) -> Vector:
    numbers = as_matrix(data, name, limit)
    if numbers.shape[1] != 1:
        raise InputError(f"{name} must be one column, but its shape is {numbers.shape}.")
    if length is not None and len(numbers) != length:
        raise InputError(f"{name} has {len(numbers)} values where {length} are needed.")
    return numbers[:, 0]


def as_codes(labels: Any, name: str, length: int) -> Indices:
    """Labels of any kind as 0, 1, 2, … in their sorted order."""
    labels = np.asarray(labels)
    if labels.shape != (length,):
        raise InputError(f"{name} needs {length} labels, but its shape is {labels.shape}.")
    try:
        if (labels == labels).all():
            return np.asarray(np.unique(labels).searchsorted(labels))
    except TypeError:
        pass
    raise InputError(f"{name} has missing labels, or mixes text with numbers.")


def _cells(data: Any, name: str) -> NDArray[Any]:
    if hasattr(data, "toarray"):
        raise InputError(f"{name} is a sparse matrix: pass {name}.toarray().")
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        cells = np.asarray(data)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None
    if cells.dtype.kind in "cmM":
        raise InputError(f"{name} holds {cells.dtype} values: convert them to real numbers.")
    return cells


def _is_usable(cell: Any, limit: float) -> bool:
    try:
        return abs(float(cell)) < limit
    except (TypeError, ValueError):
        return False
