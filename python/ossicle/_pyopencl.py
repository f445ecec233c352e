"""Copies from and to PyOpenCL's arrays. Within one OpenCL context they stay on the device."""

from __future__ import annotations

import ctypes
import importlib
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._dtypes import for_devices, type_of
from ._errors import DeviceError

if TYPE_CHECKING:
    from ._array import Array


def is_array(values: object) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(values, module.Array)


def _tables(handle: int) -> ctypes.Array[ctypes.c_size_t]:
    """Under cl_khr_icd 2, an object begins with the driver's table of calls and the loader's."""
    return (ctypes.c_size_t * 2).from_address(handle)


def _predates_loader(queue: int, platforms: list[Any]) -> bool:
    """An object takes the loader's table from its platform, and an older loader sets none."""
    drivers, loaders = _tables(queue)
    if _tables(drivers)[0] != int.from_bytes(b"OPENCL31", "big") or loaders:
        return False
    known = (_tables(platform.int_ptr) for platform in platforms)
    return any(tables[0] == drivers and tables[1] for tables in known)


def queue_of(context: _core.Context) -> Any:
    cl, queue = importlib.import_module("pyopencl"), context.handles()[1]
    if _predates_loader(queue, cl.get_platforms()):
        raise DeviceError(
            "PyOpenCL has a newer OpenCL loader than the system, which with this driver cannot use "
            "a queue that is older than its own start. Call `pyopencl.get_platforms()` before "
            "Ossicle first uses a device"
        )
    return cl.CommandQueue.from_int_ptr(queue)


def imported(theirs: Any) -> Array:
    cl = importlib.import_module("pyopencl")
    dtype, size = theirs.dtype, theirs.dtype.itemsize
    if for_devices(dtype) != dtype or any(stride % size for stride in theirs.strides):
        raise TypeError(f"this array of {dtype} is not laid out as C would. Pass its `get()`")
    if theirs.size == 0:
        return _core.filled(bytes(size), type_of(dtype), dtype, theirs.shape)
    steps = [stride // size for stride in theirs.strides]
    reaches = [(extent - 1) * step for extent, step in zip(theirs.shape, steps, strict=True)]
    before = -sum(reach for reach in reaches if reach < 0)
    first, count = theirs.offset - before * size, sum(map(abs, reaches)) + 1
    theirs.finish()
    current = _core.current()
    if theirs.context.int_ptr == current.handles()[0]:
        flat = _core.read_buffer(theirs.base_data.int_ptr, first, count, type_of(dtype), dtype)
        # They may write to it as soon as this returns.
        queue_of(current).finish()
    else:
        data = np.empty(count * size, np.uint8)
        queue = theirs.queue or cl.CommandQueue(theirs.context)
        cl.enqueue_copy(queue, data, theirs.base_data, src_offset=first)
        flat = _core.copied(data, type_of(dtype), dtype, (count,), False)
    return flat._view(before, theirs.shape, steps, True)._copy()


def exported(x: Array, queue: Any) -> Any:
    """For one that is no view."""
    arrays = importlib.import_module("pyopencl.array")
    current = _core.current()
    queue = queue or queue_of(current)
    if queue.context.int_ptr != current.handles()[0]:
        return arrays.to_device(queue, np.array(x, order="C"))
    theirs = arrays.empty(queue, x.shape, x.dtype)
    if x.size > 0:
        _core.write_buffer(theirs.base_data.int_ptr, x)
        current.finish()
    return theirs
