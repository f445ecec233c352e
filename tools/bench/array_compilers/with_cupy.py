"""The programs in CuPy."""

import importlib
import math
import os
from collections.abc import Callable, Sequence
from functools import partial

from .common import (
    BINOMIAL,
    CG_ITERATIONS,
    DENSITY_SCALE,
    SHARPENING,
    Array,
    Run,
    Ways,
)


class CuPy:
    # What the kernels on grids start with.
    NEIGHBOURS = """
        const int at = i, row = at / columns, column = at % columns;
        const float around = (column > 0 ? u[at - 1] : 0.0f)
                           + (column + 1 < columns ? u[at + 1] : 0.0f)
                           + (row > 0 ? u[at - columns] : 0.0f)
                           + (row + 1 < rows ? u[at + columns] : 0.0f);
    """
    GRID = "raw float32 u, int32 rows, int32 columns"

    def __init__(self) -> None:
        os.environ.setdefault("CUPY_ACCELERATORS", "cub")
        # Products in plain float32.
        os.environ["CUPY_TF32"] = "0"
        self.cupy = cupy = importlib.import_module("cupy")
        device = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        self.description = f"{cupy.__version__} on {device}"

    def upload(self, x: Array) -> Array:
        return self.cupy.asarray(x)

    def download(self, x: Array) -> Array:
        return self.cupy.asnumpy(x)

    def wait(self, _results: Sequence[Array]) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def summing(self, name: str, term: str, x: Array, preamble: str = "") -> Ways:
        """One kernel saves a temporary, but `sum` has the faster reduction."""
        signature, options = ("float32 x", "float32 y"), {"preamble": preamble}
        fused = self.cupy.ReductionKernel(*signature, term, "a + b", "y = a", "0", name, **options)
        terms = self.cupy.ElementwiseKernel(*signature, f"y = {term}", f"{name}_terms", **options)
        return {
            "ElementwiseKernel": lambda: lambda: (terms(x).sum(),),
            "ReductionKernel": lambda: lambda: (fused(x),),
        }

    def statistics(self, x: Array) -> Ways:
        def with_squares(squares: Callable[[], Run]) -> Run:
            run = squares()
            return lambda: (x.sum(), *run(), x.min(), x.max())

        ways = {"dot": lambda: lambda: (x.dot(x),)} | self.summing("squares", "x * x", x)
        return {name: partial(with_squares, way) for name, way in ways.items()}

    def filtered_sum(self, x: Array) -> Ways:
        return self.summing("filtered_sum", "(x < 0.5f ? x * x : 0.0f)", x)

    def drawdown(self, x: Array) -> Ways:
        # CuPy scans only sums and products. Here a thread takes a run of elements, and the peaks
        # before the runs come from the same scan one level up.
        cupy, length = self.cupy, 16

        def over_runs(name: str, inputs: str, start: str, step: str) -> Callable[..., Array]:
            body = f"""
                const int first = i * {length};
                float peak = {start}, value = 0.0f;
                #pragma unroll
                for (int k = first; k < first + {length}; ++k) if (k < count) {{
                    peak = fmaxf(peak, x[k]);
                    {step};
                }}
                y = value;
            """
            kernel = cupy.ElementwiseKernel(
                f"int32 count, raw float32 x{inputs}", "float32 y", body, name
            )
            return lambda x, *more: kernel(
                x.size, x, *more, cupy.empty(-(-x.size // length), cupy.float32)
            )

        peaks = over_runs("peaks", "", "x[first]", "value = peak")
        falls = over_runs(
            "falls",
            ", raw float32 before",
            "i > 0 ? before[i - 1] : x[first]",
            "value = fmaxf(value, peak - x[k])",
        )
        spread = cupy.ElementwiseKernel(
            "raw float32 x, raw float32 before",
            "float32 y",
            f"""
                const int run = i / {length};
                float peak = run > 0 ? before[run - 1] : x[run];
                for (int k = run * {length}; k <= i; ++k) peak = fmaxf(peak, x[k]);
                y = peak;
            """,
            "spread",
        )

        def running_peak(x: Array) -> Array:
            before = running_peak(peaks(x)) if x.size > length else x
            return spread(x, before, cupy.empty_like(x))

        return {"ElementwiseKernel": lambda: lambda: (falls(x, running_peak(peaks(x))).max(),)}

    def option_prices(self, spots: Array) -> Ways:
        price = """
            __device__ float price(float spot) {
                const float d = 5.0f * logf(0.01f * spot) + 0.35f;
                return 0.5f * (spot * erfcf(-0.70710678f * d)
                               - 95.122942f * erfcf(-0.70710678f * (d - 0.2f)));
            }
        """
        return self.summing("option_prices", "price(x)", spots, price)

    def jacobi(self, grid: Array) -> Ways:
        relax = self.cupy.ElementwiseKernel(
            self.GRID,
            "float32 relaxed, float32 change",
            self.NEIGHBOURS + "relaxed = 0.25f * around; change = fabsf(0.25f * around - u[at])",
            "relax",
        )
        relaxed, change = self.cupy.empty_like(grid), self.cupy.empty_like(grid)

        def run() -> Sequence[Array]:
            relax(grid.ravel(), *grid.shape, relaxed, change)
            return relaxed, change.max()

        return {"ElementwiseKernel": lambda: run}

    def small_cg(self, b: Array) -> Ways:
        cupy = self.cupy
        poisson = cupy.ElementwiseKernel(
            self.GRID,
            "float32 q, float32 term",
            self.NEIGHBOURS + "q = 4.0f * u[at] - around; term = u[at] * q",
            "poisson",
        )
        descend = cupy.ElementwiseKernel(
            "float32 p, float32 q, float32 rr, float32 pq",
            "float32 x, float32 r, float32 term",
            "const float alpha = rr / pq; x += alpha * p; r -= alpha * q; term = r * r",
            "descend",
        )
        turn = cupy.ElementwiseKernel(
            "float32 r, float32 following, float32 rr",
            "float32 p",
            "p = r + following / rr * p",
            "turn",
        )
        x, r, p, q, terms = (cupy.empty_like(b) for _ in range(5))
        flat = p.ravel()

        def solve() -> Sequence[Array]:
            x.fill(0)
            cupy.copyto(r, b)
            cupy.copyto(p, b)
            rr = cupy.multiply(b, b, terms).sum()
            for _ in range(CG_ITERATIONS):
                poisson(flat, *b.shape, q, terms)
                descend(p, q, rr, terms.sum(), x, r, terms)
                following = terms.sum()
                turn(r, following, rr, p)
                rr = following
            return (x,)

        def captured() -> Run:
            # The graph's temporaries lie in this stream's part of the pool, which is its alone.
            stream = cupy.cuda.Stream(non_blocking=True)
            with stream:
                solve()
                stream.synchronize()
                stream.begin_capture()
                try:
                    results = solve()
                finally:
                    graph = stream.end_capture()
            x.fill(math.nan)
            self.wait(results)

            def replay() -> Sequence[Array]:
                graph.launch(stream)
                return results

            return replay

        return {"ElementwiseKernel": lambda: solve, "ElementwiseKernel, CUDA graph": captured}

    def softmax(self, x: Array) -> Ways:
        cupy = self.cupy
        two, one = "float32 x, float32 high", "float32 y"
        exp_minus = cupy.ElementwiseKernel(two, one, "y = expf(x - high)", "exp_minus")
        sum_of_exps = cupy.ReductionKernel(
            two, one, "expf(x - high)", "a + b", "y = a", "0", "sum_of_exps"
        )
        share = cupy.ElementwiseKernel(
            f"{two}, float32 total", one, "y = expf(x - high) / total", "share"
        )

        def storing() -> Sequence[Array]:
            e = exp_minus(x, x.max(axis=1, keepdims=True))
            e /= e.sum(axis=1, keepdims=True)
            return (e,)

        def recomputing() -> Sequence[Array]:
            high = x.max(axis=1, keepdims=True)
            return (share(x, high, sum_of_exps(x, high, axis=1, keepdims=True)),)

        return {"ElementwiseKernel": lambda: storing, "ReductionKernel": lambda: recomputing}

    def unsharp_mask(self, image: Array) -> Ways:
        cupy = self.cupy
        at_once = cupy.ElementwiseKernel(
            self.GRID,
            "float32 sharp",
            f"""
                const float weights[5] = {{{", ".join(f"{weight}f" for weight in BINOMIAL)}}};
                const int at = i, row = at / columns, column = at % columns;
                float soft = 0.0f;
                #pragma unroll
                for (int dy = 0; dy < 5; ++dy) {{
                    const int first = min(max(row + dy - 2, 0), rows - 1) * columns;
                    float across = 0.0f;
                    #pragma unroll
                    for (int dx = 0; dx < 5; ++dx) {{
                        const int tap = first + min(max(column + dx - 2, 0), columns - 1);
                        across += weights[dx] * u[tap];
                    }}
                    soft += weights[dy] * across;
                }}
                sharp = u[at] + {SHARPENING}f * (u[at] - soft);
            """,
            "unsharp_mask",
        )
        sharp = cupy.empty_like(image)

        def with_ndimage() -> Run:
            correlate = importlib.import_module("cupyx.scipy.ndimage").correlate1d
            weights = cupy.asarray(BINOMIAL, dtype=cupy.float32)
            sharpen = cupy.ElementwiseKernel(
                "float32 v, float32 soft",
                "float32 sharp",
                f"sharp = v + {SHARPENING}f * (v - soft)",
                "sharpen",
            )

            def run() -> Sequence[Array]:
                across = correlate(image, weights, axis=1, mode="nearest")
                return (sharpen(image, correlate(across, weights, axis=0, mode="nearest")),)

            return run

        return {
            "ElementwiseKernel": lambda: lambda: (at_once(image.ravel(), *image.shape, sharp),),
            "ndimage": with_ndimage,
        }

    def nearest_centre(self, points: Array, centres: Array) -> Ways:
        cupy = self.cupy
        axes, count = centres.shape
        # A centre's coordinates lie side by side, so that one load brings four.
        nearest = cupy.ElementwiseKernel(
            "raw float32 points, raw float32 centres",
            "int32 label",
            f"""
                const float4* mine = reinterpret_cast<const float4*>(&points[i * {axes}]);
                const float4* others = reinterpret_cast<const float4*>(&centres[0]);
                float4 own[{axes // 4}];
                #pragma unroll
                for (int q = 0; q < {axes // 4}; ++q) own[q] = mine[q];
                float least = 3e38f;
                int best = 0;
                #pragma unroll 4
                for (int c = 0; c < {count}; ++c) {{
                    float d = 0.0f;
                    #pragma unroll
                    for (int q = 0; q < {axes // 4}; ++q) {{
                        const float4 other = others[c * {axes // 4} + q];
                        const float x = own[q].x - other.x, y = own[q].y - other.y;
                        const float z = own[q].z - other.z, w = own[q].w - other.w;
                        d = fmaf(w, w, fmaf(z, z, fmaf(y, y, fmaf(x, x, d))));
                    }}
                    if (d < least) {{
                        least = d;
                        best = c;
                    }}
                }}
                label = best;
            """,
            "nearest_centre",
        )
        flat, by_centre = points.ravel(), cupy.ascontiguousarray(centres.T).ravel()
        labels = cupy.empty(len(points), cupy.int32)

        def by_product() -> Sequence[Array]:
            distances = points @ (-2 * centres)
            distances += (centres * centres).sum(axis=0)
            return (distances.argmin(axis=1),)

        return {
            "ElementwiseKernel": lambda: lambda: (nearest(flat, by_centre, labels),),
            "matmul": lambda: by_product,
        }

    def density(self, points: Array) -> Ways:
        cupy, count, parts = self.cupy, len(points), 16
        # A thread for each point would leave most of a GPU idle, so several share its sum.
        part_sums = cupy.ElementwiseKernel(
            "raw float32 points, int32 count",
            "float32 part_sum",
            f"""
                const float4* quads = reinterpret_cast<const float4*>(&points[0]);
                const int at = i, length = (count + {parts - 1}) / {parts};
                const int first = at / count * length, last = min(first + length, count);
                const float4 own = quads[at % count];
                float total = 0.0f;
                #pragma unroll 8
                for (int k = first; k < last; ++k) {{
                    const float4 other = quads[k];
                    const float x = own.x - other.x, y = own.y - other.y, z = own.z - other.z;
                    total += expf(-{DENSITY_SCALE}f * (x * x + y * y + z * z));
                }}
                part_sum = total;
            """,
            "part_sums",
        )
        padded = cupy.zeros((count, 4), cupy.float32)
        padded[:, :3] = points
        flat, sums = padded.ravel(), cupy.empty((parts, count), cupy.float32)
        return {"ElementwiseKernel": lambda: lambda: (part_sums(flat, count, sums).sum(axis=0),)}

    density_large = density
