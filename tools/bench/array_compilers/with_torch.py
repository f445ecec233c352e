"""The programs in PyTorch."""

import importlib
import math
from collections.abc import Callable, Sequence
from functools import partial

from .common import (
    CG_ITERATIONS,
    DENSITY_SCALE,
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


class Torch:
    def __init__(self) -> None:
        self.torch = torch = importlib.import_module("torch")
        # Products in plain float32, not TF32.
        torch.set_float32_matmul_precision("highest")
        self.gpu = torch.cuda.is_available()
        device = torch.cuda.get_device_name() if self.gpu else "the CPU"
        self.description = f"{torch.__version__} on {device}"

    def upload(self, x: Array) -> Array:
        return self.torch.from_numpy(x).to("cuda" if self.gpu else "cpu")

    def download(self, x: Array) -> Array:
        return x.cpu().numpy()

    def wait(self, _results: Sequence[Array]) -> None:
        if self.gpu:
            self.torch.cuda.synchronize()

    def compiled(
        self, program: Callable[..., Sequence[Array]], *inputs: Array, way: str = "compile"
    ) -> Ways:
        return {way: lambda: partial(self.torch.compile(program, dynamic=False), *inputs)}

    def statistics(self, x: Array) -> Ways:
        def program(x: Array) -> Sequence[Array]:
            return x.sum(), (x * x).sum(), x.amin(), x.amax()

        return self.compiled(program, x)

    def filtered_sum(self, x: Array) -> Ways:
        where = self.torch.where

        def program(x: Array) -> Sequence[Array]:
            return (where(x < 0.5, x * x, 0.0).sum(),)

        return self.compiled(program, x)

    def drawdown(self, x: Array) -> Ways:
        torch = self.torch
        width = math.isqrt(len(x))
        missing = -len(x) % width

        # cummax runs its rows in parallel, so it gets many. Repeating the last value adds no fall.
        def program(x: Array) -> Sequence[Array]:
            rows = (torch.cat([x, x[-1:].expand(missing)]) if missing else x).view(-1, width)
            before = torch.cat([x[:1], rows.amax(1)[:-1]]).cummax(0).values
            return ((torch.maximum(rows.cummax(1).values, before[:, None]) - rows).amax(),)

        return self.compiled(program, x)

    def option_prices(self, spots: Array) -> Ways:
        log, erfc = self.torch.log, self.torch.erfc

        def program(spots: Array) -> Sequence[Array]:
            return (call_price(spots, log, erfc).sum(),)

        return self.compiled(program, spots)

    def jacobi(self, grid: Array) -> Ways:
        pad = self.torch.nn.functional.pad

        def program(grid: Array) -> Sequence[Array]:
            relaxed = 0.25 * around(pad(grid, (1, 1, 1, 1)))
            return relaxed, (relaxed - grid).abs().amax()

        return self.compiled(program, grid)

    def small_cg(self, b: Array) -> Ways:
        torch = self.torch
        pad = torch.nn.functional.pad

        def iteration(x: Array, r: Array, p: Array, rr: Array) -> Sequence[Array]:
            return cg_step((x, r, p, rr), lambda grid: pad(grid, (1, 1, 1, 1)))

        step = torch.compile(iteration, dynamic=False)

        def solve() -> Sequence[Array]:
            # One tensor in two places would make the first step compile separately.
            state = (torch.zeros_like(b), b, b.clone(), (b * b).sum())
            for _ in range(CG_ITERATIONS):
                state = step(*state)
            return state[:1]

        def captured() -> Run:
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                solve()
            torch.cuda.synchronize()
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                results = solve()

            def replay() -> Sequence[Array]:
                graph.replay()
                return results

            return replay

        return {"compile": lambda: solve} | ({"compile, CUDA graph": captured} if self.gpu else {})

    def softmax(self, x: Array) -> Ways:
        def spelt_out(x: Array) -> Sequence[Array]:
            e = (x - x.amax(1, keepdim=True)).exp()
            return (e / e.sum(1, keepdim=True),)

        def built_in(x: Array) -> Sequence[Array]:
            return (x.softmax(1),)

        return {
            "torch.softmax": lambda: partial(built_in, x),
            **self.compiled(built_in, x, way="compile, torch.softmax"),
            **self.compiled(spelt_out, x),
        }

    def unsharp_mask(self, image: Array) -> Ways:
        pad = self.torch.nn.functional.pad

        def program(image: Array) -> Sequence[Array]:
            return (sharpened(image, blurred(pad(image[None], (2, 2, 2, 2), "replicate")[0])),)

        # The border costs torch most of its time, so this way gets it for nothing.
        def inner(padded: Array) -> Sequence[Array]:
            return (sharpened(padded[2:-2, 2:-2], blurred(padded)),)

        padded = pad(image[None], (2, 2, 2, 2), "replicate")[0]
        return self.compiled(program, image) | self.compiled(
            inner, padded, way="compile, padded beforehand"
        )

    def nearest_centre(self, points: Array, centres: Array) -> Ways:
        addmm = self.torch.addmm

        def by_axis(points: Array, centres: Array) -> Sequence[Array]:
            return (squared_distances(points, centres).argmin(1),)

        def broadcast(points: Array, centres: Array) -> Sequence[Array]:
            return (broadcast_distances(points, centres).argmin(1),)

        def by_product(points: Array, centres: Array) -> Sequence[Array]:
            return (distances_by_product(points, centres).argmin(1),)

        def eager() -> Sequence[Array]:
            return (addmm((centres * centres).sum(0), points, centres, alpha=-2).argmin(1),)

        return {
            "addmm": lambda: eager,
            **self.compiled(by_product, points, centres, way="compile, matmul"),
            **self.compiled(by_axis, points, centres, way="compile, axis by axis"),
            **self.compiled(broadcast, points, centres, way="compile, broadcast"),
        }

    def density(self, points: Array) -> Ways:
        exp = self.torch.exp

        def by_axis(points: Array, columns: Array) -> Sequence[Array]:
            return (density_of(points, columns, exp),)

        def broadcast(points: Array) -> Sequence[Array]:
            return (exp(-DENSITY_SCALE * broadcast_distances(points, points.T)).sum(1),)

        return {
            **self.compiled(by_axis, points, points.T.contiguous(), way="compile, axis by axis"),
            **self.compiled(broadcast, points, way="compile, broadcast"),
        }

    density_large = density
