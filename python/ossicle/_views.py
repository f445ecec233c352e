"""Other index maps of the same elements."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ._host import integers, shape_of

if TYPE_CHECKING:
    from ._array import Array


def _steps_for(x: Array, shape: Sequence[int]) -> list[int] | None:
    """Those that show the elements in the same order in this shape, if there are any."""
    # The axes of a run lie as if they were one.
    runs: list[tuple[int, int]] = []
    for extent, step in zip(x.shape, x._steps, strict=True):
        if runs and runs[-1][1] == extent * step:
            runs[-1] = (runs[-1][0] * extent, step)
        elif extent != 1:
            runs.append((extent, step))
    steps, left, step = [], 1, 1
    for extent in reversed(shape):
        if left == 1 and runs:
            left, step = runs.pop()
        steps.append(step)
        if left % extent:
            return None
        left, step = left // extent, step * extent
    return steps[::-1]


def reshape(x: Array, shape: Any) -> Array:
    wanted = list(integers(shape))
    known = math.prod(extent for extent in wanted if extent != -1)
    if wanted.count(-1) == 1 and known > 0 and x.size % known == 0:
        wanted[wanted.index(-1)] = x.size // known
    if -1 in wanted or math.prod(shape_of(wanted)) != x.size:
        raise ValueError(f"cannot reshape array of size {x.size} into shape {shape}")
    if x._whole or x.size == 0:
        return x._reshaped(wanted)
    steps = _steps_for(x, wanted)
    return reshape(x._copy(), wanted) if steps is None else x._view(x._offset, wanted, steps, True)


def transpose(x: Array, axes: Any = None) -> Array:
    order = range(x.ndim)[::-1] if axes is None else normalize_axis_tuple(axes, x.ndim)
    if len(order) != x.ndim:
        raise ValueError("axes don't match array")
    shape, steps = x.shape, x._steps
    return x._view(x._offset, [shape[k] for k in order], [steps[k] for k in order], True)


def moveaxis(x: Array, source: Any, destination: Any) -> Array:
    moved, places = (normalize_axis_tuple(axes, x.ndim) for axes in (source, destination))
    order = [k for k in range(x.ndim) if k not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return transpose(x, order)


def swapaxes(x: Array, axis1: int, axis2: int) -> Array:
    order = list(range(x.ndim))
    a, b = (normalize_axis_index(axis, x.ndim) for axis in (axis1, axis2))
    order[a], order[b] = b, a
    return transpose(x, order)


def squeeze(x: Array, axis: Any = None) -> Array:
    # NumPy finds the shape, on an array without memory.
    return reshape(x, np.broadcast_to(False, x.shape).squeeze(axis).shape)


def expand_dims(x: Array, axis: Any) -> Array:
    return reshape(x, np.expand_dims(np.broadcast_to(False, x.shape), axis).shape)


def flip(x: Array, axis: Any = None) -> Array:
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    return sliced(x, [slice(None, None, -1 if k in axes else 1) for k in range(x.ndim)])


def broadcast_to(x: Array, shape: Any) -> Array:
    wanted = shape_of(shape)
    added = len(wanted) - x.ndim
    if added < 0 or any(n not in (1, m) for n, m in zip(x.shape, wanted[added:], strict=True)):
        raise ValueError(f"could not broadcast an array of shape {x.shape} to shape {wanted}")
    steps = [0 if extent == 1 else step for extent, step in zip(x.shape, x._steps, strict=True)]
    return x._view(x._offset, wanted, [0] * added + steps, False)


def read_only(x: Array) -> Array:
    return x._view(x._offset, x.shape, x._steps, False)


def sliced(x: Array, items: Sequence[int | slice | None]) -> Array:
    """There is an item for each axis, and None adds one."""
    offset, shape, steps = x._offset, [], []
    axes = enumerate(zip(x.shape, x._steps, strict=True))
    for item in items:
        if item is None:
            shape.append(1)
            steps.append(0)
            continue
        axis, (extent, step) = next(axes)
        if isinstance(item, slice):
            kept = range(extent)[item]
            offset += kept.start * step if kept else 0
            shape.append(len(kept))
            steps.append(kept.step * step if len(kept) > 1 else step)
        elif -extent <= item < extent:
            offset += item % extent * step
        else:
            raise IndexError(f"index {item} is out of bounds for axis {axis} with size {extent}")
    return x._view(offset, shape, steps, True)
