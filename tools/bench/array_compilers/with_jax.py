"""The programs in JAX."""

import importlib
import os
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from .common import (
    CG_ITERATIONS,
    Array,
    Run,
    Ways,
    around,
    blurred,
    broadcast_distances,
    call_price,
    cg_step,
    density_of,
    distances_by_product,
    sharpened,
    squared_distances,
)


class Jax:
    def __init__(self) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self.jax = jax = importlib.import_module("jax")
        # Products in plain float32, not TF32.
        jax.config.update("jax_default_matmul_precision", "highest")
        self.jnp = importlib.import_module("jax.numpy")
        self.description = f"{jax.__version__} on {jax.devices()[0].device_kind}"

    def upload(self, x: Array) -> Array:
        return self.jax.device_put(x)

    def download(self, x: Array) -> Array:
        return np.asarray(x)

    def wait(self, results: Sequence[Array]) -> None:
        for result in results:
            result.block_until_ready()

    def jitted(
        self, program: Callable[..., Sequence[Array]], *inputs: Array, way: str = "jit"
    ) -> Ways:
        return {way: lambda: partial(self.jax.jit(program), *inputs)}

    def statistics(self, x: Array) -> Ways:
        return self.jitted(lambda x: (x.sum(), (x * x).sum(), x.min(), x.max()), x)

    def filtered_sum(self, x: Array) -> Ways:
        return self.jitted(lambda x: (self.jnp.where(x < 0.5, x * x, 0.0).sum(),), x)

    def drawdown(self, x: Array) -> Ways:
        return self.jitted(lambda x: ((self.jax.lax.cummax(x, axis=0) - x).max(),), x)

    def option_prices(self, spots: Array) -> Ways:
        log, erfc = self.jnp.log, self.jax.lax.erfc
        return self.jitted(lambda spots: (call_price(spots, log, erfc).sum(),), spots)

    def jacobi(self, grid: Array) -> Ways:
        def program(grid: Array) -> Sequence[Array]:
            relaxed = 0.25 * around(self.jnp.pad(grid, 1))
            return relaxed, abs(relaxed - grid).max()

        return self.jitted(program, grid)

    def small_cg(self, b: Array) -> Ways:
        def step(_index: Array, state: Sequence[Array]) -> Sequence[Array]:
            return cg_step(state, lambda grid: self.jnp.pad(grid, 1))

        def program(b: Array, unroll: int) -> Sequence[Array]:
            start = (self.jnp.zeros_like(b), b, b, (b * b).sum())
            return (self.jax.lax.fori_loop(0, CG_ITERATIONS, step, start, unroll=unroll)[0],)

        def loop(unroll: int) -> Run:
            return partial(self.jax.jit(lambda b: program(b, unroll)), b)

        return {"jit": partial(loop, 1), "jit, unrolled by 10": partial(loop, 10)}

    def softmax(self, x: Array) -> Ways:
        return self.jitted(lambda x: (self.jax.nn.softmax(x, axis=1),), x)

    def unsharp_mask(self, image: Array) -> Ways:
        jnp = self.jnp

        def padding(image: Array) -> Sequence[Array]:
            return (sharpened(image, blurred(jnp.pad(image, 2, "edge"))),)

        # Clamped indices need no padded copy of the image.
        def clamping(image: Array) -> Sequence[Array]:
            rows, columns = (jnp.arange(-2, side + 2).clip(0, side - 1) for side in image.shape)
            padded = image.at[rows[:, None], columns].get(mode="promise_in_bounds")
            return (sharpened(image, blurred(padded)),)

        return self.jitted(padding, image) | self.jitted(
            clamping, image, way="jit, clamped indices"
        )

    def nearest_centre(self, points: Array, centres: Array) -> Ways:
        def way(name: str, distances: Callable[[Array, Array], Array]) -> Ways:
            return self.jitted(lambda p, c: (distances(p, c).argmin(1),), points, centres, way=name)

        return {
            **way("jit, matmul", distances_by_product),
            **way("jit, axis by axis", squared_distances),
            **way("jit, broadcast", broadcast_distances),
        }

    def density(self, points: Array) -> Ways:
        # As one broadcast over all pairs it does not end on a GPU. So it goes in blocks of rows,
        # whose pairs would fit in memory.
        def way(pairs: int) -> Ways:
            rows = min(max(pairs // len(points), 1), len(points))

            def program(points: Array) -> Sequence[Array]:
                columns = points.T
                blocks = self.jnp.pad(points, ((0, -len(points) % rows), (0, 0))).reshape(
                    -1, rows, 3
                )
                sums = self.jax.lax.map(
                    lambda some: density_of(some, columns, self.jnp.exp), blocks
                )
                return (sums.ravel()[: len(points)],)

            return self.jitted(program, points, way=f"jit, lax.map over blocks of {rows} rows")

        return way(1 << 24) | way(1 << 28)

    density_large = density
