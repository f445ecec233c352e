"""The exceptions, and the lines of source that they show."""

import builtins
import re
from typing import NamedTuple

from ._driver import ADVICE


class Error(Exception):
    """The base of all that the library itself raises."""


class ArgumentError(Error, ValueError):
    """An argument is wrong. Every array is as it was before the call."""


class DeviceError(Error, RuntimeError):
    """A device is missing, lacks a feature, or failed."""


class SourceError(Error):
    """A source does not compile, or its function does not fit the skeleton."""

    line = column = 0


class IndexError(Error, builtins.IndexError):
    """A function made a mistake while it ran, such as a bad index or a division by zero.

    It is raised when a result that depends on the call is read, or by `finish`.
    """

    line = column = index = size = 0


class OutOfMemory(Error, MemoryError):
    """A device or the host has no room for `requested` bytes. Existing arrays stay usable."""

    requested = available = 0


class Origin(NamedTuple):
    name: str
    text: str
    # The place in Python where it was given.
    place: str


# By the labels that stand for the sources' names in the library's messages.
origins: dict[str, Origin] = {}
LABEL = re.compile(r"(source-[0-9a-f]{12})(?::(\d+)(?::(\d+))?)?")

_DETAILS = {
    "SourceError": ("line", "column"),
    "IndexError": ("line", "column", "index", "size"),
    "OutOfMemory": ("requested", "available"),
}


def _explained(message: str) -> str:
    first = LABEL.search(message)
    if first is None or first[1] not in origins:
        return message
    origin = origins[first[1]]
    for label in {found[1] for found in LABEL.finditer(message)} & origins.keys():
        message = message.replace(label, origins[label].name)
    lines = re.split(r"\r\n|\r|\n", origin.text)
    if first[2] and 0 < int(first[2]) <= len(lines):
        line = lines[int(first[2]) - 1]
        if line.strip() not in message:
            message += f"\n    {line}"
            if first[3]:
                message += "\n    " + re.sub(r"[^\t]", " ", line[: int(first[3]) - 1]) + "^"
    return f"{message}\nThe source was given at {origin.place}."


def made(kind: str, message: bytes, *details: int) -> Error:
    """For the library's exception of this name."""
    text = _explained(message.decode(errors="replace").rstrip())
    if text.startswith(("no OpenCL driver", "no driver has")):
        text = f"{text.partition('; `ossicle devices`')[0]}. {ADVICE}"
    if kind == "IndexError" and text.startswith("gather"):
        _, _, index, size = details
        which = "an index is" if index == -(1 << 63) else f"index {index} is"
        text = f"{which} out of bounds in `x[indices]`, where x has at most {size} elements"
    if kind == "DeviceError" and "fork" in text:
        text += ". With multiprocessing, use get_context('spawn')"
    error: Error = globals()[kind](text)
    vars(error).update(zip(_DETAILS.get(kind, ()), details, strict=True))
    return error
