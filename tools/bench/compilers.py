#!/usr/bin/env python3
"""Times the whole programs of ossicle-bench from Python: Ossicle, torch.compile, JAX and CuPy.

    ossicle-bench --filter programs/ --sizes 2^28 --json >ossicle.json
    compilers.py --size 2^28 --ossicle ossicle.json

A time is the median of 7 warm runs by the wall clock, with launch and wait. Only Ossicle's
includes bringing totals to the host. Where a library has several ways to write a program, the
fastest counts. Every result is checked against NumPy.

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
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from array_compilers.cases import PROGRAMS
from array_compilers.worker import LIBRARIES, work

# Microseconds, by program.
Times: TypeAlias = dict[str, float]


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
                    print(f"{name:<8}{program:<16}{us:>14,.1f} us  {message['way']}", flush=True)
                elif "failure" in message:
                    well = False
                    print(f"{name:<8}FAILED, {message['failure']}", flush=True)
                else:
                    print(f"{name:<8}{message['description']}", flush=True)
            status = process.wait()
        finally:
            timer.cancel()
            end_group(process)
    if status != 0:
        late = time.monotonic() - start >= limit
        reason = f"stopped after {limit:g} s" if late else f"ended with status {status}"
        print(f"{name:<8}FAILED, {reason}; the rest is skipped", flush=True)
    return times, well and status == 0


def read_ossicle(file: Path, programs: Sequence[str], size: int) -> tuple[str, Times]:
    """The device, and Ossicle's times for those of the programs that it ran at this size."""
    report = json.loads(file.read_text())
    times = {
        program: float(row["contenders"][0]["median_us"])
        for program in programs
        for row in report["rows"]
        if row["row"] == f"programs/{program}"
        and row["elements"] == PROGRAMS[program].elements(size)
        and row["contenders"][0]["median_us"] is not None
    }
    return report["device"]["name"], times


def print_table(programs: Sequence[str], ours: dict[str, Times], peers: dict[str, Times]) -> None:
    def line(first: str, *cells: str) -> None:
        print(f"{first:<16}" + "".join(f"{cell:>13}" for cell in cells))

    print("\nMicroseconds. A ratio is the best peer's time over ours: above 1, Ossicle is faster.")
    line("program", *ours, *peers, "best peer", *(f"{front} ratio" for front in ours))
    ratios: dict[str, Times] = {front: {} for front in ours}
    for program in programs:
        cells = [f"{t[program]:,.1f}" if program in t else "-" for t in (ours | peers).values()]
        entered = [(times[program], name) for name, times in peers.items() if program in times]
        for front, times in ours.items():
            if entered and program in times:
                ratios[front][program] = min(entered)[0] / times[program]
        shown = [f"{r[program]:.2f}" if program in r else "-" for r in ratios.values()]
        line(program, *cells, min(entered)[1] if entered else "-", *shown)
    for front, found in ratios.items():
        if found:
            mean = statistics.geometric_mean(found.values())
            print(f"{front}: geometric mean over {len(found)} of {len(programs)}: {mean:.2f}")


def parse_size(text: str) -> int:
    if match := re.fullmatch(r"2\^(\d{1,2})|(\d+)", text):
        size = 1 << int(match[1]) if match[1] else int(match[2])
        if 1 <= size <= 1 << 30:
            return size
    raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 to 2^30")


def parse_filter(text: str) -> list[str]:
    try:
        programs = [program for program in PROGRAMS if re.search(text, f"programs/{program}")]
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not a regular expression: {error}") from None
    if not programs:
        raise argparse.ArgumentTypeError(f"'{text}' matches none of {', '.join(PROGRAMS)}")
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
        default="ossicle,torch,jax,cupy",
        metavar="NAME,...",
        help=f"of {', '.join(LIBRARIES)} (default: %(default)s)",
    )
    add(
        "--limit",
        type=float,
        default=300,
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

    ours: dict[str, Times] = {}
    if options.ossicle:
        try:
            device, ours["C++"] = read_ossicle(options.ossicle, options.programs, options.size)
        except (OSError, ValueError, LookupError, TypeError) as error:
            parser.error(f"{options.ossicle} is no output of ossicle-bench --json: {error}")
        print(f"Ossicle ran on {device}")
        if absent := [program for program in options.programs if program not in ours["C++"]]:
            print(f"{options.ossicle} has no time at size {options.size} for {', '.join(absent)}")

    installed = [name for name in options.libraries if importlib.util.find_spec(name)]
    for name in options.libraries:
        if name not in installed:
            print(f"{name:<8}skipped: not installed")
    sys.stdout.flush()

    # So that a library's process and the inputs do not outlast this one.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    peers: dict[str, Times] = {}
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{program}.pickle") for program in options.programs]
        for file in files if installed else ():
            with file.open("wb") as stream:
                pickle.dump(PROGRAMS[file.stem].case(options.size), stream, protocol=5)
        for name in installed:
            peers[name], well = run_library(name, files, options.limit)
            failed |= not well
    if "ossicle" in peers:
        ours["Python"] = peers.pop("ossicle")
    if ours:
        print_table(options.programs, ours, peers)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
