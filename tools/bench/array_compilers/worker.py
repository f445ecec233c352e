"""A library's own process, which checks and times its programs."""

import contextlib
import json
import os
import pickle
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from .cases import Case
from .common import Array, Run, Ways
from .with_cupy import CuPy
from .with_jax import Jax
from .with_numpy import NumPy
from .with_ossicle import Ossicle
from .with_torch import Torch

Library: TypeAlias = Ossicle | Torch | Jax | CuPy | NumPy
LIBRARIES: dict[str, type[Library]] = {
    "ossicle": Ossicle,
    "torch": Torch,
    "jax": Jax,
    "cupy": CuPy,
    "numpy": NumPy,
}

RUNS = 7
# A GPU lowers its clock while the host compiles.
WARMING_SECONDS = 0.1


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
                ways: Ways = getattr(library, program)(*map(library.upload, case.given))
                for way, set_up in ways.items():
                    with reporting_failure(f"{program} ({way})"):
                        report(program=program, way=way, us=measure(library, set_up(), case))
