"""Maps that take structs apart, and put them together in another layout."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from . import _core
from ._dtypes import BOOL, INDEX, Dtype, fields, for_devices, type_of
from ._sources import Source

if TYPE_CHECKING:
    from ._elementwise import Run


def _numbers(dtype: Dtype) -> list[Dtype]:
    if dtype.names:
        return [number for _, of, _ in fields(dtype) for number in _numbers(of)]
    return [dtype] if dtype.subdtype is None else _numbers(dtype.base) * int(np.prod(dtype.shape))


def _paths(of: _core.Type, path: str) -> Iterator[str]:
    if of.kind == "record":
        for name, _, member in of.members:
            yield from _paths(member, f"{path}.{name}")
    elif of.kind == "array":
        for k in range(of.count):
            yield from _paths(of.members[0][2], f"{path}[{k}]")
    else:
        yield from [f"{path}.s{k:x}" for k in range(of.count)] if of.kind == "vector" else [path]


def _members(dtype: Dtype) -> dict[str, tuple[str, _core.Type]]:
    """By NumPy's names, the device's names and types. A complex number has two."""
    of = type_of(dtype)
    lanes = [(f"s{k:x}", _core.number(of.code)) for k in range(of.count)]
    members = [(name, member) for name, _, member in of.members] or lanes
    return dict(zip(dtype.names or ("real", "imag"), members, strict=True))


def _copies(targets: Iterator[str], sources: Iterator[str]) -> str:
    return "".join(f"{to} = {source}; " for to, source in zip(targets, sources, strict=True))


def _map(text: str, result: Dtype, inputs: list[Dtype], table: Dtype | None = None) -> Run:
    every = [result, *inputs, *([] if table is None else [table])]
    types = {f"Used{k}": dtype for k, dtype in enumerate(every) if dtype.names}
    function = Source(text, types=types, checked=False)._instance(None)
    operation = _core.operation("zip" if len(inputs) > 1 else "map")
    call = _core.prepare(operation, function, {}, [(type_of(of), 1) for of in inputs])
    operands: list[_core._Operand] = [("common", type_of(of), 0, 1, None) for of in inputs]
    operands += [] if table is None else [("own", type_of(table), 0, 1, None)]
    return _core.plan(call, operands, [(result, type_of(result), 1, 0)], True)


@cache
def relaying(given: Dtype, wanted: Dtype, by_name: bool = True) -> Run | None:
    """None unless each wanted field has one with the same numbers, by name or else by place."""
    names, have = wanted.names or (), given.names or ()
    if not names or not (set(names) <= set(have) if by_name else len(names) == len(have)):
        return None
    body = ""
    for name, source in zip(names, names if by_name else have, strict=True):
        if _numbers(wanted[name]) != _numbers(given[source]):
            return None
        (to, to_type), (of, of_type) = _members(wanted)[name], _members(given)[source]
        body += _copies(_paths(to_type, f"b.{to}"), _paths(of_type, f"a.{of}"))
    a, b = type_of(given).name, type_of(wanted).name
    return _map(f"{b} copy({a} a) {{ {b} b; {body}return b; }}", wanted, [given])


def _field(whole: Dtype, name: str) -> tuple[Dtype, Iterator[str], Iterator[str]]:
    """The dtype of a field's elements, and the numbers of element k in a whole `a` and in `b`."""
    if name not in _members(whole):
        raise ValueError(f"no field of name {name}")
    dtype = whole[name] if whole.names else np.empty(0, whole).real.dtype
    path, of = _members(whole)[name]
    for axis, extent in enumerate(dtype.shape):
        path += f"[k / {math.prod(dtype.shape[axis + 1 :])} % {extent}]"
        of = of.members[0][2]
    return dtype.base, _paths(of, f"a.{path}"), _paths(type_of(dtype.base), "b")


def shape_of_field(whole: Dtype, name: str) -> tuple[int, ...]:
    return whole[name].shape if name in (whole.names or ()) else ()


@cache
def selecting(whole: Dtype, name: str) -> Run:
    """For a field that is an array, it also takes a flat position within that."""
    dtype, inside, alone = _field(whole, name)
    a, b, more = type_of(whole).name, type_of(dtype).name, shape_of_field(whole, name)
    head = f"{b} field({a} a{', Index k' if more else ''})"
    text = f"{head} {{ {b} b; {_copies(alone, inside)}return b; }}"
    return _map(text, dtype, [whole, INDEX] if more else [whole])


@cache
def replacing(whole: Dtype, name: str) -> Run:
    """Takes the wholes, their flat positions and all the new values."""
    dtype, inside, alone = _field(whole, name)
    a, b, count = type_of(whole).name, type_of(dtype).name, math.prod(shape_of_field(whole, name))
    text = f"""{a} with_field({a} a, Index i, global const {b}* values) {{
      for (int k = 0; k < {count}; ++k) {{
        const {b} b = values[i * {count} + k];
        {_copies(inside, alone)}
      }}
      return a;
    }}"""
    return _map(text, whole, [whole, INDEX], dtype)


@cache
def masking(dtype: Dtype) -> Run:
    """Keeps the elements where a mask is true. As a Filter of pairs, it fuses with other calls."""
    pair = for_devices(np.dtype([("value", dtype), ("is_kept", BOOL)]))
    value, marked = type_of(dtype), type_of(pair)

    name = marked.name
    text = f"{name} mark({value.name} value, bool is_kept) {{ return ({name}){{value, is_kept}}; }}"
    mark = _map(text, pair, [dtype, BOOL])
    text = "bool is_kept(Marked m) { return m.is_kept; }"
    function = Source(text, types={"Marked": pair}, checked=False)._instance(None)
    call = _core.prepare(_core.operation("filter"), function, {}, [(marked, 1)])
    keep = _core.plan(call, [("common", marked, 0, 1, None)], [(pair, marked, 1, None)], False)
    unmark = selecting(pair, "value")
    return lambda x, mask: unmark(keep(mark(x, mask)))
