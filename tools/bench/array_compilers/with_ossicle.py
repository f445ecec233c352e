"""The programs in Ossicle's Python package: as NumPy says them, and with Stencils and AllPairs."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from .common import (
    CG_ITERATIONS,
    DENSITY_SCALE,
    Array,
    Ways,
    around,
    blurred,
    call_price,
    density_of,
    distances_by_product,
    sharpened,
)

AROUND = "(at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1))"


def ways(**runs: Callable[[], Sequence[Array]]) -> Ways:
    return {name: partial(lambda run: run, run) for name, run in runs.items()}


class Ossicle:
    def __init__(self) -> None:
        self.oss = oss = importlib.import_module("ossicle")
        self.description = f"{oss.__version__} on {oss.Context.current().devices[0].name}"
        self.distances = oss.AllPairs(
            "T f(T a, T b) { return (a - b) * (a - b); }",
            oss.Reduce("T f(T a, T b) { return a + b; }", start=0),
        )

    def upload(self, x: Array) -> Array:
        return self.oss.asarray(x)

    def download(self, x: Array) -> Array:
        return np.asarray(x)

    def wait(self, results: Sequence[Array]) -> None:
        """Totals come to the host, as in ossicle-bench."""
        if len([float(x) for x in results if x.ndim == 0]) < len(results):
            self.oss.finish()

    def stencil(self, cell: str, border: str) -> Callable[[Array], Array]:
        source = f"T f(T_window w) {{ return {cell}; }}"
        made: Callable[[Array], Array] = self.oss.Stencil(source, border=border)
        return made

    def statistics(self, x: Array) -> Ways:
        return ways(NumPy=lambda: (x.sum(), (x * x).sum(), x.min(), x.max()))

    def filtered_sum(self, x: Array) -> Ways:
        return ways(NumPy=lambda: ((x[x < 0.5] ** 2).sum(),))

    def drawdown(self, x: Array) -> Ways:
        return ways(NumPy=lambda: ((np.maximum.accumulate(x) - x).max(),))

    def option_prices(self, spots: Array) -> Ways:
        return ways(NumPy=lambda: (call_price(spots, np.log, self.oss.erfc).sum(),))

    def jacobi(self, grid: Array) -> Ways:
        def run(relax: Callable[[Array], Array]) -> Sequence[Array]:
            relaxed = relax(grid)
            return relaxed, abs(relaxed - grid).max()

        return ways(
            NumPy=partial(run, lambda u: 0.25 * around(np.pad(u, 1))),
            Stencil=partial(run, self.stencil(f"0.25f * {AROUND}", "constant")),
        )

    def small_cg(self, b: Array) -> Ways:
        def solve(poisson: Callable[[Array], Array]) -> Sequence[Array]:
            x, r, p, rr = np.zeros_like(b), b, b, (b * b).sum()
            for _ in range(CG_ITERATIONS):
                q = poisson(p)
                alpha = rr / (p * q).sum()
                x = x + alpha * p
                r = r - alpha * q
                previous, rr = rr, (r * r).sum()
                p = r + rr / previous * p
            return (x,)

        return ways(
            NumPy=partial(solve, lambda p: 4 * p - around(np.pad(p, 1))),
            Stencil=partial(solve, self.stencil(f"4 * at(w, 0, 0) - {AROUND}", "constant")),
        )

    def softmax(self, x: Array) -> Ways:
        def run() -> Sequence[Array]:
            e = np.exp(x - x.max(axis=1, keepdims=True))
            return (e / e.sum(axis=1, keepdims=True),)

        return ways(NumPy=run)

    def unsharp_mask(self, image: Array) -> Ways:
        taps = "(at(w, {}) + at(w, {}) + 4 * (at(w, {}) + at(w, {})) + 6 * at(w, 0, 0)) / 16"
        across, down = (
            self.stencil(taps.format(*map(place.format, (-2, 2, -1, 1))), "clamp")
            for place in ("{}, 0", "0, {}")
        )
        return ways(
            NumPy=lambda: (sharpened(image, blurred(np.pad(image, 2, "edge"))),),
            Stencil=lambda: (sharpened(image, down(across(image))),),
        )

    def nearest_centre(self, points: Array, centres: Array) -> Ways:
        return ways(
            NumPy=lambda: (distances_by_product(points, centres).argmin(1),),
            AllPairs=lambda: (self.distances(points, centres).argmin(1),),
        )

    def density(self, points: Array) -> Ways:
        return ways(
            NumPy=lambda: (density_of(points, points.T, np.exp),),
            AllPairs=lambda: (np.exp(-DENSITY_SCALE * self.distances(points, points.T)).sum(1),),
        )

    density_large = density
