"""Square brackets. Integers and slices give views; arrays as indices gather and scatter."""

from __future__ import annotations

import operator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core, _fields, _host, _records, _views
from ._creation import flat_indices, indices
from ._dtypes import BOOL, INDEX, Dtype, type_of
from ._elementwise import SCALARS, Run, apply, assign, converted, fitted
from ._skeletons import Filter, Map

if TYPE_CHECKING:
    from ._array import Array

_ALL = slice(None)


@cache
def _gather(dtype: Dtype) -> Run:
    of, index = type_of(dtype), type_of(INDEX)
    call = _core.prepare(_core.operation("gather"), None, {}, [(of, 1), (index, 1)])
    operands: list[_core._Operand] = [("own", of, 0, 1, None), ("common", index, 0, 1, None)]
    return _core.plan(call, operands, [(dtype, of, 1, 1)], False)


@cache
def _scatter(dtype: Dtype) -> Run:
    of, index = type_of(dtype), type_of(INDEX)
    call = _core.prepare(_core.operation("scatter"), None, {}, [(of, 1), (of, 1), (index, 1)])
    roles = (("target", of), ("common", of), ("common", index))
    return _core.plan(call, [(role, each, 0, 1, None) for role, each in roles], [], False)


@cache
def _selections() -> tuple[Filter, Map]:
    return (
        Filter("bool is_kept(Index place) { return place >= 0; }"),
        # The gather reports a bad index. If it was one of the contents, it stays as it is.
        Map("""Index place(Index i, Index before, Index extent, Index step, bool is_flat) {
          const bool fits = before != LONG_MIN && i >= -extent && i < extent;
          return fits ? before + (i < 0 ? i + extent : i) * step : is_flat ? i : LONG_MIN;
        }"""),
    )


def flatnonzero(x: Array) -> Array:
    return _selections()[0](apply("where", (x, flat_indices(x.shape), -1)))


def nonzero(x: Array) -> tuple[Array, ...]:
    if x.ndim == 0:
        raise ValueError("nonzero needs an array with axes")
    rest, found = flatnonzero(x), []
    for extent in x.shape[:0:-1]:
        found.append(rest % max(extent, 1))
        rest = rest // max(extent, 1)
    return (rest, *reversed(found))


def _is_array(item: Any) -> bool:
    return isinstance(item, _core.Tensor | np.ndarray)


def _item(given: Any) -> Any:
    if given is None or given is Ellipsis or isinstance(given, slice):
        return given
    if isinstance(given, int | np.integer) and not isinstance(given, bool):
        return operator.index(given)
    if isinstance(given, _core.Tensor) and given._is_scalar and given.dtype.kind in "iu":
        return operator.index(given)  # type: ignore[arg-type]
    x = given if isinstance(given, _core.Tensor) else np.asarray(given)
    if isinstance(given, list | tuple) and np.size(given) == 0:
        return np.asarray(given, INDEX)
    if x.dtype.kind not in "biu" or (x.dtype == BOOL and x.ndim == 0):
        raise IndexError(
            "only integers, slices, `...`, None and arrays of integers or bools are valid indices"
        )
    return x


def _items(x: Array, key: Any) -> list[Any]:
    """One for each axis, masks as the positions that they keep, None, and `...` for no axes."""
    given = [_item(item) for item in (key if isinstance(key, tuple) else (key,))]
    widths = [
        0 if i is None or i is Ellipsis else i.ndim if _is_array(i) and i.dtype == BOOL else 1
        for i in given
    ]
    spare = x.ndim - sum(widths)
    if spare < 0:
        raise IndexError(
            f"too many indices: the array has {x.ndim} axes, and {sum(widths)} are indexed"
        )
    if sum(item is Ellipsis for item in given) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    items: list[Any] = []
    axis = 0
    for item, width in zip(given, widths, strict=True):
        if item is Ellipsis:
            items += [_ALL] * spare or [Ellipsis]
            axis, spare = axis + spare, 0
        elif _is_array(item) and item.dtype == BOOL:
            if item.shape != x.shape[axis : axis + width]:
                raise IndexError(
                    f"a mask of shape {item.shape} does not fit {x.shape} at axis {axis}"
                )
            items += item.nonzero()
        else:
            items.append(item)
        axis += width
    return items + [_ALL] * spare


def _places(x: Array, items: list[Any], is_flat: bool = False) -> Array:
    """Where each element that the items choose lies in the contents."""
    chosen = [k for k, item in enumerate(items) if _is_array(item) or isinstance(item, int)]
    are_together = chosen[-1] - chosen[0] == len(chosen) - 1
    items = [item for item in items if item is not Ellipsis]
    chosen = [k for k, item in enumerate(items) if _is_array(item) or isinstance(item, int)]
    view = _views.sliced(x, [_ALL if k in chosen else item for k, item in enumerate(items)])
    try:
        common = np.broadcast_shapes(*(getattr(items[k], "shape", ()) for k in chosen))
    except ValueError:
        raise IndexError("the arrays of an index cannot be broadcast together") from None
    others = [k for k in range(view.ndim) if k not in chosen]
    leading = chosen[0] if are_together else 0
    trailing = len(others) - leading
    places: Any = view._offset
    for n, k in enumerate(others):
        after = len(others) - 1 - n + (len(common) if n < leading else 0)
        places = (
            places
            + _views.reshape(indices(view.shape[k]), [view.shape[k]] + [1] * after) * view._steps[k]
        )
    for k in chosen:
        item, extent = items[k], view.shape[k]
        if not isinstance(item, _core.Tensor) and 0 not in common:
            for bad in (i for i in (np.min(item), np.max(item)) if not -extent <= i < extent):
                raise IndexError(f"index {bad} is out of bounds for an axis with size {extent}")
        index = _host.operand(item)
        if index.dtype == np.uint64:
            index = apply("minimum", (index, extent))
        index = _views.reshape(converted(index, INDEX), (*index.shape, *[1] * trailing))
        places = _selections()[1](index, places, extent, view._steps[k], is_flat)
    return _host.operand(places)


def _contents(x: Array) -> Array:
    return x._view(0, [x._room], [1], True)


def _is_mask(x: Array, key: Any) -> bool:
    return _is_array(key) and key.dtype == BOOL and key.ndim > 0 and key.shape == x.shape


def get(x: Array, key: Any) -> Any:
    if isinstance(key, str) and x.dtype.names:
        return _fields.view(x, key)
    if _is_mask(x, key):
        return _records.masking(x.dtype)(x, _host.operand(key))
    items = _items(x, key)
    if any(map(_is_array, items)):
        return _gather(x.dtype)(_contents(x), _places(x, items, x.ndim == 1 and x._whole))
    view = _views.sliced(x, [item for item in items if item is not Ellipsis])
    if all(isinstance(item, int) for item in items):
        return np.frombuffer(x._element(view._offset), x.dtype)[0]
    return view


def put(x: Array, key: Any, values: Any) -> None:
    if isinstance(key, str) and x.dtype.names:
        return assign(_fields.view(x, key), values)
    if _is_mask(x, key) and isinstance(values, SCALARS) and not x.dtype.names:
        value = np.array(values, x.dtype)[()]
        # It writes the other elements too, which another thread might be changing.
        _core.as_sole_writer(lambda: assign(x, apply("where", (key, value, x))))
        return None
    items = _items(x, key)
    if not any(map(_is_array, items)):
        return assign(_views.sliced(x, [item for item in items if item is not Ellipsis]), values)
    if not x._writable:
        raise ValueError("assignment destination is read-only")
    places = _places(x, items)
    values = fitted(values, x.dtype, places.shape)
    # A scatter that fails would spoil the whole array.
    if any(isinstance(item, _core.Tensor) for item in items) and (places < 0).any():
        raise IndexError(f"an index is out of bounds for an array of shape {x.shape}")
    _scatter(x.dtype)(_contents(x), values, places)
    return None
