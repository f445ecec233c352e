"""Sources, and their instances for each type that `T` stands for."""

from __future__ import annotations

import hashlib
import json
import math
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _errors
from ._dtypes import COMPLEX_NAMES, FLOAT, HALF, Dtype, code, for_devices, type_of
from ._errors import SourceError

_FAMILY = ("_window", "_line", "_vector_t", "_matrix_t", "_volume_t")
_GENERIC = re.compile(rf"\bT({'|'.join(_FAMILY)})?\b")
_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# A generic source is checked with the first of these that it compiles for.
_TRIED: tuple[Dtype, ...] = (FLOAT, np.dtype("i4"), np.dtype("c8"))


def mentions_t(spelling: str) -> bool:
    return _GENERIC.search(spelling) is not None


def _callers_place() -> str:
    frame: FrameType = sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def _literal(value: str | float) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | np.integer | np.bool_):
        return f"({int(value)})"
    if not math.isfinite(value):
        return f"({str(float(value)).upper().replace('INF', 'INFINITY')})"
    return f"({float(value).hex()}{'f' if isinstance(value, np.float32) else ''})"


class Source:
    """OpenCL C text, with what is needed to compile it. It is checked here.

    `entry` names the function to call; the default is `func`, else the only one that no other
    calls. `defines` are macros, `options` are OpenCL's build options, and `include` lists folders.
    `types` gives dtypes names that the text can use, such as a structured one as a struct. Unless
    `checked` is false, a bad index or an integer division by zero is an `IndexError`.
    """

    def __init__(
        self,
        text: str | os.PathLike[str],
        *,
        entry: str = "",
        defines: Mapping[str, str | float] | None = None,
        types: Mapping[str, DTypeLike] | None = None,
        options: str = "",
        include: Sequence[str | os.PathLike[str]] = (),
        checked: bool = True,
    ) -> None:
        self._name = "<source>"
        self._folders = [os.path.abspath(folder) for folder in include]
        if isinstance(text, os.PathLike):
            self._name, data = os.fspath(text), Path(text).read_bytes()
            self._folders.insert(0, os.path.dirname(os.path.abspath(text)))
            text = data.decode(json.detect_encoding(data), "surrogateescape")
        elif not isinstance(text, str):
            raise TypeError(f"a source is a str or a pathlib.Path, not {type(text).__name__}")
        elif text.endswith(".cl") and "\n" not in text:
            raise SourceError(f"a str is the code itself. For a file, pass Path({text!r})")
        self.text: str = text.removeprefix("\ufeff")
        self._entry, self._options, self._checked = entry, options, checked
        self._defines = [(name, _literal(value)) for name, value in (defines or {}).items()]
        self._types = {name: for_devices(np.dtype(of)) for name, of in (types or {}).items()}
        if bad := [name for name in self._types if not re.fullmatch(r"[A-Za-z_]\w*", name)]:
            raise SourceError(f"{bad[0]!r} cannot be the name of a type")
        self._place = _callers_place()
        self._check()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_instances"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._check()

    def __repr__(self) -> str:
        return f"Source({self.text!r})"

    def _check(self) -> None:
        self._instances: dict[Dtype | None, _core.Entry] = {}
        self._generic = False
        try:
            self._instance(None)
        except SourceError:
            self._generic = "T" not in self._types and mentions_t(_COMMENT.sub(" ", self.text))
            if not self._generic:
                raise
        failures = []
        for dtype in _TRIED if self._generic else ():
            try:
                self._instance(dtype)
                return
            except SourceError as error:
                failures.append(error)
        # One that is meant for structs can only be checked at a call.
        if failures and "is not a structure" not in str(failures[0]):
            raise failures[0]

    def _any_instance(self) -> _core.Entry | None:
        return next(iter(self._instances.values()), None)

    def _instance(self, t: Dtype | None) -> _core.Entry:
        """Few devices compute in halves, so for those T is float."""
        if t not in self._instances:
            named = self._types if t is None else {**self._types, "T": FLOAT if t == HALF else t}
            self._instances[t] = self._compiled(named)
        return self._instances[t]

    def _compiled(self, named: Mapping[str, Dtype]) -> _core.Entry:
        words = set(re.findall(r"\w+", _COMMENT.sub(" ", self.text)))
        lines, complex_names = [], {dtype: name for name, dtype in COMPLEX_NAMES.items()}
        used = {name for name in COMPLEX_NAMES if words & {name + end for end in ("", *_FAMILY)}}
        if any(re.search(rf"}}\s*{name}\s*;|\w\s+{name}\s*;", self.text) for name in used):
            used.clear()  # It defines its own.
        for alias, dtype in named.items():
            name = complex_names.get(dtype) or ("half" if dtype == HALF else type_of(dtype).name)
            used |= {name} & COMPLEX_NAMES.keys()
            ends = ["", *(end for end in _FAMILY if alias + end in words)]
            lines += [f"typedef {name}{end} {alias}{end};" for end in ends]
        if len(used) > 1:
            raise SourceError("a source can use only one of cfloat and cdouble")
        if any(word.endswith(("_window", "_line")) for word in words):
            lines[:0] = [f"OSSICLE_ELEMENT({name})" for name in used]
        text = self.text.encode(errors="surrogateescape")
        label = "source-" + hashlib.sha256(text).hexdigest()[:12]
        _errors.origins[label] = _errors.Origin(self._name, self.text, self._place)
        return _core.entry_of(
            "\n".join([*lines, f'#line 1 "{label}"', ""]).encode() + text,
            self._entry,
            self._defines,
            self._folders,
            self._options,
            self._checked,
            [type_of(dtype) for dtype in named.values() if dtype.names],
            code(COMPLEX_NAMES[used.pop()]) if used else None,
        )


SourceLike: TypeAlias = str | os.PathLike[str] | Source


def source_of(given: SourceLike) -> Source:
    return given if isinstance(given, Source) else Source(given)
