#!/usr/bin/env python3
"""Times the whole programs of ossicle-bench with torch.compile, JAX and CuPy.

    ossicle-bench --filter programs/ --sizes 2^28 --json >ossicle.json
    compilers.py --size 2^28 --ossicle ossicle.json

A time is the median of 7 warm runs by the wall clock, with launch and wait. Unlike Ossicle's, it
leaves out bringing the resulting numbers to the host. Where a library has several ways to write a
program, the fastest counts. Every result is checked against NumPy.

The exit status is 1 if a library failed, was wrong or ran out of time, and 2 for a mistake in the
options. A library that is not installed is only skipped.
"""

import argparse
import contextlib
import importlib
import importlib.util
import json
import math
import os
import pickle
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

# An array of whichever library is at work.
Array: TypeAlias = Any
# Launches a program, and returns its results without waiting for them.
Run: TypeAlias = Callable[[], Sequence[Array]]
# Ways to write one program, by name. Each is set up only when its turn comes.
Ways: TypeAlias = dict[str, Callable[[], Run]]
# Microseconds, by program.
Times: TypeAlias = dict[str, float]

RUNS = 7
# A GPU lowers its clock while the host compiles.
WARMING_SECONDS = 0.1
CG_SIDE, CG_ITERATIONS = 128, 200


# The parts of the programs that read alike in every library.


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


# The inputs, and what must come of them.


@dataclass
class Case:
    given: Array
    # Each result, and how far from it an element may lie.
    expected: list[tuple[Array, float]]

    def check(self, results: Sequence[Array]) -> None:
        for found, (wanted, tolerance) in zip(results, self.expected, strict=True):
            if found.shape != np.shape(wanted) or found.dtype != np.float32:
                raise ValueError(f"wrong result: {found.dtype} of shape {found.shape}")
            error = np.abs(found - wanted).max()
            if not error <= tolerance:
                raise ValueError(f"wrong result: off by {error:.3g}, not at most {tolerance:.3g}")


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
    return Case(x, [*sums, (x.min(), 0), (x.max(), 0)])


def filtered_sum_case(size: int) -> Case:
    x = uniform(size)
    return Case(x, [positive_sum((x * x * (x < 0.5)).sum(dtype=np.float64))])


def drawdown_case(size: int) -> Case:
    walk = np.cumsum(uniform(size) - 0.5)
    return Case(walk, [((np.maximum.accumulate(walk) - walk).max(), 0)])


def option_prices_case(size: int) -> Case:
    # NumPy has no erfc. With spots in whole cents, the reference needs few calls of Python's.
    cents = np.random.default_rng(1).integers(5000, 15000, size, dtype=np.int32)
    counts = np.bincount(cents).tolist()
    total = sum(n * call_price(c / 100, math.log, math.erfc) for c, n in enumerate(counts) if n)
    return Case(cents.astype(np.float32) / 100, [positive_sum(total)])


def jacobi_case(size: int) -> Case:
    grid = uniform(*grid_sides(size))
    relaxed = 0.25 * around(np.pad(grid, 1))
    return Case(grid, [(relaxed, 1e-6), (np.abs(relaxed - grid).max(), 1e-6)])


def small_cg_case(_size: int) -> Case:
    # Float's rounding moves a cell by about 1e-5 of the largest at most, and one iteration more or
    # less by over 2e-4.
    b = 4 * uniform(CG_SIDE, CG_SIDE) - 2
    solution = numpy_cg(b.astype(np.float64))
    return Case(b, [(solution, 1e-4 * np.abs(solution).max())])


CASES = {
    "statistics": statistics_case,
    "filtered_sum": filtered_sum_case,
    "drawdown": drawdown_case,
    "option_prices": option_prices_case,
    "jacobi": jacobi_case,
    "small_cg": small_cg_case,
}


# The libraries. Each has a method for each of CASES, which takes the input and returns Ways.


class Torch:
    def __init__(self) -> None:
        self.torch = torch = importlib.import_module("torch")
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

    def compiled(self, program: Callable[[Array], Sequence[Array]], x: Array) -> Ways:
        return {"compile": lambda: partial(self.torch.compile(program, dynamic=False), x)}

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


class Jax:
    def __init__(self) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self.jax = jax = importlib.import_module("jax")
        self.jnp = importlib.import_module("jax.numpy")
        self.description = f"{jax.__version__} on {jax.devices()[0].device_kind}"

    def upload(self, x: Array) -> Array:
        return self.jax.device_put(x)

    def download(self, x: Array) -> Array:
        return np.asarray(x)

    def wait(self, results: Sequence[Array]) -> None:
        for result in results:
            result.block_until_ready()

    def jitted(self, program: Callable[[Array], Sequence[Array]], x: Array) -> Ways:
        return {"jit": lambda: partial(self.jax.jit(program), x)}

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


Library: TypeAlias = Torch | Jax | CuPy | NumPy
LIBRARIES: dict[str, type[Library]] = {"torch": Torch, "jax": Jax, "cupy": CuPy, "numpy": NumPy}


# A library's own process.


def measure(library: Library, run: Run, case: Case) -> float:
    """Checks the first result and the last, and returns the median in microseconds."""
    results: Sequence[Array] = ()

    def timed() -> float:
        nonlocal results
        results = ()
        start = time.perf_counter()
        results = run()
        library.wait(results)
        return time.perf_counter() - start

    timed()
    case.check([library.download(result) for result in results])
    warm = time.perf_counter() + WARMING_SECONDS
    while time.perf_counter() < warm:
        timed()
    seconds = [timed() for _ in range(RUNS)]
    case.check([library.download(result) for result in results])
    return 1e6 * statistics.median(seconds)


def work(name: str, files: Sequence[Path]) -> None:
    """Runs the Case in each file, and writes a line of JSON for each thing that it learns."""
    # Whatever the library prints goes to the standard error.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def report(**message: object) -> None:
        print(json.dumps(message), file=channel, flush=True)

    @contextlib.contextmanager
    def reporting_failure(what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            report(failure=f"{what}: {type(error).__name__}: {str(error).strip()[:600]}")

    with reporting_failure("skipped"):
        library = LIBRARIES[name]()
        report(description=library.description)
        for file in files:
            program = file.stem
            with reporting_failure(program), file.open("rb") as stream:
                case = pickle.load(stream)
                ways: Ways = getattr(library, program)(library.upload(case.given))
                for way, set_up in ways.items():
                    with reporting_failure(f"{program} ({way})"):
                        report(program=program, way=way, us=measure(library, set_up(), case))


# The process that starts the others.


def end_group(process: subprocess.Popen[str]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def run_library(name: str, files: Sequence[Path], limit: float) -> tuple[Times, bool]:
    """Prints results as they come. Returns the best times, and whether all went well."""
    times: Times = {}
    well = True
    command = [sys.executable, __file__, "--work", name, *map(str, files)]
    start = time.monotonic()
    # A group of its own, so that the compilers that it starts end with it.
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        timer = threading.Timer(limit, end_group, [process])
        timer.start()
        try:
            for message in map(json.loads, process.stdout or ()):
                if "us" in message:
                    program, us = message["program"], message["us"]
                    times[program] = min(us, times.get(program, math.inf))
                    print(f"{name:<6}{program:<14}{us:>14,.1f} us  {message['way']}", flush=True)
                elif "failure" in message:
                    well = False
                    print(f"{name:<6}FAILED, {message['failure']}", flush=True)
                else:
                    print(f"{name:<6}{message['description']}", flush=True)
            status = process.wait()
        finally:
            timer.cancel()
            end_group(process)
    if status != 0:
        late = time.monotonic() - start >= limit
        reason = f"stopped after {limit:g} s" if late else f"ended with status {status}"
        print(f"{name:<6}FAILED, {reason}; the rest is skipped", flush=True)
    return times, well and status == 0


def read_ossicle(file: Path, programs: Sequence[str], size: int) -> tuple[str, Times]:
    """The device, and Ossicle's times for those of the programs that it ran at this size."""
    report = json.loads(file.read_text())
    elements = {"jacobi": math.prod(grid_sides(size)), "small_cg": CG_SIDE**2}
    times = {
        program: float(row["contenders"][0]["median_us"])
        for program in programs
        for row in report["rows"]
        if row["row"] == f"programs/{program}"
        and row["elements"] == elements.get(program, size)
        and row["contenders"][0]["median_us"] is not None
    }
    return report["device"]["name"], times


def print_table(programs: Sequence[str], ours: Times, peers: dict[str, Times]) -> None:
    def line(first: str, *cells: str) -> None:
        print(f"{first:<14}" + "".join(f"{cell:>13}" for cell in cells))

    print("\nMicroseconds. A ratio is the best peer's time over ours: above 1, Ossicle is faster.")
    line("program", "Ossicle", *peers, "best peer", "ratio")
    ratios = []
    for program in programs:
        cells = [f"{t[program]:,.1f}" if program in t else "-" for t in (ours, *peers.values())]
        entered = [(times[program], name) for name, times in peers.items() if program in times]
        best, ratio = min(entered)[1] if entered else "-", "-"
        if entered and program in ours:
            ratios.append(min(entered)[0] / ours[program])
            ratio = f"{ratios[-1]:.2f}"
        line(program, *cells, best, ratio)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"Geometric mean over {len(ratios)} of {len(programs)} programs: {mean:.2f}")


def parse_size(text: str) -> int:
    if match := re.fullmatch(r"2\^(\d{1,2})|(\d+)", text):
        size = 1 << int(match[1]) if match[1] else int(match[2])
        if 1 <= size <= 1 << 30:
            return size
    raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 to 2^30")


def parse_filter(text: str) -> list[str]:
    try:
        programs = [program for program in CASES if re.search(text, f"programs/{program}")]
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not a regular expression: {error}") from None
    if not programs:
        raise argparse.ArgumentTypeError(f"'{text}' matches none of {', '.join(CASES)}")
    return programs


def parse_libraries(text: str) -> list[str]:
    names = list(dict.fromkeys(text.split(",")))
    if unknown := [name for name in names if name not in LIBRARIES]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not one of {', '.join(LIBRARIES)}")
    return names


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--size", type=parse_size, default="2^28", help="elements (default: %(default)s)")
    add(
        "--filter",
        type=parse_filter,
        default="",
        dest="programs",
        metavar="REGEX",
        help="only programs with a match in their name",
    )
    add(
        "--libraries",
        type=parse_libraries,
        default="torch,jax,cupy",
        metavar="NAME,...",
        help=f"of {', '.join(LIBRARIES)} (default: %(default)s)",
    )
    add(
        "--limit",
        type=float,
        default=180,
        metavar="SECONDS",
        help="for each library (default: %(default)s)",
    )
    add("--ossicle", type=Path, metavar="FILE", help="the output of ossicle-bench --json")
    add("--work", nargs="+", help=argparse.SUPPRESS)
    return parser


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    if options.work:
        work(options.work[0], [Path(file) for file in options.work[1:]])
        return 0
    if not 0 < options.limit < threading.TIMEOUT_MAX:
        parser.error(f"argument --limit: {options.limit:g} is not a positive number of seconds")

    ours: Times = {}
    if options.ossicle:
        try:
            device, ours = read_ossicle(options.ossicle, options.programs, options.size)
        except (OSError, ValueError, LookupError, TypeError) as error:
            parser.error(f"{options.ossicle} is no output of ossicle-bench --json: {error}")
        print(f"Ossicle ran on {device}")
        if absent := [program for program in options.programs if program not in ours]:
            print(f"{options.ossicle} has no time at size {options.size} for {', '.join(absent)}")

    installed = [name for name in options.libraries if importlib.util.find_spec(name)]
    for name in options.libraries:
        if name not in installed:
            print(f"{name:<6}skipped: not installed")
    sys.stdout.flush()

    # So that a library's process and the inputs do not outlast this one.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    peers: dict[str, Times] = {}
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{program}.pickle") for program in options.programs]
        for file in files if installed else ():
            with file.open("wb") as stream:
                pickle.dump(CASES[file.stem](options.size), stream, protocol=5)
        for name in installed:
            peers[name], well = run_library(name, files, options.limit)
            failed |= not well
    if options.ossicle:
        print_table(options.programs, ours, peers)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
