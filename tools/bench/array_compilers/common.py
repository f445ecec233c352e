"""The parts of the programs that read alike in every library."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

# An array of whichever library is at work.
Array: TypeAlias = Any
# Launches a program, and returns its results without waiting for them.
Run: TypeAlias = Callable[[], Sequence[Array]]
# Ways to write one program, by name. Each is set up only when its turn comes.
Ways: TypeAlias = dict[str, Callable[[], Run]]

CG_SIDE, CG_ITERATIONS = 128, 200
SOFTMAX_COLUMNS = 4096
BINOMIAL, SHARPENING = (0.0625, 0.25, 0.375, 0.25, 0.0625), 1.5
CENTRE_AXES, CENTRES = 16, 256
DENSITY_SCALE = 4.0


def call_price(spot: Array, log: Callable[..., Array], erfc: Callable[..., Array]) -> Array:
    """Black-Scholes for a strike of 100, a year, a rate of 5% and a volatility of 20%."""
    d = 5.0 * log(0.01 * spot) + 0.35
    return 0.5 * (spot * erfc(-0.70710678 * d) - 95.122942 * erfc(-0.70710678 * (d - 0.2)))


def around(padded: Array) -> Array:
    """The sum of each inner cell's four neighbours."""
    return padded[1:-1, :-2] + padded[1:-1, 2:] + padded[:-2, 1:-1] + padded[2:, 1:-1]


def cg_step(state: Sequence[Array], pad: Callable[[Array], Array]) -> tuple[Array, ...]:
    x, r, p, rr = state
    q = 4 * p - around(pad(p))
    alpha = rr / (p * q).sum()
    x = x + alpha * p
    r = r - alpha * q
    following = (r * r).sum()
    return x, r, r + following / rr * p, following


def numpy_cg(b: Array) -> Array:
    state: Sequence[Array] = (np.zeros_like(b), b, b, (b * b).sum())
    for _ in range(CG_ITERATIONS):
        state = cg_step(state, partial(np.pad, pad_width=1))
    return state[0]


def blurred(padded: Array) -> Array:
    """Across and then down, for an image with two further cells on each side."""
    rows, columns = padded.shape[0] - 4, padded.shape[1] - 4

    def weighted(tap: Callable[[int], Array]) -> Array:
        outer, inner, middle = BINOMIAL[:3]
        return outer * (tap(0) + tap(4)) + inner * (tap(1) + tap(3)) + middle * tap(2)

    across = weighted(lambda k: padded[:, k : k + columns])
    return weighted(lambda k: across[k : k + rows])


def sharpened(image: Array, soft: Array) -> Array:
    return image + SHARPENING * (image - soft)


def squared_distances(rows: Array, columns: Array) -> Array:
    """Written out axis by axis, which leaves a compiler one reduction to fuse and not two."""
    ways = (rows[:, k, None] - columns[k] for k in range(len(columns)))
    squares = (way * way for way in ways)
    return sum(squares, next(squares))


def broadcast_distances(rows: Array, columns: Array) -> Array:
    return ((rows[:, None, :] - columns.T) ** 2).sum(-1)


def distances_by_product(rows: Array, columns: Array) -> Array:
    """Less each row's own square, which does not change which column is nearest."""
    return (columns * columns).sum(0) + rows @ (-2 * columns)


def density_of(some: Array, columns: Array, exp: Callable[..., Array]) -> Array:
    return exp(-DENSITY_SCALE * squared_distances(some, columns)).sum(1)


def in_blocks(array: Array, length: int) -> list[Array]:
    return [array[first : first + length] for first in range(0, len(array), length)]
