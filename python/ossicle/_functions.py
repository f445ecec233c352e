"""The functions of NumPy that take an Array. All others raise TypeError."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _axes, _core, _host, _indexing, _totals, _views
from ._creation import flat_indices, full, indices, zeros
from ._dtypes import BOOL, Dtype, for_devices
from ._elementwise import apply, assign, converted, delivered, is_known, operand, promoted
from ._skeletons import Map, Sort, Unique
from ._sources import Source

if TYPE_CHECKING:
    from ._array import Array

Function = TypeVar("Function", bound=Callable[..., Any])

FUNCTIONS: dict[object, Callable[..., Any]] = {np.dot: _totals.dot}
_ascending = Sort()


def implements(function: Function) -> Function:
    FUNCTIONS[getattr(np, function.__name__)] = function
    return function


def _on_array(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, /, *args, **named: function(_host.operand(x), *args, **named)


def _method(name: str) -> Callable[..., Any]:
    return _on_array(lambda x, *args, **named: getattr(x, name)(*args, **named))


def _attribute(name: str) -> Callable[..., Any]:
    return _on_array(lambda x: getattr(x, name))


def _like(value: int) -> Callable[..., Any]:
    return lambda x, dtype=None, *, shape=None: full_like(x, value, dtype, shape=shape)


_METHODS = (
    "all any argmax argmin copy cumprod cumsum max mean min nonzero prod ravel std sum take var"
)
FUNCTIONS |= {getattr(np, name): _method(name) for name in _METHODS.split()}
FUNCTIONS |= {np.amax: _method("max"), np.amin: _method("min"), np.astype: _method("astype")}
FUNCTIONS |= {getattr(np, name): _attribute(name) for name in ("imag", "ndim", "real", "shape")}
FUNCTIONS[np.size] = lambda a, axis=None: np.size(np.broadcast_to(False, a.shape), axis)
FUNCTIONS |= {np.zeros_like: _like(0), np.empty_like: _like(0), np.ones_like: _like(1)}
FUNCTIONS |= {
    getattr(np, view.__name__): _on_array(view)
    for view in (
        _views.broadcast_to,
        _views.expand_dims,
        _views.flip,
        _views.moveaxis,
        _views.reshape,
        _views.squeeze,
        _views.swapaxes,
        _views.transpose,
        _indexing.flatnonzero,
    )
}


def on_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], named: dict[str, Any]) -> Any:
    name, (out, *more) = ufunc.__name__, named.pop("out", (None,))
    dtype, casting = named.pop("dtype", None), named.pop("casting", "same_kind")
    dtype = None if dtype is None else for_devices(np.dtype(dtype))
    folds = method in ("reduce", "accumulate")
    axis, keepdims = (named.pop("axis", 0), named.pop("keepdims", False)) if folds else (0, False)
    if named.get("where") is True:
        del named["where"]
    if named or more or not is_known(ufunc):
        what = f" with `{next(iter(named))}`" if named else " with `out`" if more else ""
        raise TypeError(f"Ossicle has no `{name}`{what}")
    if method == "outer":
        a, b = map(_host.operand, inputs)
        inputs, method = (_views.reshape(a, (*a.shape, *[1] * b.ndim)), b), "__call__"
    if folds and name in _totals.ASSOCIATIVE:
        x = _host.operand(inputs[0])
        if method == "accumulate":
            return delivered(_totals.running(name, x, axis, dtype), out)
        return delivered(_totals.total(name, x, axis if x.ndim else None, dtype, keepdims), out)
    if method == "__call__" and name == "divmod":
        return apply("floor_divide", inputs, dtype), apply("remainder", inputs, dtype)
    if method == "__call__" and name == "matmul" and dtype is None:
        return delivered(_totals.matmul(*inputs), out, casting)
    if method != "__call__" or ufunc.nout > 1 or ufunc.signature:
        raise TypeError(f"Ossicle has no `{name}{'' if method == '__call__' else '.' + method}`")
    return delivered(apply(name, inputs, dtype, casting), out, casting)


@implements
def result_type(*given: Any) -> Dtype:
    return promoted(
        [
            x
            if isinstance(x, _core.Tensor | int | float | complex)
            else np.empty(0, np.result_type(x))
            for x in given
        ]
    )


@implements
def full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return full(
        a.shape if shape is None else shape, fill_value, a.dtype if dtype is None else dtype
    )


@implements
def copyto(dst: Any, src: Any, casting: str = "same_kind") -> None:
    delivered(
        _host.operand(src) if hasattr(src, "dtype") else full((), src, promoted([dst, src])),
        dst,
        casting,
    )


@implements
def where(condition: Any, *choices: Any) -> Any:
    if len(choices) not in (0, 2):
        raise ValueError("either both or neither of x and y should be given")
    return apply("where", (condition, *choices)) if choices else _host.operand(condition).nonzero()


@implements
def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Any:
    x = _host.operand(a)
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    x = converted(x, promoted([x, *(operand(b) for b in (low, high) if b is not None)]))
    if x.dtype.kind in "iu":
        low = None if type(low) is int and low <= np.iinfo(x.dtype).min else low
        high = None if type(high) is int and high >= np.iinfo(x.dtype).max else high
    x = x._copy() if low is None else apply("maximum", (x, low))
    return delivered(x if high is None else apply("minimum", (x, high)), out)


@implements
def round(a: Array, decimals: int = 0) -> Array:
    if a.dtype.kind in "iu" and decimals >= 0:
        return a._copy()
    if decimals == 0:
        return apply("rint", (a,))
    if a.dtype.kind == "c":
        raise TypeError("Ossicle rounds complex numbers only to whole ones")
    scale = 10.0 ** abs(decimals)
    near = (
        apply("rint", (a * scale,)) / scale if decimals > 0 else apply("rint", (a / scale,)) * scale
    )
    return converted(near, a.dtype)


FUNCTIONS[np.around] = round


@implements
def count_nonzero(a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
    return converted(a, BOOL).sum(axis, keepdims=keepdims)


@implements
def isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    x, y = operand(a), operand(b) * 1.0
    near = apply("less_equal", (abs(x - y), atol + rtol * abs(y))) & apply("isfinite", (y,))
    near = near | apply("equal", (x, y))
    return near | (apply("isnan", (x,)) & apply("isnan", (y,))) if equal_nan else near


@implements
def allclose(a: Any, b: Any, *args: Any, **named: Any) -> bool:
    return bool(isclose(a, b, *args, **named).all())


@implements
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a, b = _host.operand(a1), _host.operand(a2)
    return a.shape == b.shape and bool(
        ((a == b) | (a != a) & (b != b) if equal_nan else a == b).all()
    )


@implements
def outer(a: Any, b: Any) -> Array:
    return _host.operand(a).reshape(-1, 1) * _host.operand(b).ravel()


@implements
def diff(a: Array, n: int = 1, axis: int = -1) -> Array:
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    before = (slice(None),) * normalize_axis_index(axis, a.ndim)
    for _ in range(n):
        pair = (a[(*before, slice(1, None))], a[(*before, slice(-1))])
        a = apply("not_equal" if a.dtype == BOOL else "subtract", pair)
    return a


@implements
def concatenate(arrays: Sequence[Any], axis: int | None = 0, *, dtype: Any = None) -> Array:
    parts = [_host.operand(x).ravel() if axis is None else _host.operand(x) for x in arrays]
    k = normalize_axis_index(axis or 0, parts[0].ndim)
    if len({(x.ndim, x.shape[:k], x.shape[k + 1 :]) for x in parts}) > 1:
        raise ValueError(f"cannot join the shapes {[x.shape for x in parts]} along axis {k}")
    shape = (*parts[0].shape[:k], sum(x.shape[k] for x in parts), *parts[0].shape[k + 1 :])
    joined, first = zeros(shape, promoted(parts) if dtype is None else dtype), 0
    for x in parts:
        assign(joined[(*[slice(None)] * k, slice(first, first + x.shape[k]))], x, "same_kind")
        first += x.shape[k]
    return joined


@implements
def stack(arrays: Sequence[Any], axis: int = 0, *, dtype: Any = None) -> Array:
    return concatenate(
        [_views.expand_dims(_host.operand(x), axis) for x in arrays], axis, dtype=dtype
    )


# Each finds the place within n elements that stands for place i.
_PADDINGS = {
    "constant": "i",
    "edge": "clamp(i, (Index)0, n - 1)",
    "wrap": "turned(i, n)",
    "symmetric": "min(turned(i, 2 * n), 2 * n - 1 - turned(i, 2 * n))",
    "reflect": "n == 1 ? 0 : min(turned(i, 2 * n - 2), 2 * n - 2 - turned(i, 2 * n - 2))",
}


@cache
def _padding(mode: str, rank: int) -> Map:
    axes = list(enumerate(["p"] if rank == 1 else ["p.z", "p.y", "p.x"][-rank:]))
    parameters = "".join(f", Index before{k}, Index n{k}" for k, _ in axes)
    steps = "".join(
        f"i = inner({at} - before{k}, n{k}); inside &= (ulong)i < n{k}; at = at * n{k} + i;"
        for k, at in axes
    )
    text = f"""
      Index turned(Index i, Index n) {{ return i >= 0 && i < n ? i : (i % n + n) % n; }}
      Index inner(Index i, Index n) {{ return {_PADDINGS[mode]}; }}
      T pad({"Index" if rank == 1 else "IndexPoint"} p, global const T* x, T fill{parameters}) {{
        Index i, at = 0; bool inside = true; {steps} return inside ? x[at] : fill;
      }}"""
    return Map(Source(text, entry="pad", checked=False))


@implements
def pad(array: Array, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    if mode not in _PADDINGS or not 1 <= array.ndim <= 3 or np.ndim(constant_values) > 0:
        raise TypeError(
            f"Ossicle pads 1 to 3 axes, in the modes {list(_PADDINGS)} and with one value"
        )
    widths = np.broadcast_to(pad_width, (array.ndim, 2)).tolist()
    shape, sides = [], []
    for (before, after), extent in zip(map(_host.shape_of, widths), array.shape, strict=True):
        if extent == 0 and before + after > 0 and mode != "constant":
            raise ValueError("only the mode 'constant' can extend an axis without elements")
        shape.append(before + extent + after)
        sides += [before, extent]
    fill = np.array(constant_values).astype(array.dtype)[()]
    return _host.operand(_padding(mode, array.ndim)(indices(shape), array, fill, *sides))


def _ordered(x: Array) -> Array:
    if x.dtype.kind not in "biuf":
        raise TypeError(f"Ossicle has no order for {x.dtype}. Give ossicle.Sort a comparator")
    return x


@implements
def sort(a: Array, axis: int | None = -1, kind: str | None = None, *, stable: bool = True) -> Array:
    return _ascending(_ordered(a), axis=axis)


@implements
def argsort(
    a: Array, axis: int | None = -1, kind: str | None = None, *, stable: bool = True
) -> Array:
    def order(x: Array, over: str) -> Array:
        places = _ascending.by_key(x, flat_indices(x.shape))[1]
        width = max(x.shape[-1], 1)
        return places if over == "all" else _ascending.by_key(places // width, places % width)[1]

    return _axes.along(order, _ordered(a), axis)


@implements
def searchsorted(a: Any, v: Any, side: str = "left") -> Array:
    if side not in ("left", "right"):
        raise ValueError(f"`side` is 'left' or 'right', not {side!r}")
    search = _ascending.lower_bound if side == "left" else _ascending.upper_bound
    return search(_ordered(_host.operand(a)), _ordered(_host.operand(v)))


@cache
def _distinct() -> Unique:
    return Unique("bool same(T a, T b) { return a == b || (a != a && b != b); }")


@implements
def unique(
    ar: Array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Array | tuple[Array, ...]:
    places = argsort(ar, None) if return_index else None
    ordered = sort(ar, None) if places is None else ar.take(places)
    values = _distinct()(ordered)
    results = [values]
    starts = searchsorted(ordered, values) if return_index or return_counts else None
    if places is not None:
        results.append(places.take(starts))
    if return_inverse:
        results.append(searchsorted(values, ar))
    if return_counts:
        results.append(searchsorted(ordered, values, "right") - starts)
    return tuple(results) if len(results) > 1 else values
