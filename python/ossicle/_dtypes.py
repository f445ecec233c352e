"""NumPy's dtypes and the devices' types, each from the other."""

import hashlib
import numbers
import re
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from . import _core

Dtype: TypeAlias = np.dtype[Any]

BOOL, INDEX, HALF, FLOAT, DOUBLE = (np.dtype(name) for name in ("b1", "i8", "f2", "f4", "f8"))
COMPLEX_NAMES: dict[str, Dtype] = {"cfloat": np.dtype("c8"), "cdouble": np.dtype("c16")}
_LARGEST = {"b": 1, "i": 8, "u": 8, "f": 8, "c": 16}
_KEYWORDS = """auto bool break case char const constant continue default do double else enum extern
    float for global goto half if inline int kernel local long private register restrict return
    short signed sizeof static struct switch typedef union unsigned void volatile while""".split()

# Structs of sources whose layouts NumPy would not choose, because they hold OpenCL's vectors.
_from_sources: dict[Dtype, _core.Type] = {}
# The dtypes behind the names that `type_of` has made up.
_by_name: dict[str, Dtype] = dict(COMPLEX_NAMES)


def code(dtype: Dtype) -> str:
    if dtype.itemsize > _LARGEST.get(dtype.kind, -1):
        raise TypeError(f"this needs numbers that a device can hold, not {dtype}")
    return f"{dtype.kind}{dtype.itemsize}"


def fields(dtype: Dtype) -> list[tuple[str, Dtype, int]]:
    found: Any = dtype.fields
    return [(name, found[name][0], found[name][1]) for name in dtype.names or ()]


@cache
def _laid_out(dtype: Dtype) -> Dtype:
    if dtype.subdtype is not None and dtype.itemsize > 0:
        return np.dtype((for_devices(dtype.base), dtype.shape))
    if not dtype.names:
        return np.dtype(code(dtype))
    for name in dtype.names:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise TypeError(f"the field {name!r} needs a name that a member of a C struct can have")
    return np.dtype([(name, for_devices(of)) for name, of, _ in fields(dtype)], align=True)


def for_devices(dtype: Dtype) -> Dtype:
    """The same values in this machine's byte order, and with fields where C would have them."""
    return dtype if dtype in _from_sources else _laid_out(dtype)


def _record(dtype: Dtype, members: list[tuple[str, int, _core.Type]]) -> _core.Type:
    members = [(f"{name}_" if name in _KEYWORDS else name, at, of) for name, at, of in members]
    described = [(name, offset, of.name) for name, offset, of in members]
    name = "Record_" + hashlib.sha256(repr((dtype, described)).encode()).hexdigest()[:8]
    _by_name[name] = dtype
    return _core.record(name, dtype.itemsize, max(of.alignment for *_, of in members), members)


def _member(dtype: Dtype, alignment: int = 0) -> _core.Type:
    """Halves and complex numbers become structs, on which no operator can do the wrong thing."""
    if dtype.subdtype is not None:
        made = _member(dtype.base)
        for count in reversed(dtype.shape):
            made = _core.array(made, count)
        return made
    if dtype == HALF:
        parts = [("bits", 0, type_of(HALF))]
    elif dtype.kind == "c":
        part = type_of(np.empty(0, dtype).real.dtype)
        parts = [("real", 0, part), ("imag", part.size, part)]
    else:
        return type_of(dtype)
    name = f"{dtype.name}_field{alignment or ''}"
    _by_name[name] = dtype
    return _core.record(name, dtype.itemsize, alignment or dtype.alignment, parts)


@cache
def type_of(dtype: Dtype) -> _core.Type:
    """For a dtype from `for_devices`. A half is its bits, and a complex number a vector of two."""
    if dtype in _from_sources:
        return _from_sources[dtype]
    if dtype.names:
        return _record(dtype, [(name, at, _member(of)) for name, of, at in fields(dtype)])
    return _core.number(code(dtype))


def _anonymous(of: _core.Type) -> _core.Type:
    """With names that no source has for structs of its own."""
    if of.kind == "array":
        return _core.array(_anonymous(of.members[0][2]), of.count)
    if of.kind != "record":
        return of
    if of.name in COMPLEX_NAMES:
        return _member(COMPLEX_NAMES[of.name], of.alignment)
    return _record(dtype_of(of), [(name, at, _anonymous(inner)) for name, at, inner in of.members])


def dtype_of(of: _core.Type) -> Dtype:
    """A vector has the fields x, y, z and w, or from eight lanes on s0, s1 and so on."""
    if of.name in _by_name:
        return _by_name[of.name]
    if of.kind == "number":
        return np.dtype(of.code)
    if of.kind == "array":
        element = dtype_of(of.members[0][2])
        return np.dtype((element.base, (of.count, *element.shape)))
    if of.kind == "vector":
        lane: Dtype = np.dtype(of.code)
        names = "xyzw"[: of.count] if of.count <= 4 else [f"s{k:x}" for k in range(of.count)]
        members = [(name, k * lane.itemsize, lane) for k, name in enumerate(names)]
    elif of.kind == "record":
        members = [(name, at, dtype_of(inner)) for name, at, inner in of.members]
    else:
        raise TypeError(f"`{of.name}` has no dtype. Give the struct a name and plain members")
    titles, offsets, formats = zip(*members, strict=True)
    return np.dtype(
        {"names": titles, "formats": formats, "offsets": offsets, "itemsize": of.size}, align=True
    )


def adopted(of: _core.Type) -> Dtype:
    """The dtype for arrays of a source's type, which from now on keeps its layout."""
    dtype = dtype_of(of)
    if for_devices(dtype) != dtype:
        _from_sources[dtype] = _anonymous(of)
    return dtype


def exactly(dtype: Dtype, value: Any) -> bytes:
    """A single value's bytes. Floats are rounded, but an integer must fit."""
    if isinstance(value, np.ndarray | _core.Tensor) and value.ndim == 0:
        value = np.asarray(value)[()]
    if dtype.names:
        if isinstance(value, np.void) and value.dtype.names:
            value = {name: value[name] for name in value.dtype.names}
        if isinstance(value, dict):
            value = tuple(value[name] for name in dtype.names)
        value = tuple(value) if isinstance(value, list) else value
    elif not isinstance(value, numbers.Number | np.bool_):
        raise TypeError(f"a number is needed, not {type(value).__name__}")
    elif dtype.kind in "iu":
        if not isinstance(value, numbers.Integral) and not float(value).is_integer():  # type: ignore[arg-type]
            raise ValueError(f"{dtype} cannot hold {value}")
        value = int(value)  # type: ignore[arg-type]
    element = np.zeros((), dtype)
    element[()] = value
    return element.tobytes()
