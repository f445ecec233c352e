"""Functions of NumPy that are a few of the others."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _host, _views
from ._creation import indices
from ._dtypes import DOUBLE, INDEX
from ._elementwise import apply, converted
from ._functions import FUNCTIONS, concatenate, implements
from ._skeletons import Histogram

if TYPE_CHECKING:
    from ._array import Array


def _with_axes(x: Any, least: int) -> Array:
    found = _host.operand(x)
    return found.reshape((1,) * (least - found.ndim) + found.shape)


@implements
def hstack(tup: Sequence[Any]) -> Array:
    parts = [_with_axes(x, 1) for x in tup]
    return concatenate(parts, min(parts[0].ndim - 1, 1))


@implements
def vstack(tup: Sequence[Any]) -> Array:
    return concatenate([_with_axes(x, 2) for x in tup])


@implements
def roll(a: Array, shift: Any, axis: Any = None) -> Array:
    if axis is None:
        return roll(a.ravel(), shift, 0).reshape(a.shape)
    for steps, k in np.broadcast(shift, axis):
        before = (slice(None),) * normalize_axis_index(k, a.ndim)
        cut = -operator.index(steps) % max(a.shape[k], 1)
        a = concatenate([a[(*before, slice(cut, None))], a[(*before, slice(cut))]], k)
    return a._copy()


@implements
def tile(A: Array, reps: Any) -> Array:
    counts = _host.shape_of(reps)
    x = _with_axes(A, len(counts))
    pairs = list(zip((1,) * (x.ndim - len(counts)) + counts, x.shape, strict=True))
    spread = _views.expand_dims(x, tuple(range(0, 2 * x.ndim, 2)))
    copies = _views.broadcast_to(spread, [extent for pair in pairs for extent in pair])
    return copies._copy().reshape([math.prod(pair) for pair in pairs])


@implements
def repeat(a: Any, repeats: int, axis: int | None = None) -> Array:
    if np.ndim(repeats) > 0:
        raise TypeError("Ossicle repeats all elements equally often. Index with Segments.owners()")
    x = _host.operand(a).ravel() if axis is None else _host.operand(a)
    k = normalize_axis_index(axis or 0, x.ndim)
    before, extent, after = x.shape[:k], x.shape[k], x.shape[k + 1 :]
    copies = _views.broadcast_to(_views.expand_dims(x, k + 1), (*before, extent, repeats, *after))
    return copies._copy().reshape(*before, extent * operator.index(repeats), *after)


@implements
def take_along_axis(arr: Any, places: Any, axis: int | None = -1) -> Any:
    x = _host.operand(arr).ravel() if axis is None else _host.operand(arr)
    if np.ndim(places) != x.ndim:
        raise ValueError("the indices and the array must have the same number of axes")
    key = [indices(n).reshape(n, *[1] * (x.ndim - 1 - k)) for k, n in enumerate(x.shape)]
    key[normalize_axis_index(axis or 0, x.ndim)] = places
    return x[tuple(key)]


@cache
def _counter() -> Histogram:
    return Histogram("Index bin(Index x) { return x; }")


@implements
def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    bins = converted(_host.operand(x), INDEX, "safe")
    if bins.ndim != 1 or minlength < 0 or (weights is not None and np.shape(weights) != bins.shape):
        raise ValueError("bincount needs one axis, as many weights, and no negative `minlength`")
    least, most = (bins.min(), bins.max()) if bins.size else (0, -1)
    if int(least) < 0:
        raise ValueError("bincount takes no negative elements")
    weights = None if weights is None else converted(_host.operand(weights), DOUBLE, "safe")
    counts = _counter()(bins, max(int(most) + 1, minlength), weights=weights)
    return converted(counts, INDEX) if weights is None else counts


@implements
def angle(z: Array) -> Array:
    return apply("arctan2", (z.imag, z.real) if z.dtype.kind == "c" else (0, z))


@implements
def nansum(a: Array, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Array:
    known = apply("where", (apply("isnan", (a,)), a.dtype.type(0), a))
    return known.sum(axis, dtype, keepdims=keepdims)


@implements
def nanmean(a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
    if a.dtype.kind not in "fc":
        return a.mean(axis, keepdims=keepdims)
    total, count = nansum(a, axis, keepdims=keepdims), (a == a).sum(axis, keepdims=keepdims)
    return converted(total / count, a.dtype)


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    is_vector = x.ndim == 1 if axis is None else np.size(axis) == 1
    if ord is not None and not (is_vector and ord in (1, 2, np.inf)):
        raise TypeError("Ossicle has the default norm, and those of vectors for 1, 2 and inf")
    sizes = abs(x if x.dtype.kind in "fc" else converted(x, DOUBLE))
    if ord in (1, np.inf):
        return (sizes.sum if ord == 1 else sizes.max)(axis, keepdims=keepdims)
    return apply("sqrt", ((sizes * sizes).sum(axis, keepdims=keepdims),))


FUNCTIONS[np.linalg.norm] = _norm
