"""NumPy's ufuncs, as the library's ready-made Maps. NumPy itself decides the types."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core, _host, _records, _views
from ._dtypes import BOOL, Dtype, code, type_of
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._array import Array

Run: TypeAlias = Callable[..., "Array"]

WEAK = (int, float, complex)
SCALARS = (*WEAK, np.generic)
_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_ALIASES = {"radians": "deg2rad", "degrees": "rad2deg"}
# NumPy has neither, so they take their types from one that it has.
_SPECIAL = {"erf": np.cbrt, "erfc": np.cbrt}

_key = _core.key
_runs: dict[object, Run] = {}


def operand(value: Any) -> Any:
    """An array of ours, or a scalar that travels as an argument."""
    if type(value) in WEAK or isinstance(value, np.generic):
        return value
    if isinstance(value, WEAK) or (isinstance(value, np.ndarray) and value.ndim == 0):
        return np.asarray(value)[()]
    return _host.operand(value)


def promoted(values: Sequence[Any]) -> Dtype:
    return np.result_type(*(getattr(value, "dtype", value) for value in values))


def _packed(dtype: Dtype, value: Any) -> bytes:
    return np.array(value, dtype).tobytes()


def _plan(name: str, operands: Sequence[Any], used: Sequence[Dtype], result: Dtype) -> Run:
    slots: list[tuple[str, str, str]] = []
    bound: list[_core._Operand] = []
    for value, dtype in zip(operands, used, strict=True):
        is_array = isinstance(value, _core.Tensor)
        role = "value" if not is_array else "common" if value.ndim > 0 else "scalar"
        given = value.dtype if is_array else dtype
        slots.append((role, code(given), code(dtype)))
        bound.append((role, type_of(given), 0, 1, partial(_packed, dtype)))
    like = next((k for k, (role, *_) in enumerate(slots) if role == "common"), None)
    try:
        call = _core.each(name, slots, code(result))
    except ArgumentError:
        given_types = ", ".join(map(str, used))
        raise TypeError(f"Ossicle has no `{name}` for {given_types}") from None
    return _core.plan(call, bound, [(result, type_of(result), 0, like)], True)


def _comparing(ufunc: np.ufunc, run: Run) -> Run:
    """All elements compare alike with an int that their type cannot hold."""

    def compare(a: Any, b: Any) -> Array:
        try:
            return run(a, b)
        except OverflowError:
            x = b if type(a) is int else a
            verdict = ufunc(*(np.int8(0) if v is x else v for v in (a, b)))
            return _host.filled(x.shape, verdict.tobytes(), BOOL)

    return compare


def _raising(operands: Sequence[Any], dtype: Dtype, run: Run) -> Run:
    names = {2: "square", 0.5: "sqrt", -1: "reciprocal"} if dtype.kind in "fc" else {2: "square"}
    is_plain = not isinstance(operands[1], _core.Tensor)
    shortcuts = {
        e: _plan(name, operands[:1], [dtype], dtype) for e, name in names.items() if is_plain
    }

    def power(base: Any, exponent: Any) -> Array:
        if is_plain and exponent in shortcuts:
            return shortcuts[exponent](base)
        if dtype.kind == "i" and (exponent < 0 if is_plain else (exponent < 0).any()):
            raise ValueError("Integers to negative integer powers are not allowed.")
        return run(base, exponent)

    return power


def _resolved(name: str, operands: Sequence[Any], dtype: Dtype | None, casting: Any) -> Run:
    if name == "where":
        dtype = promoted(operands[1:])
        return _plan(name, operands, [BOOL, dtype, dtype], dtype)
    if name in ("real", "imag"):
        given = operands[0].dtype
        return _plan(name, operands, [given], np.empty(0, given).real.dtype)
    if dtype is not None and name == "convert":
        return _plan(name, operands, [dtype], dtype)
    ufunc: np.ufunc = _SPECIAL.get(name) or getattr(np, name)
    kinds = [type(value) if type(value) in WEAK else value.dtype for value in operands]
    signature: dict[str, Any] = (
        {"signature": (*[None] * len(kinds), dtype)} if dtype is not None else {}
    )
    *used, result = ufunc.resolve_dtypes((*kinds, None), casting=casting, **signature)
    if name.startswith("logical_"):
        used = [BOOL] * len(used)
    elif len(set(used)) > 1 and name not in _COMPARISONS:
        raise TypeError(f"Ossicle has no `{name}`")
    run = _plan(_ALIASES.get(name, name), operands, used, result)
    if name in _COMPARISONS and used[0].kind in "iu" and any(kind is int for kind in kinds):
        return _comparing(ufunc, run)
    return _raising(operands, result, run) if name == "power" else run


def apply(
    name: str, operands: tuple[Any, ...], dtype: Dtype | None = None, casting: str = "same_kind"
) -> Array:
    tag = name if dtype is None and casting == "same_kind" else (name, dtype, casting)
    run = _runs.get(_key(tag, operands))
    if run is None:
        operands = tuple(map(operand, operands))
        if not any(isinstance(value, _core.Tensor) for value in operands):
            operands = (_host.copied(operands[0]), *operands[1:])
        key = _key(tag, operands)
        run = _runs.get(key) or _runs.setdefault(key, _resolved(name, operands, dtype, casting))
    return run(*operands)


def operator(name: str, *, reflected: bool = False) -> Callable[[Array, Any], Array]:
    """A method of Array that is as quick as it can be when it has met the types before."""

    def method(self: Array, other: Any) -> Array:
        operands = (other, self) if reflected else (self, other)
        run = _runs.get(_key(name, operands))
        if run is not None:
            return run(*operands)
        takes = isinstance(other, (*SCALARS, list, tuple)) or hasattr(other, "dtype")
        if name in ("equal", "not_equal") and (other is None or isinstance(other, str)):
            return _host.filled(self.shape, bytes([name != "equal"]), BOOL)
        # Python then repeats the sequence.
        takes &= not (name == "multiply" and self._is_scalar and isinstance(other, list | tuple))
        if not takes or getattr(other, "__array_ufunc__", True) is None:
            return NotImplemented  # type: ignore[no-any-return]
        return apply(name, operands)

    return method


def is_known(ufunc: np.ufunc) -> bool:
    return getattr(np, ufunc.__name__, None) is ufunc or ufunc.__name__ in _SPECIAL


def converted(x: Array, dtype: Dtype, casting: Any = "unsafe") -> Array:
    """The array itself if it has that type."""
    if x.dtype == dtype:
        return x
    if x.dtype.names or dtype.names:
        if relay := _records.relaying(x.dtype, dtype, False):
            return relay(x)
        raise TypeError(f"Ossicle cannot convert the fields of {x.dtype} to those of {dtype}")
    if not np.can_cast(x.dtype, dtype, casting):
        raise TypeError(f"Cannot cast from {x.dtype} to {dtype} according to the rule {casting!r}")
    if x.dtype.kind == "c" and dtype.kind not in "cb":
        text = "Casting complex values to real discards the imaginary part"
        warnings.warn(text, np.exceptions.ComplexWarning, stacklevel=3)
    return apply("convert", (x,), dtype)


def fitted(values: Any, dtype: Dtype, shape: tuple[int, ...], casting: Any = "unsafe") -> Array:
    """What assigning the values to an array of this type and shape would put there."""
    if isinstance(values, (*SCALARS, list, tuple)):
        values = np.array(values, dtype)
        if values.ndim == 0:
            return _host.filled(shape, values.tobytes(), dtype)
    x = converted(_host.operand(values), dtype, casting)
    while x.ndim > len(shape) and x.shape[0] == 1:
        x = _views.reshape(x, x.shape[1:])
    return x if x.shape == shape else _views.broadcast_to(x, shape)


def assign(target: Array, values: Any, casting: Any = "unsafe") -> None:
    if not target._writable:
        raise ValueError("assignment destination is read-only")
    x = fitted(values, target.dtype, target.shape, casting)
    # `x[1:] += 1` ends with an assignment of that view to itself.
    if not x._shares_with(target) or (x._offset, x._steps) != (target._offset, target._steps):
        target._assign(x)


def delivered(result: Array, out: Any, casting: Any = "same_kind") -> Any:
    """For the `out` of NumPy's functions."""
    if out is None:
        return result
    if isinstance(out, np.ndarray):
        np.copyto(out, np.asarray(result), casting)
    elif not isinstance(out, _core.Tensor):
        raise TypeError(f"`out` must be an array, not {type(out).__name__}")
    elif result.ndim > out.ndim:
        raise ValueError(f"the output has shape {out.shape}, but the result {result.shape}")
    else:
        assign(_host.operand(out), result, casting)
    return out


def erf(x: Any, /) -> Array:
    """The error function of each element."""
    return apply("erf", (x,))


def erfc(x: Any, /) -> Array:
    """`1 - erf(x)`, and accurate for large x too."""
    return apply("erfc", (x,))
