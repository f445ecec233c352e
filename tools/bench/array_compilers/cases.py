"""The inputs of the programs, and what must come of them. Sizes are those of ossicle-bench."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from .common import (
    CENTRE_AXES,
    CENTRES,
    CG_SIDE,
    SOFTMAX_COLUMNS,
    Array,
    around,
    blurred,
    call_price,
    density_of,
    distances_by_product,
    in_blocks,
    numpy_cg,
    sharpened,
)


@dataclass
class Case:
    given: list[Array]
    # Each result, and how far from it an element may lie: one number, or one for each element.
    expected: list[tuple[Array, Array]]
    kind: type[np.generic] = np.float32

    def check(self, results: Sequence[Array]) -> None:
        for found, (wanted, tolerance) in zip(results, self.expected, strict=True):
            if found.shape != np.shape(wanted) or not np.issubdtype(found.dtype, self.kind):
                raise ValueError(f"wrong result: {found.dtype} of shape {found.shape}")
            is_near = np.abs(found - wanted) <= tolerance
            if not is_near.all():
                i = is_near.argmin()
                values = f"{found.flat[i]:.9g} instead of {np.ravel(wanted)[i]:.9g}"
                raise ValueError(f"wrong result: element {i} is {values}")


def uniform(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape, dtype=np.float32)


def positive_sum(total: float) -> tuple[Array, float]:
    return total, 1e-4 * (total + 1)


def grid_sides(cells: int) -> tuple[int, int]:
    """As `sides_for` in grids.hpp."""
    if cells.bit_count() == 1:
        power = cells.bit_length() - 1
        return 1 << power // 2, 1 << (power + 1) // 2
    side = (math.isqrt(cells) - 1) | 1
    return side, side


def statistics_case(size: int) -> Case:
    x = uniform(size)
    # Every long stretch has the same extremes, so two that occur once are put in.
    x[size // 3 * 2], x[-1] = -0.25, 1.25
    sums = [positive_sum(terms.sum(dtype=np.float64)) for terms in (x, x * x)]
    return Case([x], [*sums, (x.min(), 0), (x.max(), 0)])


def filtered_sum_case(size: int) -> Case:
    x = uniform(size)
    return Case([x], [positive_sum((x * x * (x < 0.5)).sum(dtype=np.float64))])


def drawdown_case(size: int) -> Case:
    walk = np.cumsum(uniform(size) - 0.5)
    return Case([walk], [((np.maximum.accumulate(walk) - walk).max(), 0)])


def option_prices_case(size: int) -> Case:
    # NumPy has no erfc. With spots in whole cents, the reference needs few calls of Python's.
    cents = np.random.default_rng(1).integers(5000, 15000, size, dtype=np.int32)
    counts = np.bincount(cents).tolist()
    total = sum(n * call_price(c / 100, math.log, math.erfc) for c, n in enumerate(counts) if n)
    return Case([cents.astype(np.float32) / 100], [positive_sum(total)])


def jacobi_case(size: int) -> Case:
    grid = uniform(*grid_sides(size))
    relaxed = 0.25 * around(np.pad(grid, 1))
    return Case([grid], [(relaxed, 1e-6), (np.abs(relaxed - grid).max(), 1e-6)])


def small_cg_case(_size: int) -> Case:
    # Float's rounding moves a cell by about 1e-5 of the largest at most, and one iteration more or
    # less by over 2e-4.
    b = 4 * uniform(CG_SIDE, CG_SIDE) - 2
    solution = numpy_cg(b.astype(np.float64))
    return Case([b], [(solution, 1e-4 * np.abs(solution).max())])


def softmax_rows(size: int) -> int:
    return max(size // SOFTMAX_COLUMNS, 1)


def softmax_case(size: int) -> Case:
    # Neighbouring rows lie so far apart that exp leaves float's range with the wrong maximum.
    x = 8 * uniform(softmax_rows(size), SOFTMAX_COLUMNS)
    x[0::3] -= 120
    x[2::3] += 120
    shares = np.exp(x - x.max(1, keepdims=True))
    shares /= shares.sum(1, keepdims=True, dtype=np.float64)
    return Case([x], [(shares, 2e-5 * shares)])


def unsharp_mask_case(size: int) -> Case:
    image = uniform(*grid_sides(size))
    return Case([image], [(sharpened(image, blurred(np.pad(image, 2, "edge"))), 2e-6)])


def nearest_points(size: int) -> int:
    return max(size // 64, 1)


def nearest_centre_case(size: int) -> Case:
    # Sums of products of eighths are exact, so every way finds the same centre, and the first of
    # two that are as near.
    eighths = np.floor(32 * uniform(CENTRES + nearest_points(size), CENTRE_AXES) - 16) / 8
    points, centres = eighths[CENTRES:], eighths[:CENTRES].T.copy()
    labels = [distances_by_product(some, centres).argmin(1) for some in in_blocks(points, 4096)]
    return Case([points, centres], [(np.concatenate(labels), 0)], np.signedinteger)


def density_points(factor: int, size: int) -> int:
    return math.isqrt(factor * factor * size)


def density_case(factor: int, size: int) -> Case:
    # A reference for every point would take minutes at full size. So there is one for a fixed
    # sample, evenly spread from the first point to the last. The other sums need only lie between
    # 1 and the number of points.
    count = density_points(factor, size)
    points = uniform(count, 3)
    exact = points.astype(np.float64)
    columns = exact.T.copy()
    # The more terms a sum in float has, the more it rounds away.
    share = 2e-5 + 4e-10 * count
    wanted = np.full(count, (count + 1) / 2)
    tolerance = np.full(count, (count - 1) / 2 + share * count)
    for i in np.linspace(0, count - 1, min(count, 509)).round().astype(int):
        wanted[i] = density_of(exact[i : i + 1], columns, np.exp)[0]
        tolerance[i] = share * wanted[i]
    return Case([points], [(wanted, tolerance)])


@dataclass
class Program:
    case: Callable[[int], Case]
    # What ossicle-bench reports for its row at a size.
    elements: Callable[[int], int] = lambda size: size


def grid_cells(size: int) -> int:
    return math.prod(grid_sides(size))


def density(factor: int) -> Program:
    return Program(partial(density_case, factor), lambda size: density_points(factor, size) ** 2)


# Each library has a method of each name, which takes the inputs and returns Ways. The densities
# come last, because a library that runs out of time loses the programs that follow.
PROGRAMS = {
    "statistics": Program(statistics_case),
    "filtered_sum": Program(filtered_sum_case),
    "drawdown": Program(drawdown_case),
    "option_prices": Program(option_prices_case),
    "jacobi": Program(jacobi_case, grid_cells),
    "small_cg": Program(small_cg_case, lambda _size: CG_SIDE**2),
    "softmax": Program(softmax_case, lambda size: softmax_rows(size) * SOFTMAX_COLUMNS),
    "unsharp_mask": Program(unsharp_mask_case, grid_cells),
    "nearest_centre": Program(nearest_centre_case, lambda size: nearest_points(size) * CENTRES),
    "density": density(4),
    "density_large": density(16),
}
