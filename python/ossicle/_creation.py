"""New arrays. Those with one value or their own positions take no memory until they must."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _host, _pyopencl, _views
from ._dtypes import FLOAT, HALF, INDEX, adopted, for_devices
from ._elementwise import Run, apply, converted, fitted
from ._sources import Source

if TYPE_CHECKING:
    from ._array import Array


def asarray(values: Any, /, dtype: DTypeLike | None = None) -> Array:
    """An `Array` with a copy of the values, or the same one if it is an `Array` of that type.

    It takes all that NumPy does, what has DLPack on the host, and PyOpenCL's arrays.
    """
    wanted = None if dtype is None else np.dtype(dtype)
    if not isinstance(values, _core.Tensor) and not _pyopencl.is_array(values):
        return _host.copied(values, wanted)
    x = _host.operand(values)
    x = x if wanted is None else converted(x, for_devices(wanted))
    return x._copy()._reshaped(()) if x._is_scalar else x


def from_dlpack(values: Any, /) -> Array:
    """A copy of an array that another library has on the host."""
    return _host.copied(np.from_dlpack(values))


def full(shape: Any, fill_value: Any, dtype: DTypeLike | None = None) -> Array:
    """An array with this value everywhere."""
    if dtype is None:
        dtype = fill_value.dtype if hasattr(fill_value, "dtype") else np.asarray(fill_value).dtype
    return asarray(fitted(fill_value, for_devices(np.dtype(dtype)), _host.shape_of(shape))._copy())


def zeros(shape: Any, dtype: DTypeLike = float) -> Array:
    """An array of zeros."""
    return full(shape, 0, dtype)


def ones(shape: Any, dtype: DTypeLike = float) -> Array:
    """An array of ones."""
    return full(shape, 1, dtype)


@cache
def _positions(rank: int) -> Run:
    name = "Index" if rank == 1 else "IndexPoint"
    function = Source(f"{name} positions({name} p) {{ return p; }}")._instance(None)
    of = function.result
    call = _core.prepare(_core.operation("map"), function, {}, [(of, rank)])
    return _core.plan(call, [("indices", of, rank, 1, None)], [(adopted(of), of, rank, 0)], False)


def indices(*shape: Any) -> Array:
    """Each element's own position: an `Index`, or for two or three axes an `IndexPoint`.

    Of that, `x` counts along the last axis, `y` along the one before, and `z` along the first.
    """
    extents = _host.shape_of(shape[0] if len(shape) == 1 else shape)
    if not 1 <= len(extents) <= 3:
        raise ValueError(f"indices have 1 to 3 axes, not {len(extents)}")
    return _positions(len(extents))(extents)


def flat_indices(shape: tuple[int, ...]) -> Array:
    return _views.reshape(indices(math.prod(shape)), shape)


def arange(
    start: float, stop: float | None = None, step: float = 1, dtype: DTypeLike | None = None
) -> Array:
    """Evenly spaced numbers, as NumPy gives them."""
    start, stop = (0, start) if stop is None else (start, stop)
    given = (np.asarray(number).dtype for number in (start, stop, step))
    wanted = for_devices(np.result_type(INDEX, *given) if dtype is None else np.dtype(dtype))
    are_whole = all(isinstance(number, int | np.integer) for number in (start, stop, step))
    size = (
        -((int(start) - int(stop)) // int(step)) if are_whole else math.ceil((stop - start) / step)
    )
    working = FLOAT if wanted == HALF else wanted
    two = np.array([start, start + step if size > 1 else start], wanted).astype(working)
    steps = apply("multiply", (converted(indices(max(size, 0)), working), np.diff(two)[0]))
    return converted(apply("add", (steps, two[0])), wanted)
