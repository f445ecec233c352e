#!/usr/bin/env python3
"""Times what a warm call of the Python package on 1,000 elements costs the host.

Each call takes the result of the one before, so all are computed. A time includes the call's share
of planning and enqueueing kernels, but not the wait for the last. It is the median of 21 runs.
"""

import importlib
import statistics
import time
from collections.abc import Callable

import numpy as np
from array_compilers.common import Array

CALLS, RUNS = 240, 21


def microseconds(call: Callable[[Array], Array], start: Array) -> float:
    def run() -> float:
        x, begun = start, time.perf_counter()
        for _ in range(CALLS):
            x = call(x)
        seconds = time.perf_counter() - begun
        np.asarray(x)
        return seconds

    return 1e6 * statistics.median([run() for _ in range(3 + RUNS)][3:]) / CALLS


def main() -> None:
    oss = importlib.import_module("ossicle")
    y = oss.asarray(np.random.default_rng(1).random(1000, dtype=np.float32))
    saxpy = oss.Map("T f(T x, T y, T a) { return a * x + y; }")
    calls: dict[str, Callable[[Array], Array]] = {
        "x + y": lambda x: x + y,
        "0.5 * x": lambda x: 0.5 * x,
        "np.maximum(x, y)": lambda x: np.maximum(x, y),
        "saxpy(x, y, a=0.5)": lambda x: saxpy(x, y, a=0.5),
    }
    print(f"Microseconds on {oss.Context.current().devices[0].name}")
    print(f"{'call':<20}{'fused':>10}{'fusion off':>12}")
    for name, call in calls.items():
        times = []
        for fusion in (True, False):
            with oss.Context(fusion=fusion):
                times.append(microseconds(call, y))
        print(f"{name:<20}{times[0]:>10.1f}{times[1]:>12.1f}")


if __name__ == "__main__":
    main()
