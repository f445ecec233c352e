"""Views of the fields of structs, and of the parts of complex numbers."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from . import _core, _records, _views
from ._creation import flat_indices, indices
from ._elementwise import apply, assign

if TYPE_CHECKING:
    from ._array import Array


def view(x: Array, name: str) -> Array:
    more = _records.shape_of_field(x.dtype, name)

    def get(whole: Array) -> Array:
        if not whole.dtype.names:
            return apply(name, (whole,))
        select = _records.selecting(whole.dtype, name)
        if not more:
            return select(whole)
        flat = select(_views.expand_dims(whole, -1), indices(math.prod(more)))
        return flat._reshaped((*whole.shape, *more))

    def put(whole: Array, values: Array) -> None:
        replace = _records.replacing(whole.dtype, name)
        assign(whole, replace(whole, flat_indices(whole.shape), values))

    return get(x) if x._is_scalar else _core.parts_of(x, get, put)
