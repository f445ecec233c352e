#!/usr/bin/env python3
"""Runs clang-tidy on C++ files, with the flags of a build.

    tidy.py BUILD CLANG_TIDY FILE...

Parsing headers takes most of the time, so files that the build compiles as one are checked as one.
They are pasted together, since some checks skip what is included. BUILD/lint/compile_commands.json
gets an entry for each file, which also serves an editor.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

INCLUDE = re.compile(r'#include "(.*\.cpp)"')
# Clang cannot read GCC's precompiled headers.
PRECOMPILED = re.compile(r" -Winvalid-pch -include \S*cmake_pch\.hxx")
# __COUNTER__ is not standard, but every compiler has it. libstdc++ 12's std::stable_sort uses a
# function that it has deprecated itself.
FLAGS = [
    "-Wno-c2y-extensions",
    "-Wno-deprecated-declarations",
    "-Wno-unknown-warning-option",
    "-fno-caret-diagnostics",
]


@dataclass
class Unit:
    """What one run of clang-tidy gets."""

    path: Path
    # For a pasted file, where each line is from.
    origins: list[str] = field(default_factory=list)

    def located(self, report: str) -> str:
        if not self.origins:
            return report
        place = re.escape(str(self.path)) + r":(\d+)"
        return re.sub(place, lambda found: self.origins[int(found[1]) - 1], report)


def paste(united: Path, to: Path) -> tuple[Unit, list[Path]]:
    """Also returns the files in it."""
    unit, lines, members = Unit(to), [], []
    for number, line in enumerate(united.read_text().split("\n"), 1):
        if included := INCLUDE.fullmatch(line):
            members.append(Path(included[1]))
            own = members[-1].read_text().split("\n")
            lines += own
            unit.origins += [f"{members[-1]}:{n + 1}" for n in range(len(own))]
        else:
            lines.append(line)
            unit.origins.append(f"{united}:{number}")
    to.write_text("\n".join(lines))
    return unit, members


def prepare(build: Path, wanted: set[Path]) -> list[Unit]:
    folder = build / "lint"
    folder.mkdir(exist_ok=True)
    units, entries, alone = [], {}, set(wanted)
    for number, entry in enumerate(json.loads((build / "compile_commands.json").read_text())):
        source = Path(entry["file"])
        command = PRECOMPILED.sub("", entry["command"]).split(" -o ")[0]
        files = [source]
        if source.parent.name == "Unity":
            unit, members = paste(source, folder / f"{number}_{source.name}")
            command += f' -iquote "{members[0].parent}"'
            files = [unit.path, *members]
            units += [unit] if wanted.intersection(members) else []
            alone -= set(members)
        for file in files:
            entries[file] = {
                "directory": entry["directory"],
                "command": f'{command} -c "{file}"',
                "file": str(file),
            }
    (folder / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    return units + [Unit(path) for path in alone]


def main() -> int:
    build, tidy = Path(sys.argv[1]).resolve(), sys.argv[2]
    units = prepare(build, {Path(name).resolve() for name in sys.argv[3:]})
    settings = Path(__file__).resolve().parents[1] / ".clang-tidy"
    command = [tidy, "-p", str(build / "lint"), "--quiet", f"--config-file={settings}"]
    command += [f"--extra-arg={flag}" for flag in FLAGS]

    def passes(unit: Unit) -> bool:
        done = subprocess.run([*command, unit.path], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(unit.located(done.stdout + done.stderr), end="", flush=True)
        return done.returncode == 0

    units.sort(key=lambda unit: unit.path.stat().st_size, reverse=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
