"""The array class."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike, NDArray

from . import _core, _elementwise, _fields, _functions, _host, _indexing, _pyopencl, _totals, _views
from ._creation import asarray
from ._dtypes import for_devices
from ._elementwise import apply, delivered
from ._totals import running, total


def _augmented(plain: Callable[[Array, Any], Array]) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any) -> Array:
        result = plain(self, other)
        if result is NotImplemented or self._is_scalar:
            return result
        delivered(result, self)
        return self

    return method


def _operators(name: str) -> tuple[Callable[[Array, Any], Array], ...]:
    """The plain, the reflected and the augmented one."""
    plain = _elementwise.operator(name)
    return plain, _elementwise.operator(name, reflected=True), _augmented(plain)


def _unary(name: str) -> Callable[[Array], Array]:
    return lambda self: apply(name, (self,))


def _adding(name: str, doc: str) -> Callable[..., Array]:
    def method(
        self: Array, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False
    ) -> Array:
        result = total(name, self, axis, dtype, keepdims)
        return result if out is None else delivered(result, out)

    method.__doc__ = doc
    return method


def _choosing(name: str, doc: str) -> Callable[..., Array]:
    def method(self: Array, axis: Any = None, out: Any = None, keepdims: bool = False) -> Array:
        if axis is not None and name.startswith("arg"):
            axis = operator.index(axis)
        result = total(name, self, axis, None, keepdims)
        return result if out is None else delivered(result, out)

    method.__doc__ = doc
    return method


class Array(_core.Tensor):
    """An array that lives on the devices, and follows NumPy in its types, shapes and values.

    Make one with `ossicle.asarray`. Operators, NumPy's ufuncs and skeletons return at once, and are
    fused when a result is needed. `np.asarray` waits, and gives the values on the host. What is not
    supported raises TypeError; nothing is computed on the host in its place.
    """

    __slots__ = ()

    def __init__(self, *_: object) -> None:
        raise TypeError("make an Array with ossicle.asarray, zeros, full, arange or indices")

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("right_shift")
    __lt__, __le__ = _elementwise.operator("less"), _elementwise.operator("less_equal")
    __gt__, __ge__ = _elementwise.operator("greater"), _elementwise.operator("greater_equal")
    __eq__ = _elementwise.operator("equal")  # type: ignore[assignment]
    __ne__ = _elementwise.operator("not_equal")  # type: ignore[assignment]
    __neg__, __pos__ = _unary("negative"), _unary("positive")
    __abs__, __invert__ = _unary("absolute"), _unary("invert")
    __matmul__, __imatmul__ = _totals.matmul, _augmented(_totals.matmul)
    __getitem__, __setitem__ = _indexing.get, _indexing.put

    def __rmatmul__(self, other: Any) -> Array:
        return _totals.matmul(other, self)

    def __divmod__(self, other: Any) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Array, Array]:
        return apply("floor_divide", (other, self)), apply("remainder", (other, self))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **named: Any) -> Any:
        return _functions.on_ufunc(ufunc, method, inputs, named)

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        if function not in _functions.FUNCTIONS:
            name = f"{function.__module__}.{function.__name__}"
            raise TypeError(f"Ossicle has no `{name}`. To run NumPy's, pass it np.asarray(x)")
        return _functions.FUNCTIONS[function](*args, **named)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(_host.exported(self), dtype, copy=copy)

    def __dlpack__(self, **named: Any) -> Any:
        """The values on the host. They are read-only, so DLPack before 1.0 gets a copy."""
        is_old = (named.get("max_version") or (0,))[0] < 1 and named.get("copy") is not False
        values = _host.exported(self)
        return (values.copy() if is_old else values).__dlpack__(**named)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def to_pyopencl(self, queue: Any = None) -> Any:
        """A copy as a `pyopencl.array.Array`, by default on the current Context's first device."""
        return _pyopencl.exported(_host.computed(self), queue)

    def __reduce__(self) -> tuple[Any, ...]:
        return asarray, (_host.exported(self),)

    def __repr__(self) -> str:
        values = np.array2string(
            self._for_printing(), separator=", ", prefix="Array(", threshold=self._threshold()
        )
        is_whole = 0 < self.size <= np.get_printoptions()["threshold"]
        return f"Array({values}, {'' if is_whole else f'shape={self.shape}, '}dtype={self.dtype})"

    def __str__(self) -> str:
        values = self._for_printing()
        return np.array2string(values, threshold=self._threshold()) if self.ndim else str(values)

    def _threshold(self) -> int:
        return 0 if self.size > np.get_printoptions()["threshold"] else sys.maxsize

    def _for_printing(self) -> NDArray[Any]:
        """Of a large array only the corners, with an element between them that is not shown."""
        if self._threshold() > 0:
            return _host.exported(self)
        edge = np.get_printoptions()["edgeitems"]
        shown = [np.arange(n) if n <= 2 * edge else np.r_[: edge + 1, -edge:0] for n in self.shape]
        return _host.exported(self[np.ix_(*shown)])

    def __format__(self, spec: str) -> str:
        return format(self._scalar(), spec) if spec else str(self)

    def _scalar(self) -> Any:
        if self.ndim > 0:
            raise TypeError("only an array without axes can be converted to a Python scalar")
        return _host.exported(self)[()]

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth of {self.size} elements is ambiguous. Use any() or all()")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._scalar(), ndigits)

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'Array'")
        return hash(self._scalar())

    def __index__(self) -> int:
        return operator.index(self._scalar())

    def item(self) -> Any:
        """The only element, as a Python value."""
        return _host.exported(self).item()

    def tolist(self) -> Any:
        """The elements, as nested lists."""
        return _host.exported(self).tolist()

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        places, version = range(len(self)), self._version
        if self.ndim > 1:
            return map(self.__getitem__, places)
        values = _host.exported(self)
        return (values[k] if self._version == version else self[k] for k in places)

    def __contains__(self, value: Any) -> bool:
        return bool(apply("equal", (self, value)).any())

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        """The bytes of an element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self.size * self.itemsize

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return _views.transpose(self)

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return _views.swapaxes(self, -1, -2)

    @property
    def real(self) -> Array:
        """A view of the real parts."""
        return _fields.view(self, "real") if self.dtype.kind == "c" else self

    @real.setter
    def real(self, values: Any) -> None:
        _elementwise.assign(self.real, values)

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts. Those of real numbers are read-only."""
        if self.dtype.kind == "c":
            return _fields.view(self, "imag")
        return _views.read_only(apply("imag", (self,)))

    @imag.setter
    def imag(self, values: Any) -> None:
        _elementwise.assign(self.imag, values)

    def conj(self) -> Array:
        """The complex conjugates."""
        return apply("conjugate", (self,)) if self.dtype.kind == "c" else self

    conjugate = conj

    def copy(self) -> Array:
        """Another array with these values. It shares their memory until either is changed."""
        return self._copy()

    __copy__ = copy

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """The elements as another type."""
        result = _elementwise.converted(self, for_devices(np.dtype(dtype)))
        return self._copy() if copy and result is self else result

    def fill(self, value: Any) -> None:
        """Sets every element."""
        _elementwise.assign(self, value)

    def reshape(self, *shape: Any) -> Array:
        """The same elements in the same order, as a view if there is one."""
        return _views.reshape(self, shape[0] if len(shape) == 1 else shape)

    def ravel(self) -> Array:
        """All elements along one axis, as a view if they lie side by side."""
        flat = _views.reshape(self, -1)
        return flat if flat._steps == (1,) else flat._copy()

    def flatten(self) -> Array:
        """A copy of all elements along one axis."""
        return _views.reshape(self._copy(), -1)

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes in this order, or reversed."""
        return _views.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def swapaxes(self, axis1: int, axis2: int) -> Array:
        """A view with two axes swapped."""
        return _views.swapaxes(self, axis1, axis2)

    def squeeze(self, axis: Any = None) -> Array:
        """A view without axes of one element."""
        return _views.squeeze(self, axis)

    def take(self, indices: Any, axis: int | None = None) -> Any:
        """The elements at these places along an axis, or of the flattened array."""
        if getattr(indices, "dtype", None) == np.bool_:
            indices = indices.astype(np.int64)
        if axis is None:
            return self.ravel()[indices,]
        return self[(*[slice(None)] * normalize_axis_index(axis, self.ndim), indices)]

    def nonzero(self) -> tuple[Array, ...]:
        """For each axis, the positions of the elements that are not zero."""
        return _indexing.nonzero(self)

    def clip(self, min: Any = None, max: Any = None, out: Any = None) -> Any:
        """The elements, kept between two bounds."""
        return _functions.clip(self, min, max, out)

    def round(self, decimals: int = 0) -> Array:
        """Rounds to so many decimals, and halves to even."""
        return _functions.round(self, decimals)

    def argsort(
        self, axis: int | None = -1, kind: str | None = None, *, stable: bool = True
    ) -> Array:
        """The positions that would sort it, stably."""
        return _functions.argsort(self, axis)

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool = True) -> None:
        """Sorts it in place."""
        _elementwise.assign(self, _functions.sort(self, operator.index(axis)))

    def dot(self, other: Any) -> Array:
        """The inner product of vectors, or the product of matrices."""
        return _totals.dot(self, other)

    sum = _adding("add", "The sum. Small integers are added up in 64 bits.")
    prod = _adding("multiply", "The product.")
    mean = _adding("mean", "The arithmetic mean.")
    min = _choosing("minimum", "The least element, or NaN if there is one.")
    max = _choosing("maximum", "The largest element, or NaN if there is one.")
    argmin = _choosing("argmin", "The position of the first least element, or of the first NaN.")
    argmax = _choosing("argmax", "The position of the first largest element, or of the first NaN.")
    any = _choosing("logical_or", "Whether an element is true.")
    all = _choosing("logical_and", "Whether every element is true.")

    def var(
        self, axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
    ) -> Array:
        """The sum of the squared distances from the mean, over their number less `ddof`."""
        if dtype is not None and np.dtype(dtype).kind != "f":
            raise TypeError(f"Ossicle has no variance in {np.dtype(dtype)}")
        return total("var", self, axis, dtype, keepdims, ddof)

    def std(
        self, axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
    ) -> Array:
        """The square root of `var`."""
        return apply("sqrt", (self.var(axis, dtype, ddof=ddof, keepdims=keepdims),))

    def cumsum(self, axis: int | None = None, dtype: Any = None) -> Array:
        """The running sums along an axis, or of the flattened array."""
        return running("add", self, axis, dtype)

    def cumprod(self, axis: int | None = None, dtype: Any = None) -> Array:
        """The running products along an axis, or of the flattened array."""
        return running("multiply", self, axis, dtype)


# For help() and Python's own messages.
for _name, _method in vars(Array).items():
    if getattr(_method, "__name__", "") == "method":
        _method.__name__, _method.__qualname__ = _name, f"Array.{_name}"

_core.set_array_class(Array)
