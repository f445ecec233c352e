"""The skeletons. Each is a thin table over operations of the registry."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, Literal

from . import _axes, _core, _host, _views
from ._calls import Caller, Value, Way
from ._dtypes import INDEX
from ._sources import SourceLike, source_of

if TYPE_CHECKING:
    from ._array import Array

_MAP, _REDUCE = Way("map"), Way("reduce")
_STENCILS = {rank: Way("stencil", rank) for rank in (1, 2, 3)}
_BORDERS = ("constant", "clamp", "mirror", "wrap")
# Python can notice Ctrl-C between two stretches of steps.
_STEPS_AT_ONCE = 240


def count(name: str, value: Any) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << 63:
        raise ValueError(f"`{name}` must be from 0 to 2^63 - 1, not {number}")
    return number


def flags(**given: bool) -> dict[str, Any]:
    return {name: None for name, is_set in given.items() if is_set}


def _values(**given: Any) -> dict[str, Any]:
    return {name: Value(value) for name, value in given.items() if value is not None}


class Segments:
    """Cuts an array with one axis into consecutive stretches of any lengths, 0 included.

    Segment k has the elements from `offsets[k]` up to `offsets[k + 1]`. They are checked once.
    """

    def __init__(self, offsets: Any) -> None:
        self._cut(offsets, False)

    @classmethod
    def of_sizes(cls, sizes: Any) -> Segments:
        """Segments with these numbers of elements."""
        made = cls.__new__(cls)
        made._cut(sizes, True)
        return made

    def _cut(self, integers: Any, of_sizes: bool) -> None:
        is_empty = isinstance(integers, list | tuple) and not integers
        x = _host.copied([], INDEX) if is_empty else _host.operand(integers)
        if x.dtype.kind not in "iu" or x.ndim != 1:
            raise TypeError(f"segments need a list of integers, not {x.ndim} axes of {x.dtype}")
        self._tables = _core.segmentation(_host.computed(x), of_sizes)

    def __len__(self) -> int:
        return self._tables.size

    def __repr__(self) -> str:
        return f"<{len(self)} segments of {self._tables.elements} elements>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Segments, (self.offsets(),)

    def offsets(self) -> Array:
        """Each segment's first element, and then the number of elements."""
        return self._tables.offsets(INDEX)

    def sizes(self) -> Array:
        """Each segment's number of elements."""
        return self._tables.sizes(INDEX)

    def owners(self) -> Array:
        """Each element's segment."""
        return self._tables.owners(INDEX)

    def places(self) -> Array:
        """Each element's place within its segment."""
        return self._tables.places(INDEX)


def tables(segments: Any) -> _core.Segmentation:
    return (segments if isinstance(segments, Segments) else Segments(segments))._tables


class Skeleton:
    """A function in OpenCL C, and a way to apply it. Threads may share one.

    The function's parameters after the elements are the extras, which a call fills by position or
    by name. A type called `T` is found from the arguments, as NumPy would promote them.
    """

    def __init__(self, operation: str, source: SourceLike | None, settings: dict[str, Any]) -> None:
        self._caller = Caller(None if source is None else source_of(source), settings)
        if operation:
            self._caller.check(operation)

    def _call(self, way: Way, args: tuple[Any, ...], named: dict[str, Any]) -> Array:
        return self._caller(way, args, named)  # type: ignore[no-any-return]

    def _pair(self, way: Way, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Array, Array]:
        return self._caller(way, args, named)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        source = self._caller.source
        function = source._any_instance() if source else None
        if function is None:
            return f"{type(self).__name__}({source.text if source else ''})"
        parameters = ", ".join(f"{p.spelling} {p.name}" for p in function.parameters)
        return f"<{type(self).__name__} {function.result_spelling} {function.name}({parameters})>"


class Map(Skeleton):
    """Computes each element from those at its place, such as `T f(T x, T y, T a)`.

    Any parameter that takes a value may get an array, and the arrays are broadcast together. With
    `unpack`, a function that returns a struct gives a tuple with an array for each member.
    """

    def __init__(self, source: SourceLike, *, unpack: bool = False) -> None:
        super().__init__("map", source, flags(tuple=unpack))

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        return self._caller(_MAP, args, named)


class Zip(Map):
    """A Map, by the name that it has in C++ if there are several inputs."""


class Reduce(Skeleton):
    """Folds with an associative `T f(T a, T b)`, and keeps the order of the operands.

    `start` is applied once to each total. Without one, a total of no elements is an error.
    `associative` vouches for a function that looks as if it were not.
    """

    def __init__(self, source: SourceLike, start: Any = None, *, associative: bool = False) -> None:
        super().__init__("reduce", source, _values(start=start) | flags(associative=associative))

    def __call__(
        self, x: Any, /, *extras: Any, axis: Any = None, keepdims: bool = False, **named: Any
    ) -> Array:
        """Folds all elements, or along one axis or several."""
        if axis is None and not keepdims:
            return self._call(_REDUCE, (x, *extras), named)

        def fold(x: Array, over: str, tail: int) -> Array:
            way = _REDUCE if over == "all" else Way(f"reduce.{over}", 2, tail)
            return self._call(way, (x, *extras), named)

        return _axes.reduced(fold, self._caller.array(x), axis, keepdims)

    def by_key(self, keys: Any, values: Any, /, *extras: Any, **named: Any) -> tuple[Array, Array]:
        """The key and the total of each run of equal neighbouring keys."""
        return self._pair(Way("reduce.by_key"), (keys, values, *extras), named)

    def by_index(self, bins: Any, values: Any, size: int, /, *extras: Any, **named: Any) -> Array:
        """A total for each of `size` bins. Values whose bins are not among them are left out."""
        way = Way("reduce.by_index", settings=(("bins", count("size", size)),))
        return self._call(way, (bins, values, *extras), named)

    def segments(self, x: Any, segments: Any, /, *extras: Any, **named: Any) -> Array:
        """A total for each of the `Segments`."""
        return self._call(Way("reduce.segments"), (x, tables(segments), *extras), named)


class Scan(Skeleton):
    """The running totals of an associative `T f(T a, T b)`.

    Each includes its own element. A call with a `start` begins with that, and leaves it out.
    """

    def __init__(self, source: SourceLike, *, associative: bool = False) -> None:
        super().__init__("scan", source, flags(associative=associative))

    def _scan(self, way: Way, args: tuple[Any, ...], start: Any, named: dict[str, Any]) -> Array:
        return self._call(way._replace(settings=tuple(_values(start=start).items())), args, named)

    def __call__(
        self, x: Any, /, *extras: Any, axis: int | None = None, start: Any = None, **named: Any
    ) -> Array:
        """Scans along an axis, or else the flattened array."""

        def scan(x: Array, over: str) -> Array:
            way = Way("scan", 1) if over == "all" else Way("scan.rows", 2)
            return self._scan(way, (x, *extras), start, named)

        return _axes.along(scan, self._caller.array(x), axis)

    def by_key(
        self, keys: Any, values: Any, /, *extras: Any, start: Any = None, **named: Any
    ) -> Array:
        """Begins anew with each run of equal neighbouring keys."""
        return self._scan(Way("scan.by_key"), (keys, values, *extras), start, named)

    def segments(
        self, x: Any, segments: Any, /, *extras: Any, start: Any = None, **named: Any
    ) -> Array:
        """Begins anew with each of the `Segments`."""
        return self._scan(Way("scan.segments"), (x, tables(segments), *extras), start, named)


class Filter(Skeleton):
    """Keeps the elements for which `bool f(T x)` is true, in order and along one axis."""

    def __init__(self, source: SourceLike) -> None:
        super().__init__("filter", source, {})

    def __call__(self, x: Any, /, *extras: Any, **named: Any) -> Array:
        return self._call(Way("filter"), (x, *extras), named)

    def partition(self, x: Any, /, *extras: Any, **named: Any) -> tuple[Array, Array]:
        """The elements that pass, and the rest."""
        return self._pair(Way("filter.partition"), (x, *extras), named)

    def by_key(self, keys: Any, values: Any, /, *extras: Any, **named: Any) -> tuple[Array, Array]:
        """The keys that pass, and their values."""
        return self._pair(Way("filter.by_key"), (keys, values, *extras), named)

    def find(self, x: Any, /, *extras: Any, **named: Any) -> int | None:
        """The flat position of the first element that passes."""
        place = int(self._call(Way("filter.find"), (x, *extras), named))
        return place if place >= 0 else None


class Unique(Skeleton):
    """Keeps the first of each run of equal neighbours. A `bool f(T a, T b)` may say what is."""

    def __init__(self, source: SourceLike | None = None) -> None:
        super().__init__("unique", source, {})

    def __call__(self, x: Any, /, *extras: Any, **named: Any) -> Array:
        return self._call(Way("unique"), (x, *extras), named)


class Histogram(Skeleton):
    """Counts the elements in each bin. `long f(T x)` gives the bin; those out of range are lost."""

    def __init__(self, source: SourceLike) -> None:
        super().__init__("", source, {})
        Caller(self._caller.source, {"bins": 1}).check("histogram")

    def __call__(
        self, x: Any, bins: int, /, *extras: Any, weights: Any = None, **named: Any
    ) -> Array:
        """With `weights`, it adds those up instead."""
        name, inputs = (
            ("histogram", (x,)) if weights is None else ("histogram.weighted", (x, weights))
        )
        way = Way(name, settings=(("bins", count("bins", bins)),))
        return self._call(way, (*inputs, *extras), named)


class Stencil(Skeleton):
    """Computes each cell of an array with up to three axes from the cells around it.

    `T f(T_window w)` reads them as `at(w, dx, dy)`, where dx counts along the last axis. Beyond a
    "constant" border they are `fill`. `reach` bounds offsets that depend on arguments or data.
    """

    def __init__(
        self,
        source: SourceLike,
        *,
        border: Literal["clamp", "constant", "mirror", "wrap"] | None = None,
        fill: Any = None,
        reach: int | None = None,
        unpack: bool = False,
    ) -> None:
        settings = _values(fill=fill) | flags(tuple=unpack)
        if border is not None:
            if border not in _BORDERS or (fill is not None and border != "constant"):
                raise ValueError(f"`border` is one of {_BORDERS}, and only the first has a `fill`")
            settings["border"] = _BORDERS.index(border)
        if reach is not None:
            settings["reach"] = count("reach", reach)
        super().__init__("stencil", source, settings)

    @staticmethod
    def _rank(x: Array) -> int:
        if x.ndim not in _STENCILS:
            raise ValueError(f"a Stencil takes arrays with 1 to 3 axes, not {x.ndim}")
        return x.ndim

    def __call__(self, x: Any, /, *args: Any, **named: Any) -> Any:
        x = self._caller.array(x)
        return self._caller(_STENCILS[self._rank(x)], (x, *args), named)

    def iterate(self, fields: Any, steps: int, /, *args: Any, **named: Any) -> Any:
        """The array after so many steps. A function that returns a struct advances a tuple."""
        many = isinstance(fields, tuple)
        now = (
            [_host.operand(x)._copy() for x in fields]
            if many
            else [self._caller.array(fields)._copy()]
        )
        args = tuple(_host.operand(v) if getattr(v, "ndim", 0) > 0 else v for v in args)
        left = count("steps", steps)
        while True:
            some = min(left, _STEPS_AT_ONCE)
            settings = (("steps", some), ("fields", len(now)))
            self._caller(
                Way("stencil.iterate", self._rank(now[0]), 1, settings), (*now, *args), named
            )
            left -= some
            if left == 0:
                return tuple(now) if many else now[0]
            _core.current().finish()


class AllPairs(Skeleton):
    """Combines each row of one matrix with each column of another.

    Either `R f(T_line row, T_line column)` does that itself, or a `Reduce` folds what
    `R f(T a, T b)` gives for the elements at each place, which is faster.
    """

    def __init__(self, source: SourceLike | Map, reduce: Reduce | None = None) -> None:
        function = source._caller.source if isinstance(source, Map) else source
        self._way = Way("all_pairs" if reduce is None else "all_pairs.fold")
        super().__init__("all_pairs" if reduce is None else "zip", function, {})
        if reduce is not None:
            if not isinstance(reduce, Reduce):
                raise TypeError(f"`reduce` must be a Reduce, not {type(reduce).__name__}")
            self._caller.settings["reduce"] = reduce._caller.source
            if "start" in reduce._caller.settings:
                self._caller.settings["start"] = reduce._caller.settings["start"]

    def __call__(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> Array:
        return self._call(self._way, (a, b, *extras), named)


class Accumulate(Skeleton):
    """Folds a stream of frames into an array, many in one pass.

    The function is `T f(T cell, Index i, ...)`, with an `IndexPoint` for two or three axes. Its
    extras are the frame.
    """

    def __init__(self, source: SourceLike) -> None:
        super().__init__("accumulate", source, {})

    def __call__(self, target: Array, /, *frame: Any, **named: Any) -> None:
        if not isinstance(target, _core.Tensor):
            raise TypeError("the target is changed in place, so it must be an ossicle.Array")
        self._caller(Way("accumulate"), (target, *frame), named)


class Sort(Skeleton):
    """Sorts stably, and searches and merges what is sorted.

    A `bool f(T a, T b)` may say whether a comes before b. Without one, NaNs come last.
    """

    def __init__(self, source: SourceLike | None = None, *, descending: bool = False) -> None:
        super().__init__("sort", source, flags(descending=descending))

    def __call__(self, x: Any, /, *extras: Any, axis: int | None = -1, **named: Any) -> Array:
        """Sorts along an axis, or with None the flattened array."""

        def sort(x: Array, over: str) -> Array:
            if over == "all":
                return self._call(Way("sort", 1), (x, *extras), named)
            return _views.reshape(self._call(Way("sort.rows", 2), (x, *extras), named), x.shape)

        return _axes.along(sort, self._caller.array(x), axis)

    def top(self, x: Any, k: int, /, *extras: Any, axis: int | None = -1, **named: Any) -> Array:
        """The first k of the sort, or all if there are fewer."""
        first = (("first", count("k", k)),)

        def top(x: Array, over: str) -> Array:
            if over == "all":
                return self._call(Way("top", 1, 1, first), (x, *extras), named)
            rows = self._call(Way("top.rows", 2, 1, first), (x, *extras), named)
            return _views.reshape(rows, (*x.shape[:-1], min(k, x.shape[-1])))

        return _axes.along(top, self._caller.array(x), axis)

    def by_key(self, keys: Any, values: Any, /, *extras: Any, **named: Any) -> tuple[Array, Array]:
        """Sorts all the keys, and moves the values with them."""
        return self._pair(Way("sort.by_key"), (keys, values, *extras), named)

    def top_by_key(
        self, keys: Any, values: Any, k: int, /, *extras: Any, **named: Any
    ) -> tuple[Array, Array]:
        """The first k keys of the sort, and their values."""
        way = Way("top.by_key", settings=(("first", count("k", k)),))
        return self._pair(way, (keys, values, *extras), named)

    def segments(self, x: Any, segments: Any, /, *extras: Any, **named: Any) -> Array:
        """Sorts each of the `Segments`."""
        return self._call(Way("sort.segments"), (x, tables(segments), *extras), named)

    def lower_bound(self, keys: Any, queries: Any, /, *extras: Any, **named: Any) -> Array:
        """For each query, how many of the sorted keys come before it."""
        return self._call(Way("lower_bound"), (keys, queries, *extras), named)

    def upper_bound(self, keys: Any, queries: Any, /, *extras: Any, **named: Any) -> Array:
        """For each query, how many of the sorted keys do not come after it."""
        return self._call(Way("upper_bound"), (keys, queries, *extras), named)

    def merge(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> Array:
        """Merges two sorted lists."""
        return self._call(Way("merge"), (a, b, *extras), named)

    def merge_by_key(
        self, keys_a: Any, values_a: Any, keys_b: Any, values_b: Any, /, *extras: Any, **named: Any
    ) -> tuple[Array, Array]:
        """Merges two sorted lists of keys, with their values."""
        return self._pair(Way("merge.by_key"), (keys_a, values_a, keys_b, values_b, *extras), named)

    def set_union(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> Array:
        """What is in either of two sorted lists."""
        return self._call(Way("set_union"), (a, b, *extras), named)

    def set_intersection(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> Array:
        """What is in both."""
        return self._call(Way("set_intersection"), (a, b, *extras), named)

    def set_difference(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> Array:
        """What is only in the first."""
        return self._call(Way("set_difference"), (a, b, *extras), named)

    def set_symmetric_difference(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> Array:
        """What is only in one."""
        return self._call(Way("set_symmetric_difference"), (a, b, *extras), named)

    def join(self, a: Any, b: Any, /, *extras: Any, **named: Any) -> tuple[Array, Array]:
        """The positions in two sorted lists of all equal pairs."""
        return self._pair(Way("join"), (a, b, *extras), named)
