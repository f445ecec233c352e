"""The library's untyped layer. Numbers are named by NumPy's kind and size, such as `f4`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._array import Array

version: str

class Type:
    kind: str
    code: str
    count: int
    size: int
    alignment: int
    name: str
    members: list[tuple[str, int, Type]]

def number(code: str, /) -> Type: ...
def array(element: Type, count: int, /) -> Type: ...
def record(
    name: str, size: int, alignment: int, members: Sequence[tuple[str, int, Type]], /
) -> Type: ...

class Parameter:
    name: str
    spelling: str
    written: bool
    view_rank: int
    kind: str
    type: Type

class Entry:
    name: str
    parameters: list[Parameter]
    result_spelling: str
    result: Type

def entry_of(
    text: bytes,
    entry: str,
    defines: Sequence[tuple[str, str]],
    folders: Sequence[str],
    options: str,
    checked: bool,
    types: Sequence[Type],
    complex: str | None,
    /,
) -> Entry: ...

class Operation:
    more_inputs: bool
    parameters: int
    # The name, whether the function sees the elements, and whether the extents are common.
    inputs: list[tuple[str, bool, bool]]

def operation(name: str, /) -> Operation: ...

class Tensor:
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    # These three count elements of the contents, which views share.
    _steps: tuple[int, ...]
    _offset: int
    _room: int
    _whole: bool
    _writable: bool
    _is_scalar: bool
    _version: int
    def _shares_with(self, other: Tensor, /) -> bool: ...
    def _view(
        self, offset: int, shape: Sequence[int], steps: Sequence[int], writable: bool, /
    ) -> Array: ...
    def _reshaped(self, extents: Sequence[int], /) -> Array: ...
    def _copy(self) -> Array: ...
    def _assign(self, source: Tensor, /) -> None: ...
    def _on_host(self) -> NDArray[np.uint8]: ...
    def _element(self, place: int, /) -> bytes: ...

def set_array_class(subclass: type[Tensor], /) -> None: ...
def parts_of(
    whole: Array, get: Callable[[Array], Array], put: Callable[[Array, Array], None], /
) -> Array: ...
def as_sole_writer(work: Callable[[], Any], /) -> Any: ...
def copied(
    data: NDArray[np.uint8],
    type: Type,
    dtype: np.dtype[Any],
    shape: Sequence[int],
    passing: bool,
    /,
) -> Array: ...
def filled(element: bytes, type: Type, dtype: np.dtype[Any], shape: Sequence[int], /) -> Array: ...

class Prepared:
    # The type, the rank, the input whose shape it has, and whether it replaces that.
    results: list[tuple[Type, int, int | None, bool]]

def each(name: str, operands: Sequence[tuple[str, str, str]], result: str, /) -> Prepared: ...
def total(name: str, given: str, result: str, over: str, /) -> Prepared: ...
def running(name: str, given: str, result: str, over: str, /) -> Prepared: ...
def product(code: str, /) -> Prepared: ...
def check(operation: Operation, function: Entry | None, settings: Mapping[str, Any], /) -> None: ...
def prepare(
    operation: Operation,
    function: Entry | None,
    settings: Mapping[str, Any],
    inputs: Sequence[tuple[Type, int]],
    /,
) -> Prepared: ...

# See core/plan.hpp.
_Operand: TypeAlias = tuple[str, Type, int, int, Callable[[Any], bytes] | None]
_Outcome: TypeAlias = tuple[np.dtype[Any], Type, int, int | None]

def plan(
    call: Prepared, operands: list[_Operand], outcomes: list[_Outcome], reshapes: bool, /
) -> Callable[..., Array]: ...
def key(tag: object, arguments: tuple[object, ...], /) -> object: ...

class Segmentation:
    size: int
    elements: int
    def offsets(self, dtype: np.dtype[Any], /) -> Array: ...
    def sizes(self, dtype: np.dtype[Any], /) -> Array: ...
    def owners(self, dtype: np.dtype[Any], /) -> Array: ...
    def places(self, dtype: np.dtype[Any], /) -> Array: ...

def segmentation(integers: Tensor, of_sizes: bool, /) -> Segmentation: ...

_Device: TypeAlias = tuple[str, str, str, str, int, bool]

class Context:
    def devices(self) -> list[_Device]: ...
    def finish(self) -> None: ...
    def stats(self) -> tuple[int, int, int, int, int, int]: ...
    def reset_stats(self) -> None: ...
    def enter(self) -> None: ...
    def leave(self) -> None: ...
    # The first device's OpenCL context and queue.
    def handles(self) -> tuple[int, int]: ...

def context(
    devices: str, as_gpu: bool | None, fusion: bool | None, max_memory: int, /
) -> Context: ...
def adopt_queue(queue: int, /) -> Context: ...
def current() -> Context: ...
def find(devices: str, /) -> list[_Device]: ...
def read_buffer(
    buffer: int, offset: int, count: int, type: Type, dtype: np.dtype[Any], /
) -> Array: ...
def write_buffer(buffer: int, whole: Tensor, /) -> None: ...
