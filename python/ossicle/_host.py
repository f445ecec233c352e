"""Copies from the host's memory, and views of it."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _pyopencl
from ._dtypes import Dtype, for_devices, type_of

if TYPE_CHECKING:
    from ._array import Array


def integers(given: Any) -> tuple[int, ...]:
    """From one or several."""
    are_several = isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0
    return tuple(map(operator.index, given if are_several else [given]))


def shape_of(given: Any) -> tuple[int, ...]:
    extents = integers(given)
    if any(extent < 0 for extent in extents):
        raise ValueError("negative dimensions are not allowed")
    if math.prod(filter(None, extents)) >= 1 << 63:
        raise ValueError(f"an array of shape {extents} is too big")
    return extents


def copied(values: Any, dtype: Dtype | None = None, *, passing: bool = False) -> Array:
    """A copy that is `passing` is only there for one call."""
    if isinstance(values, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask. Pass what its `filled` gives")
    if not hasattr(values, "__array__") and hasattr(values, "__dlpack__"):
        values = np.from_dlpack(values)
    found = np.asarray(values, dtype)
    dtype = for_devices(found.dtype)
    data = np.ascontiguousarray(found, dtype).reshape(-1).view(np.uint8)
    return _core.copied(data, type_of(dtype), dtype, found.shape, passing)


def operand(values: Any) -> Array:
    """Anything that a call takes as an array."""
    if isinstance(values, _core.Tensor):
        return values  # type: ignore[return-value]
    if _pyopencl.is_array(values):
        return _pyopencl.imported(values)
    if type(values) is np.ndarray and 0 in values.strides and values.size > 0:
        once = values[tuple(slice(None if stride else 1) for stride in values.strides)]
        made = copied(once, passing=True)
        steps = [0 if n == 1 else step for n, step in zip(made.shape, made._steps, strict=True)]
        return made._view(0, values.shape, steps, False)
    return copied(values, passing=True)


def filled(shape: tuple[int, ...], element: bytes, dtype: Dtype) -> Array:
    return _core.filled(element, type_of(dtype), dtype, shape)


def computed(x: Array) -> Array:
    """All of it in order, for a call of the library that Ctrl-C could not end."""
    x = x._copy()
    if x.size > 0:
        x._element(0)
    return x


def exported(x: Array) -> NDArray[Any]:
    """Read-only, since calls that are put off may still need the values."""
    if not x._whole and x.size < x._room:
        is_near = all(shares_memory for *_, shares_memory in _core.current().devices())
        x = x if is_near else x._copy()
    data, size = x._on_host(), x.dtype.itemsize
    if x.size == 0:
        return np.empty(x.shape, x.dtype)
    return np.ndarray(x.shape, x.dtype, data, x._offset * size, [k * size for k in x._steps])
