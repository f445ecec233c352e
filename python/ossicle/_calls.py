"""From the arguments of a skeleton's call to a plan for an operation of the registry."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _core, _host, _records
from ._dtypes import FLOAT, HALF, INDEX, Dtype, adopted, dtype_of, exactly, type_of
from ._elementwise import SCALARS, assign, converted, promoted
from ._sources import Source, mentions_t

# The results of these have the type that the function returns, and of the next no input's type.
_OF_THE_FUNCTION = ("map", "stencil", "all_pairs", "all_pairs.fold")
_COUNTING = ("histogram", "histogram.weighted", "lower_bound", "upper_bound", "join", "filter.find")
_IN_PLACE = ("accumulate", "stencil.iterate")
_RESHAPING = ("map", "reduce", "reduce.rows", "reduce.columns", "scan.rows")
_MOST_PLANS = 256


class Way(NamedTuple):
    """All that a plan depends on, but for the arguments' types."""

    operation: str
    # For the inputs that are broadcast, as in core/plan.hpp.
    rank: int = 0
    tail: int = 1
    settings: tuple[tuple[str, Any], ...] = ()


class Value:
    """A setting whose type is yet to be found."""

    def __init__(self, value: Any) -> None:
        self.value = np.asarray(value)[()] if isinstance(value, _core.Tensor) else value
        # Unlike the values, this tells 0.0 from -0.0.
        is_numpy = isinstance(self.value, np.generic | np.ndarray)
        self._key = repr((self.value.dtype, self.value.tobytes()) if is_numpy else self.value)

    def __call__(self, of: _core.Type) -> bytes:
        return exactly(dtype_of(of), self.value)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._key == other._key


@dataclass
class _Slot:
    """An argument, in the library's order."""

    name: str
    # Its place among the call's values.
    place: int
    # The source that has its parameter, and the parameter's place there.
    owner: Source | None = None
    number: int = 0
    is_input: bool = False
    is_common: bool = True
    # Whether it takes part in choosing T. Without a function, T is the type of the keys.
    is_generic: bool = False
    parameter: _core.Parameter | None = None

    def takes_value(self) -> bool:
        return not self.is_input and self.parameter is not None and self.parameter.kind == "value"


def _cast(x: Any, dtype: Dtype) -> Any:
    relay = _records.relaying(x.dtype, dtype) if x.dtype != dtype else None
    return relay(x) if relay else converted(x, dtype)


def _has_axes(value: Any, parameter: _core.Parameter) -> bool:
    if isinstance(value, list | tuple):
        return parameter.type.kind == "number" or all(isinstance(v, tuple) for v in value)
    return getattr(value, "ndim", 0) > 0


def _single(value: Any, parameter: _core.Parameter, is_generic: bool) -> Any:
    """As a NumPy scalar. Plans go by classes, and a list or an ndarray may also have axes."""
    if isinstance(value, np.ndarray):
        return value[()]
    if is_generic:
        raise TypeError(f"`{parameter.name}` takes a number or a NumPy scalar")
    dtype = dtype_of(parameter.type)
    return np.frombuffer(exactly(dtype, value), dtype)[0]


def _holds(dtype: Dtype, values: Any) -> bool:
    """Python's numbers have no width of their own."""
    if dtype.names:
        return True
    found = np.asarray(values)
    return found.size == 0 or "biufc".find(found.dtype.kind) in range("biufc".find(dtype.kind) + 1)


def _taken(slot: _Slot, value: Any) -> Any:
    """An array of ours, or what is passed as it is."""
    parameter = slot.parameter
    if isinstance(value, _core.Tensor | _core.Segmentation):
        return value
    if parameter is not None and parameter.written and parameter.kind != "local":
        raise TypeError(f"the function writes to `{slot.name}`, which must be an ossicle.Array")
    if parameter is not None and (parameter.kind == "local" or slot.takes_value()):
        if _has_axes(value, parameter):
            raise TypeError(f"`{slot.name}` takes one value, not an array")
        is_plain = parameter.kind == "local" or isinstance(value, SCALARS)
        return value if is_plain else _single(value, parameter, slot.is_generic)
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, list | tuple) and parameter is not None and not slot.is_generic:
        dtype = adopted(parameter.type)
        return _host.copied(value, dtype if _holds(dtype, value) else None, passing=True)
    return _host.operand(value)


class Caller:
    """Calls operations with one function, or none, and remembers the plans."""

    def __init__(self, source: Source | None, settings: Mapping[str, Any] | None = None) -> None:
        self.source, self.settings = source, dict(settings or {})
        self._runs: dict[object, Callable[..., Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Caller, (self.source, self.settings)

    def check(self, operation: str) -> None:
        """Raises SourceError if the function has not the form that the operation needs."""
        function = self.source._any_instance() if self.source else None
        if function is not None:
            _core.check(_core.operation(operation), function, self.settings)

    def array(self, x: Any) -> Any:
        """For the function's first parameter."""
        if isinstance(x, list | tuple) and self.source is not None:
            first = self._parameters(self.source, [x])[0]
            first.is_input = True
            return _taken(first, x)
        return _host.operand(x)

    def __call__(self, way: Way, args: tuple[Any, ...], named: Mapping[str, Any]) -> Any:
        tag, values = ((way, *named), (*args, *named.values())) if named else (way, args)
        run = self._runs.get(_core.key(tag, values))
        if run is None:
            slots = self._slots(way, values, list(named))
            in_order = sorted(slots, key=lambda slot: slot.place)
            values = tuple(_taken(slot, values[slot.place]) for slot in in_order)
            key = _core.key(tag, values)
            run = self._runs.get(key) or _Binding(self, way, slots, values).run()
            if len(self._runs) >= _MOST_PLANS:
                self._runs.clear()
            self._runs[key] = run
        return run(*values)

    def _parameters(self, source: Source | None, values: Sequence[Any]) -> list[_Slot]:
        if source is None:
            return []
        function = source._any_instance()
        if function is None:
            records = [v for v in values if getattr(getattr(v, "dtype", None), "names", None)]
            function = source._instance(_host.operand(records[0]).dtype if records else FLOAT)
        return [
            _Slot(p.name, -1, source, k, False, True, source._generic and mentions_t(p.spelling), p)
            for k, p in enumerate(function.parameters)
        ]

    def _slots(self, way: Way, values: Sequence[Any], names: list[str]) -> list[_Slot]:
        operation = _core.operation(way.operation)
        given = len(values) - len(names)
        parameters, slots = self._parameters(self.source, values), []
        is_open = operation.more_inputs or way.operation == "map"
        for name, is_seen, is_common in [] if is_open else operation.inputs:
            slot = parameters.pop(0) if is_seen and parameters else _Slot(name, -1)
            slot.is_input, slot.is_common = True, is_common
            slot.is_generic |= is_seen and self.source is None
            slots.append(slot)
        if not is_open:
            slots += self._parameters(self.settings.get("reduce"), values)[2:]
            parameters = [slot for slot in parameters if slot.number >= operation.parameters]
        slots += parameters
        if given > len(slots):
            raise TypeError(f"the call takes {len(slots)} arguments, but {given} were given")
        for place, slot in enumerate(slots[:given]):
            slot.place = place
        for place, name in enumerate(names, given):
            free = [slot for slot in slots if slot.name == name and slot.place < 0]
            if not free:
                known = any(slot.name == name for slot in slots)
                raise TypeError(
                    f"`{name}` is given twice" if known else f"no parameter is `{name}`"
                )
            free[0].place = place
        if missing := [f"`{slot.name}`" for slot in slots if slot.place < 0]:
            raise TypeError(f"the call has no argument for {', '.join(missing)}")
        # The inputs are the parameters up to the last that has an element of an array.
        is_input = False
        for slot in reversed(slots) if is_open else ():
            p = slot.parameter
            if p is not None:
                is_input |= p.kind == "window" or slot.number == 0
                is_input |= p.kind == "value" and _has_axes(values[slot.place], p)
            slot.is_input = is_input
            if is_input and p is not None and p.kind not in ("value", "window") and slot.number > 0:
                raise TypeError(
                    f"the parameters that get elements of arrays must come before `{slot.name}`"
                )
        return slots


class _Binding:
    """Works out one plan, and what has to happen before and after it."""

    def __init__(self, caller: Caller, way: Way, slots: list[_Slot], values: Sequence[Any]) -> None:
        self.way, self.slots, self.values = way, slots, values
        self.settings = {**caller.settings, **dict(way.settings)}
        self.fields = self.settings.pop("fields", 1) if way.operation in _IN_PLACE else 0
        self.t = self._common_type()
        self.function = self._instance(caller.source)
        if "reduce" in self.settings:
            self.settings["reduce"] = self._instance(self.settings["reduce"])
        for slot in slots:
            function = self._instance(slot.owner)
            slot.parameter = function.parameters[slot.number] if function else None

    def _is_written(self, slot: _Slot) -> bool:
        p = slot.parameter
        is_extra = p is not None and p.written and p.kind != "local"
        return is_extra or any(slot is field for field in self.slots[: self.fields])

    def _common_type(self) -> Dtype:
        generic = [
            s
            for s in self.slots
            if s.is_generic and (not s.parameter or s.parameter.kind != "local")
        ]
        deciding = [slot for slot in generic if self._is_written(slot)] or generic
        values = [self.values[slot.place] for slot in deciding]
        arrays = [value for value in values if isinstance(value, _core.Tensor)]
        if records := [x.dtype for x in arrays if x.dtype.names]:
            return records[0]
        numbers = [value for value in values if isinstance(value, (_core.Tensor, *SCALARS))]
        return promoted(numbers) if numbers else FLOAT

    def _instance(self, source: Source | None) -> _core.Entry | None:
        if source is None:
            return None
        if source._generic and not any(slot.is_generic for slot in self.slots):
            raise TypeError("no argument tells what T is. Give it as Source(..., types={'T': ...})")
        return source._instance(self.t if source._generic else None)

    def _dtypes(self, slot: _Slot, value: Any) -> tuple[Dtype, Dtype, _core.Type]:
        """What the argument counts as, and how it is passed."""
        p = slot.parameter
        if p is not None and p.type.kind != "nothing":
            passed = adopted(p.type)
            return self.t if slot.is_generic and self.t == HALF else passed, passed, p.type
        own: Dtype = self.t if slot.is_generic else promoted([value])
        passed = FLOAT if own == HALF and p is None else own
        return own, passed, type_of(passed)

    def _operand(self, slot: _Slot) -> tuple[_core._Operand, Callable[[Any], Any] | None]:
        """Also what turns the value into an array that the plan takes, if anything must."""
        value, p = self.values[slot.place], slot.parameter
        if isinstance(value, _core.Segmentation):
            return ("segments", type_of(INDEX), 1, 1, None), None
        if p is not None and p.kind in ("image", "sampler"):
            raise TypeError(f"`{slot.name}` is `{p.spelling}`, which Python cannot pass")
        if p is not None and p.kind == "local":
            return ("local", type_of(INDEX), 0, 0, None), None
        own, dtype, of = self._dtypes(slot, value)
        is_array = isinstance(value, _core.Tensor)
        if slot.takes_value():
            if not is_array:
                dtype, of = (FLOAT, type_of(FLOAT)) if dtype == HALF else (dtype, of)
                return ("value", of, 0, 0, partial(exactly, dtype)), None
            if value.ndim > 0:
                raise TypeError(f"`{slot.name}` takes one value, not an array")
            if of.kind == "number" and value.dtype.kind in "biuf":
                # The library converts it.
                dtype = FLOAT if value.dtype == HALF else value.dtype
                of = type_of(dtype)
        elif not is_array and not slot.is_input:
            raise TypeError(f"`{slot.name}` takes an array, not {type(value).__name__}")
        role, rank = self._role(slot, getattr(value, "ndim", 0))
        operand = (role, of, rank, self.way.tail if role == "common" else 1, None)
        if not is_array:
            return operand, lambda number: _host.filled((), exactly(dtype, number), dtype)
        if value.dtype == dtype:
            return operand, None
        fits = (
            _records.relaying(value.dtype, dtype)
            if dtype.names or value.dtype.names
            else np.can_cast(value.dtype, dtype)
        )
        if not fits or (self._is_written(slot) and value.dtype != own and not dtype.names):
            wanted = f"`{p.spelling}`, which is {dtype}" if p else dtype
            advice = "" if dtype.names else f". Convert it with astype('{dtype}')"
            raise TypeError(f"`{slot.name}` is {wanted}, but got {value.dtype}{advice}")
        return operand, partial(_cast, dtype=dtype)

    def _role(self, slot: _Slot, ndim: int) -> tuple[str, int]:
        p = slot.parameter
        if slot.is_input:
            if self._is_written(slot):
                return "target", min(max(ndim, 1), 3)
            return ("common", self.way.rank) if slot.is_common else ("own", ndim if ndim < 3 else 0)
        if p is None or p.kind == "value":
            return "scalar", 0
        if p.view_rank not in (0, ndim):
            raise ValueError(f"`{slot.name}` is `{p.spelling}`, but got an array with {ndim} axes")
        return "out" if p.written else "own", p.view_rank

    def _origin(self, k: int, count: int) -> Dtype | None:
        """The dtype that result k should have, if its type alone does not tell."""
        name = self.way.operation
        if name in _OF_THE_FUNCTION:
            is_t = self.function is not None and mentions_t(self.function.result_spelling)
            return HALF if is_t and self.t == HALF else None
        if name in _COUNTING:
            return None
        inputs = [slot for slot in self.slots if slot.is_input]
        seen = [slot for slot in inputs if slot.owner or slot.is_generic]
        slot = inputs[k] if count > 1 and name != "filter.partition" else seen[0]
        return self._dtypes(slot, self.values[slot.place])[0]

    def run(self) -> Callable[..., Any]:
        operands, before = zip(*map(self._operand, self.slots), strict=True)
        inputs = []
        for slot, (role, of, rank, *_) in zip(self.slots, operands, strict=True):
            ndim = getattr(self.values[slot.place], "ndim", int(role == "segments"))
            if slot.is_input:
                inputs.append((of, rank or max(ndim, 1) if role == "common" else ndim))
        name = "zip" if self.way.operation == "map" and len(inputs) > 1 else self.way.operation
        call = _core.prepare(_core.operation(name), self.function, self.settings, inputs)
        if sum(in_place for *_, in_place in call.results) != self.fields:
            raise TypeError(f"the function advances {len(call.results)} arrays, not {self.fields}")
        outcomes, narrowed = [], []
        for k, (of, rank, like, _) in enumerate([] if self.fields else call.results):
            origin = self._origin(k, len(call.results))
            narrowed.append(origin is not None and origin == HALF)
            dtype = adopted(of) if origin is None or narrowed[k] else origin
            outcomes.append((dtype, of, rank, like))
        plan = _core.plan(call, list(operands), outcomes, self.way.operation in _RESHAPING)
        places = [slot.place for slot in self.slots]
        written = [k for k, slot in enumerate(self.slots) if self._is_written(slot)]
        if not written and not any(before) and not any(narrowed):
            return plan if places == sorted(places) else lambda *v: plan(*[v[k] for k in places])
        run = partial(_run_around, plan, places, before, written, narrowed)
        # A view is written back whole, and another thread might be changing the rest of it.
        return (lambda *values: _core.as_sole_writer(partial(run, *values))) if written else run


def _run_around(
    plan: Callable[..., Any],
    places: Sequence[int],
    before: Sequence[Callable[[Any], Any] | None],
    written: Sequence[int],
    narrowed: Sequence[bool],
    *values: Any,
) -> Any:
    given = [values[place] for place in places]
    passed = [v if change is None else change(v) for v, change in zip(given, before, strict=True)]
    for k in written:
        if not given[k]._writable:
            raise ValueError("the function writes to an array that is read-only")
        if any(
            j < k and given[j]._shares_with(given[k]) and (given[j]._whole or given[k]._whole)
            for j in written
        ):
            raise ValueError("the function would write to one array through two arguments")
        passed[k] = passed[k] if passed[k]._whole else passed[k]._copy()
    results = plan(*passed)
    for k in written:
        if passed[k] is not given[k]:
            assign(given[k], _cast(passed[k], given[k].dtype))
    if len(narrowed) > 1:
        return tuple(converted(x, HALF) if n else x for x, n in zip(results, narrowed, strict=True))
    return converted(results, HALF) if any(narrowed) else results
