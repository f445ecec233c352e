"""NumPy's reductions, running totals and products, as the library's ready-made ones."""

from __future__ import annotations

import math
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _axes, _core, _host, _views
from ._dtypes import DOUBLE, FLOAT, HALF, INDEX, Dtype, code, exactly, type_of
from ._elementwise import Run, apply, converted, promoted
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._array import Array

_WITH_IDENTITY = ("add", "multiply", "mean", "var") + tuple(
    f"{kind}_{name}" for kind in ("logical", "bitwise") for name in ("and", "or", "xor")
)
ASSOCIATIVE = (*_WITH_IDENTITY, "minimum", "maximum", "fmin", "fmax")


def _result(name: str, given: Dtype, dtype: Any) -> Dtype:
    if name.startswith("arg"):
        return INDEX
    like_numpy = getattr(np, name) if name in ("mean", "var") else getattr(np, name).reduce
    return np.result_type(like_numpy(np.zeros(1, given), dtype=dtype))


@cache
def _plan(name: str, given: Dtype, dtype: Any, over: str, tail: int, running: bool = False) -> Run:
    result = _result(name, given, dtype)
    try:
        call = (_core.running if running else _core.total)(name, code(given), code(result), over)
    except ArgumentError:
        raise TypeError(f"Ossicle has no `{name}` of {given} as {result}") from None
    operands: list[_core._Operand] = [("common", type_of(given), 2 * (over != "all"), tail, None)]
    if name == "var":
        operands.append(("value", type_of(DOUBLE), 0, 0, partial(exactly, DOUBLE)))
    outcome = (result, type_of(result), int(over != "all"), 0 if running else None)
    return _core.plan(call, operands, [outcome], True)


def total(
    name: str, x: Array, axis: Any = None, dtype: Any = None, keepdims: bool = False, *more: float
) -> Array:
    def fold(x: Array, over: str, tail: int) -> Array:
        if name not in _WITH_IDENTITY and over != "all":
            split = x.ndim - tail
            if 0 in (x.shape[split:] if over == "rows" else x.shape[:split]):
                raise ValueError(f"`{name}` has no result for an axis without elements")
        return _plan(name, x.dtype, dtype, over, tail)(x, *more)

    if axis is None and not keepdims:
        return _plan(name, x.dtype, dtype, "all", 1)(x, *more)
    return _axes.reduced(fold, x, axis, keepdims)


def running(name: str, x: Array, axis: int | None = None, dtype: Any = None) -> Array:
    x = _views.reshape(x, 1) if x.ndim == 0 else x
    return _axes.along(lambda x, over: _plan(name, x.dtype, dtype, over, 1, True)(x), x, axis)


@cache
def _product(dtype: Dtype) -> Run:
    matrix = ("own", type_of(dtype), 2, 1, None)
    outcome = (dtype, type_of(dtype), 2, None)
    return _core.plan(_core.product(code(dtype)), [matrix, matrix], [outcome], False)


def matmul(x1: Any, x2: Any, /) -> Array:
    a, b = _host.operand(x1), _host.operand(x2)
    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(f"matmul: the shapes {a.shape} and {b.shape} do not fit")
    dtype = promoted([a, b])
    if dtype == HALF:
        return converted(matmul(converted(a, FLOAT), converted(b, FLOAT)), HALF)
    if b.ndim == 1:
        return total("add", apply("multiply", (a, b)), -1, dtype)
    if a.ndim == 1:
        return total("add", apply("multiply", (a[:, None], b)), -2, dtype)
    if b.ndim > 2:
        return total("add", apply("multiply", (a[..., None], b[..., None, :, :])), -2, dtype)
    product = _product(dtype)(converted(a, dtype), converted(b, dtype))
    return _views.reshape(product, (*a.shape[:-1], b.shape[1]))


def dot(a: Any, b: Any) -> Array:
    x, y = _host.operand(a), _host.operand(b)
    if x.ndim == 0 or y.ndim == 0:
        return apply("multiply", (x, y))
    if y.ndim <= 2:
        return matmul(x, y)
    y = _views.moveaxis(y, -2, 0)
    flat = _views.reshape(y, (y.shape[0], math.prod(y.shape[1:])))
    return _views.reshape(matmul(x, flat), (*x.shape[:-1], *y.shape[1:]))
