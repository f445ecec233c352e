"""The programs in NumPy."""

import importlib
from collections.abc import Sequence

import numpy as np

from .common import (
    DENSITY_SCALE,
    Array,
    Ways,
    around,
    blurred,
    call_price,
    in_blocks,
    numpy_cg,
    sharpened,
)

# Elements of a temporary that stays in the cache.
BLOCK = 1 << 16


class NumPy:
    description = f"{np.__version__} on the CPU"

    def upload(self, x: Array) -> Array:
        return x

    def download(self, x: Array) -> Array:
        return np.asarray(x)

    def wait(self, _results: Sequence[Array]) -> None:
        """NumPy returns when it is done."""

    def statistics(self, x: Array) -> Ways:
        return {"plain": lambda: lambda: (x.sum(), (x * x).sum(), x.min(), x.max())}

    def filtered_sum(self, x: Array) -> Ways:
        return {"plain": lambda: lambda: ((x * x * (x < 0.5)).sum(),)}

    def drawdown(self, x: Array) -> Ways:
        return {"plain": lambda: lambda: ((np.maximum.accumulate(x) - x).max(),)}

    def option_prices(self, spots: Array) -> Ways:
        erfc = importlib.import_module("scipy.special").erfc
        return {"SciPy": lambda: lambda: (call_price(spots, np.log, erfc).sum(),)}

    def jacobi(self, grid: Array) -> Ways:
        def run() -> Sequence[Array]:
            relaxed = 0.25 * around(np.pad(grid, 1))
            return relaxed, np.abs(relaxed - grid).max()

        return {"plain": lambda: run}

    def small_cg(self, b: Array) -> Ways:
        return {"plain": lambda: lambda: (numpy_cg(b),)}

    def softmax(self, x: Array) -> Ways:
        def run() -> Sequence[Array]:
            shares, rows = np.empty_like(x), BLOCK // x.shape[1]
            for some, e in zip(in_blocks(x, rows), in_blocks(shares, rows), strict=True):
                np.exp(np.subtract(some, some.max(1, keepdims=True), out=e), out=e)
                e /= e.sum(1, keepdims=True)
            return (shares,)

        return {"in blocks": lambda: run}

    def unsharp_mask(self, image: Array) -> Ways:
        def run() -> Sequence[Array]:
            padded, sharp = np.pad(image, 2, "edge"), np.empty_like(image)
            rows = max(BLOCK // image.shape[1], 16)
            for top in range(0, len(image), rows):
                soft = blurred(padded[top : top + rows + 4])
                sharp[top : top + rows] = sharpened(image[top : top + rows], soft)
            return (sharp,)

        return {"in blocks": lambda: run}

    def nearest_centre(self, points: Array, centres: Array) -> Ways:
        def run() -> Sequence[Array]:
            squares, doubled = (centres * centres).sum(0), -2 * centres
            blocks = in_blocks(points, 4096)
            return (np.concatenate([(some @ doubled + squares).argmin(1) for some in blocks]),)

        return {"matmul, in blocks": lambda: run}

    def density(self, points: Array) -> Ways:
        def run() -> Sequence[Array]:
            # With two more coordinates, one product gives the whole exponent.
            squares, ones = (points * points).sum(1), np.ones(len(points), np.float32)
            columns = -DENSITY_SCALE * np.vstack([-2 * points.T, ones, squares])
            rows = np.column_stack([points, squares, ones])
            terms = (some @ columns for some in in_blocks(rows, max(BLOCK // len(points), 4)))
            return (np.concatenate([np.exp(each, out=each).sum(1) for each in terms]),)

        return {"matmul, in blocks": lambda: run}

    density_large = density
