"""Runs the programs of traced.cpp with OSSICLE_TRACE, and reads their traces."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any


@dataclass
class Span:
    track: str
    category: str
    name: str
    begin: int
    end: int
    details: dict[str, Any]


def read_trace(path: Path) -> list[Span]:
    events = json.loads(path.read_text(encoding="utf-8"))["traceEvents"]
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    spans = []
    for e in events:
        if e["ph"] == "X":
            begin = round(e["ts"] * 1000)
            end = begin + round(e["dur"] * 1000)
            spans.append(Span(tracks[e["tid"]], e["cat"], e["name"], begin, end, e["args"]))
    return spans


def of(category: str, spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.category == category]


def total_bytes(spans: list[Span], name: str) -> int:
    return sum(span.details["bytes"] for span in spans if span.name.startswith(name))


class Trace(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "trace é.json"

    def start(self, program: str, **variables: str) -> None:
        given = {"OSSICLE_DEVICES": "cpu,cpu", "OSSICLE_TREAT_AS": "gpu", "OSSICLE_FUSION": "on"}
        done = subprocess.run(
            [os.environ["TRACED"], program],
            env=os.environ | given | {"OSSICLE_TRACE": str(self.path)} | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.errors = done.stderr
        self.stats = json.loads(done.stdout.splitlines()[-1]) if done.stdout else {}

    def trace(self, program: str, **variables: str) -> list[Span]:
        self.start(program, **variables)
        self.assertEqual(self.errors, "")
        spans = read_trace(self.path)
        in_order = sorted(spans, key=lambda span: (span.track, span.begin, span.end))
        for first, second in pairwise(in_order):
            if first.track == second.track:
                self.assertLessEqual(first.end, second.begin, (first, second))
        return spans

    def test_names_the_functions_of_a_fused_chain(self) -> None:
        spans = self.trace("dot")
        chain = 'Zip "mul" + Reduce "add"'
        self.assertEqual(
            [span.name for span in of("parse", spans)], ['parse Zip "mul"', 'parse Reduce "add"']
        )
        self.assertEqual(len(of("kernel", spans)), self.stats["launches"])
        fused = [span for span in of("kernel", spans) if span.name == chain]
        self.assertEqual(
            sorted(span.track.split(":")[0] for span in fused),
            ["context 0, device 0", "context 0, device 1"],
        )
        build = next(span for span in of("build", spans) if span.name == "build " + chain)
        uploads = [span for span in spans if span.name == "upload: first use"]
        self.assertEqual({span.details["for"] for span in uploads}, {chain})
        download = next(span for span in spans if span.name == "download: host read")
        for kernel in fused:
            self.assertNotIn("time", kernel.details)
            self.assertLess(build.end, kernel.begin)
            self.assertLess(kernel.begin, kernel.end)
            self.assertLess(kernel.begin, download.end)

    def test_shows_streaming_and_so_does_the_log(self) -> None:
        spans = of("transfer", self.trace("moves", OSSICLE_MAX_MEMORY="8M"))
        self.assertEqual(total_bytes(spans, "upload: streaming"), self.stats["uploaded"])
        self.assertGreater(total_bytes(spans, "download: streaming"), 4 * 2_400_000)
        self.start("moves", OSSICLE_MAX_MEMORY="8M", OSSICLE_LOG="1")
        self.assertRegex(self.errors, r'Map "twice" is streamed in \d+ chunks')

    def test_gives_the_reason_for_each_copy(self) -> None:
        spans = of("transfer", self.trace("moves", OSSICLE_FUSION="off"))
        size = 4 * 2_400_000
        self.assertEqual(
            {span.name: total_bytes(spans, span.name) for span in spans},
            {
                "upload: first use": size,
                "download: host read": size + 4,
                "upload: host write": size,
                "copy: redistribution": size // 2,
                "copy: regrouping": size // 2,
            },
        )

    def test_tells_halos_from_other_copies(self) -> None:
        spans = of("transfer", self.trace("heat"))
        self.assertEqual(total_bytes(spans, "upload"), self.stats["uploaded"])
        between = [
            s for s in spans if s.name.startswith("copy") and s.details["from"] != s.details["to"]
        ]
        self.assertEqual({span.details["reason"] for span in between}, {"halo"})
        self.assertEqual(total_bytes(between, "copy"), self.stats["between"])

    def test_a_device_in_the_hosts_memory_has_no_copies(self) -> None:
        spans = self.trace("dot", OSSICLE_DEVICES="cpu", OSSICLE_TREAT_AS="cpu")
        self.assertEqual(len(of("kernel", spans)), self.stats["launches"])
        self.assertEqual(of("transfer", spans), [])

    def test_has_every_launch_of_a_long_run(self) -> None:
        self.assertEqual(len(of("kernel", self.trace("many", OSSICLE_FUSION="off"))), 6000)

    def test_gives_each_context_and_thread_its_rows(self) -> None:
        spans = self.trace("threads")
        rows = [span.track.split(":")[0] for span in of("kernel", spans)]
        self.assertEqual(
            {row: rows.count(row) for row in rows},
            {f"context {c}, device {d}": 50 for c in range(3) for d in range(2)},
        )
        self.assertEqual(len({span.track for span in of("parse", spans)}), 3)

    def test_goes_on_after_main(self) -> None:
        names = [span.name for span in self.trace("after_main")]
        self.assertEqual(names.count('Map "twice"'), 4)
        self.assertEqual(names.count("download: exit"), 2)

    def test_is_valid_after_a_sudden_end(self) -> None:
        self.assertGreater(len(of("kernel", self.trace("killed", OSSICLE_FUSION="off"))), 1000)

    def test_is_valid_whatever_the_names_hold(self) -> None:
        source = self.folder / os.fsdecode(b'a"b\\c\td\xff\xc0\x80\xed\xa0\x80\xc3\xa9.cl')
        source.write_text("int größe(int v) { return v; }", encoding="utf-8")
        spans = self.trace("odd_names", SOURCE=str(source))
        name = 'a"b\\c\td' + "\ufffd" * 6 + "é.cl"
        self.assertEqual(of("parse", spans)[0].details["source"], str(self.folder / name))
        self.assertEqual(of("kernel", spans)[0].name, 'Map "größe"')

    def test_children_leave_their_parents_file_alone(self) -> None:
        self.assertEqual(len(of("parse", self.trace("children"))), 2)
        (other,) = self.folder.glob("trace é.pid*.json")
        self.assertEqual(len(of("parse", read_trace(other))), 2)

    def test_each_rank_has_a_file(self) -> None:
        self.start("dot", OMPI_COMM_WORLD_RANK="0")
        self.start("dot", PMI_RANK="12")
        files = sorted(self.folder.iterdir())
        self.assertEqual([f.name for f in files], ["trace é.rank0.json", "trace é.rank12.json"])
        self.assertEqual(len(of("kernel", read_trace(files[1]))), self.stats["launches"])

    def test_warns_once_of_a_path_that_cannot_be_written(self) -> None:
        for path, reason in [
            (self.folder / "no" / "trace.json", "No such file or directory"),
            (self.folder, "it is not a regular file"),
        ]:
            self.start("dot", OSSICLE_TRACE=str(path))
            self.assertEqual(
                self.errors,
                f"ossicle: warning: OSSICLE_TRACE: cannot write {path}: {reason}. "
                "Nothing is traced.\n",
            )

    def test_stays_valid_when_the_file_can_grow_no_more(self) -> None:
        self.start("disk_full", OSSICLE_FUSION="off")
        self.assertEqual(self.errors.count("File too large. The trace ends here."), 1)
        self.assertGreater(len(of("kernel", read_trace(self.path))), 5000)


if __name__ == "__main__":
    unittest.main()
