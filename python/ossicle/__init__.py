"""Algorithmic skeletons and NumPy's arrays on any OpenCL device, with fusion.

>>> import numpy as np, ossicle as oss
>>> saxpy = oss.Map("T f(T x, T y, T a) { return a * x + y; }")
>>> x = oss.asarray(np.ones((2, 3), "f4"))
>>> saxpy(x, np.arange(3, dtype="f4"), a=2).sum(axis=-1)
Array([9., 9.], dtype=float32)
"""

# The library cannot be loaded without OpenCL, so this comes first.
from . import _driver  # noqa: F401

# isort: split
from . import _composed, _core  # noqa: F401
from ._array import Array
from ._context import Context, Device, Stats, devices, finish
from ._creation import arange, asarray, from_dlpack, full, indices, ones, zeros
from ._elementwise import erf, erfc
from ._errors import ArgumentError, DeviceError, Error, OutOfMemory, SourceError
from ._errors import IndexError as IndexError
from ._skeletons import (
    Accumulate,
    AllPairs,
    Filter,
    Histogram,
    Map,
    Reduce,
    Scan,
    Segments,
    Sort,
    Stencil,
    Unique,
    Zip,
)
from ._sources import Source

__version__: str = _core.version

# Not IndexError, which would hide the built-in one.
__all__ = [
    "Accumulate",
    "AllPairs",
    "ArgumentError",
    "Array",
    "Context",
    "Device",
    "DeviceError",
    "Error",
    "Filter",
    "Histogram",
    "Map",
    "OutOfMemory",
    "Reduce",
    "Scan",
    "Segments",
    "Sort",
    "Source",
    "SourceError",
    "Stats",
    "Stencil",
    "Unique",
    "Zip",
    "arange",
    "asarray",
    "devices",
    "erf",
    "erfc",
    "finish",
    "from_dlpack",
    "full",
    "indices",
    "ones",
    "zeros",
]

for _name in (*__all__, "IndexError"):
    globals()[_name].__module__ = __name__
