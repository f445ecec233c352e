"""Devices, and which of them calls use."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from . import _core, _pyopencl


class Device(NamedTuple):
    """An OpenCL device. `Context(selector)` picks it alone, and `memory` is in bytes."""

    name: str
    platform: str
    selector: str
    kind: str
    memory: int
    shares_host_memory: bool


class Stats(NamedTuple):
    """What a Context has done since it was made, or since `reset_stats`."""

    launches: int
    builds: int
    bytes_uploaded: int
    bytes_downloaded: int
    bytes_allocated: int
    peak_bytes_allocated: int


class Context:
    """Devices that calls are spread over. Within a `with`, this thread's calls use them.

    `devices` is a list such as "gpu", "cpu", "all" or "0:0,1:0". The default is `OSSICLE_DEVICES`,
    else the GPUs of the best platform, else the first CPU. Arrays belong to no Context.
    """

    def __init__(
        self,
        devices: str = "",
        *,
        fusion: bool | None = None,
        max_memory: int = 0,
        treat_as: Literal["cpu", "gpu"] | None = None,
    ) -> None:
        if treat_as not in (None, "cpu", "gpu"):
            raise ValueError(f"`treat_as` is 'cpu' or 'gpu', not {treat_as!r}")
        as_gpu = None if treat_as is None else treat_as == "gpu"
        self._own = _core.context(devices, as_gpu, fusion, max_memory)

    @classmethod
    def _of(cls, own: _core.Context) -> Context:
        made = cls.__new__(cls)
        made._own = own
        return made

    @classmethod
    def current(cls) -> Context:
        """The one that this thread's calls use now."""
        return cls._of(_core.current())

    @classmethod
    def from_pyopencl(cls, queue: Any) -> Context:
        """One that works in a `pyopencl.CommandQueue`."""
        if type(queue).__name__ != "CommandQueue":
            raise TypeError(f"a pyopencl.CommandQueue is needed, not {type(queue).__name__}")
        return cls._of(_core.adopt_queue(queue.int_ptr))

    def to_pyopencl(self) -> Any:
        """The first device's queue, as a `pyopencl.CommandQueue`."""
        return _pyopencl.queue_of(self._own)

    def __enter__(self) -> Context:
        self._own.enter()
        return self

    def __exit__(self, *_: object) -> None:
        self._own.leave()

    def __repr__(self) -> str:
        return f"<Context of {', '.join(device.name for device in self.devices)}>"

    @property
    def devices(self) -> list[Device]:
        """Its devices, in order."""
        return [Device(*device) for device in self._own.devices()]

    def finish(self) -> None:
        """Computes every live result, waits for the devices, and raises what went wrong."""
        self._own.finish()

    def stats(self) -> Stats:
        """Its counters."""
        return Stats(*self._own.stats())

    def reset_stats(self) -> None:
        """Zeroes the counters, and lowers the peak to what is allocated now."""
        self._own.reset_stats()


def devices(selector: str = "all") -> list[Device]:
    """The devices that `Context(selector)` would have."""
    return [Device(*device) for device in _core.find(selector)]


def finish() -> None:
    """Computes every live result of the current Context, and waits for its devices."""
    _core.current().finish()
