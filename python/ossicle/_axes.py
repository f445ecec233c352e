"""Totals along any axes, from the library's totals of all elements, of rows and of columns."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import index
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _views

if TYPE_CHECKING:
    from ._array import Array

# Takes the array, "all", "rows" or "columns", and how many of the last axes make up a row.
Fold: TypeAlias = Callable[["Array", str, int], "Array"]


@cache
def _parted(axes: tuple[int, ...] | None, ndim: int) -> tuple[list[int], list[int]]:
    """The axes that are kept, and those that are folded."""
    gone = sorted(range(ndim) if axes is None else normalize_axis_tuple(axes, ndim))
    return [k for k in range(ndim) if k not in gone], gone


def reduced(fold: Fold, x: Array, axis: Any, keepdims: bool) -> Array:
    """The elements of each total keep their order."""
    if axis is not None:
        axis = tuple(map(index, axis)) if isinstance(axis, tuple | list) else (index(axis),)
    kept, gone = _parted(axis, x.ndim)
    if not kept:
        total = fold(x, "all", 1)
        return _views.reshape(total, [1] * x.ndim) if keepdims else total
    # The last axis stays where it is, so that neighbours in memory are read together.
    over, head, tail = (
        ("columns", gone, kept) if gone and gone[-1] < kept[-1] else ("rows", kept, gone)
    )
    is_in_order = not tail or head[-1] < tail[0]
    totals = fold(x if is_in_order else _views.transpose(x, head + tail), over, len(tail))
    if len(kept) == 1 and not keepdims:
        return totals
    shape = [1 if k in gone else n for k, n in enumerate(x.shape) if keepdims or k in kept]
    return totals._reshaped(shape)


def along(work: Callable[[Array, str], Array], x: Array, axis: int | None) -> Array:
    """`work` takes "all" or "rows", and gives as many axes. Without an axis, x is flattened."""
    if axis is None or (x.ndim == 1 and normalize_axis_index(axis, 1) == 0):
        return work(x if x.ndim == 1 else _views.reshape(x, -1), "all")
    return _views.moveaxis(work(_views.moveaxis(x, axis, -1), "rows"), -1, axis)
