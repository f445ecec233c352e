"""Checks which files the `ossicle` command takes, and that it harms none."""

import io
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal

ADD = "int add(int a, int b) { return a + b; }"
TWICE = "int twice(int x) { return 2 * x; }"
ODD = "bool odd(int x) { return x & 1; }"
SCALE = "float scale(float x, float a) { return a * x; }"
THREE = "typedef struct { int a, b, c; } R; R f(int x) { R r = {x, 2 * x, 3 * x}; return r; }"


class Files(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" é")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        self.x = np.random.default_rng(1).integers(-50, 50, 120, np.int32)
        np.save("x.npy", self.x)
        Path("add.cl").write_text(ADD)

    def start(self, *words: str, **streams: Any) -> subprocess.CompletedProcess[bytes]:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.run([os.environ["OSSICLE"], *words], **streams)

    def result(self, *words: str, **streams: Any) -> Any:
        done = self.start("run", *words, "-o", "-", **streams)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return np.load(io.BytesIO(done.stdout))

    def contents(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    def refused(self, reason: str, *words: str, **streams: Any) -> None:
        before = self.contents()
        done = self.start(*words, **streams)
        self.assertIn(done.returncode, (1, 2), words)
        self.assertIn(reason, done.stderr.decode())
        self.assertEqual(self.contents(), before)

    def test_writes_all_outputs_or_none(self) -> None:
        for first, second in [("x.npy", "/dev/full"), ("/dev/full", "x.npy"), ("new", "/dev/full")]:
            self.refused("No space", "run", "filter", ODD, "x.npy", "-o", first, "-o", second)
        done = self.start("run", "filter", ODD, "x.npy", "-o", "x.npy", "-o", "even.npy")
        self.assertEqual(done.returncode, 0)
        assert_array_equal(np.load("x.npy"), self.x[self.x % 2 == 1])
        self.assertEqual(sorted(self.contents()), ["add.cl", "even.npy", "x.npy"])

    def test_streams_a_file_and_shows_progress_on_a_terminal(self) -> None:
        many = np.arange(500_000, dtype=np.int32) % 1000
        np.save("many.npy", many)
        small = os.environ | {"OSSICLE_MAX_MEMORY": "1M"}
        self.assertEqual(self.result("reduce", ADD, "many.npy", env=small), many.sum())

        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        words = ["run", "map", TWICE, "many.npy", "-o", "many.npy"]
        self.assertEqual(self.start(*words, env=small, stderr=terminal).returncode, 0)
        self.assertRegex(os.read(screen, 4096).decode(), r'Map "twice": \d+%')
        assert_array_equal(np.load("many.npy"), 2 * many)

    def waiting_for_a_pipe(self) -> subprocess.Popen[bytes]:
        """A run that has written its files x.npy and late.npy, but has not put them in place."""
        os.mkfifo("pipe")
        words = ["run", "map", THREE, "x.npy", "-o", "x.npy", "-o", "late.npy", "-o", "pipe"]
        process = subprocess.Popen([os.environ["OSSICLE"], *words], stderr=subprocess.PIPE)
        self.addCleanup(process.kill)
        while sum(name.startswith(".") and len(data) > 0 for name, data in self.settled()) < 2:
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        return process

    def settled(self) -> list[tuple[str, bytes]]:
        try:
            return list(self.contents().items())
        except FileNotFoundError:  # the trial of an output came and went
            return []

    def test_an_interrupted_run_leaves_nothing(self) -> None:
        before = self.contents()
        process = self.waiting_for_a_pipe()
        process.terminate()
        process.communicate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(self.contents(), before)

    def test_puts_files_back_if_a_later_one_cannot_take_its_place(self) -> None:
        before = self.contents()
        process = self.waiting_for_a_pipe()
        Path("late.npy").mkdir()
        Path("pipe").read_bytes()
        self.assertIn(b"cannot write late.npy: Is a directory", process.communicate()[1])
        self.assertEqual(self.contents(), before)

    def test_two_outputs_are_two_files(self) -> None:
        Path("here").symlink_to(".")
        Path("link.npy").symlink_to("a.npy")
        for other in ["a.npy", "./a.npy", "here/a.npy", "link.npy", str(Path("a.npy").absolute())]:
            self.refused("two results", "run", "filter", ODD, "x.npy", "-o", "a.npy", "-o", other)
        done = self.start("run", "filter", ODD, "x.npy", "-o", "/dev/null", "-o", "/dev/null")
        self.assertEqual(done.returncode, 0)

    def test_never_writes_over_a_source(self) -> None:
        Path("adding").write_text(ADD)
        Path("main.cl").write_text('#include "adding"\n')
        Path("on_cpu.cl").write_text(f'#if OSSICLE_CPU\n#include "adding"\n#else\n{ADD}\n#endif\n')
        Path("soft.npy").symlink_to("adding")
        os.link("adding", "hard.npy")
        reduce = ["run", "--treat-as", "cpu", "reduce"]
        for source in ["adding", "main.cl", "on_cpu.cl", '#include "./adding"']:
            for output in ["./adding", "soft.npy", "hard.npy"]:
                self.refused("will not overwrite", *reduce, source, "x.npy", "-o", output)
        self.refused("add.cl", *reduce, "add.cl", "x.npy", "-o", "add.cl")
        with Path("adding").open("rb") as file:
            self.refused("will not overwrite", *reduce, "-", "x.npy", "-o", "adding", stdin=file)
        with Path("adding").open("ab") as file:
            self.refused("will not overwrite", *reduce, "adding", "x.npy", "-o", "-", stdout=file)

    def test_a_stamp_replaces_only_a_stamp(self) -> None:
        Path("other.cl").write_text(TWICE)
        Path("notes.d").write_text("mine")
        Path("empty").touch()
        Path("main.cl").write_text(f'#include "empty"\n{TWICE}')
        for stamp in ["other.cl", "main.cl", "notes", "empty"]:
            self.refused("will not overwrite", "check", "--stamp", stamp, "main.cl")
        Path("full").symlink_to("/dev/full")
        self.refused("No space", "check", "--stamp", "full", "main.cl")
        for _ in range(2):
            self.assertEqual(self.start("check", "--stamp", "a b", "main.cl").returncode, 0)
        self.assertIn("empty", Path("a b.d").read_text())

    def test_appends_to_standard_output(self) -> None:
        Path("log").write_bytes(b"old\n")
        with Path("log").open("ab") as log:
            self.start("run", "map", TWICE, "x.npy", "-o", "/dev/stdout", stdout=log, check=True)
            both = ["-o", "/dev/stdout", "-o", "/dev/full"]
            self.refused("No space", "run", "filter", ODD, "x.npy", *both, stdout=log)
        with Path("log").open("rb") as log:
            self.assertEqual(log.readline(), b"old\n")
            assert_array_equal(np.load(log), 2 * self.x)

    def test_refuses_a_name_that_says_another_format(self) -> None:
        for name in ["out.csv", "out.TXT", "out.npz", "out.npy.gz"]:
            self.refused("but its name says", "run", "map", TWICE, "x.npy", "-o", name)
        for name in ["out", "lr=0.1", "out.tmp"]:
            self.start("run", "map", TWICE, "x.npy", "-o", name, check=True)
            assert_array_equal(np.load(name), 2 * self.x)

    def test_no_number_overflows(self) -> None:
        np.save("huge.npy", [1, 1e300])
        np.save("single.npy", 1e300)
        for words in [["huge.npy", "1"], ["x.npy", "1e300"], ["x.npy", "single.npy"]]:
            self.refused("too large", "run", "map", SCALE, *words, "--convert")

    def test_keeps_any_number_of_axes(self) -> None:
        for shape in [(2, 3, 4, 5), (2, 1, 3, 2, 5, 2)]:
            a = self.x.reshape(shape)
            np.save("a.npy", a)
            np.save("f.npy", np.asfortranarray(a))
            for words, expected in [
                (["map", TWICE, "f.npy"], 2 * a),
                (["map", TWICE, "a.npy", "then", "zip", ADD, "f.npy"], 3 * a),
                (["scan", ADD, "f.npy"], a.cumsum().reshape(shape)),
                (["sort", "a.npy"], np.sort(a, None).reshape(shape)),
                (["filter", ODD, "f.npy"], a[a % 2 == 1]),
                (["reduce", ADD, "a.npy"], a.sum()),
            ]:
                found = self.result(*words)
                self.assertEqual(found.shape, expected.shape)
                assert_array_equal(found, expected)
        np.save("a.npy", np.zeros((2, 0, 3, 4), np.int32))
        self.assertEqual(self.result("map", TWICE, "a.npy").shape, (2, 0, 3, 4))
        np.save("a.npy", self.x.reshape(2, 3, 4, 5))
        for other in [(3, 2, 4, 5), (6, 4, 5)]:
            np.save("b.npy", self.x.reshape(other))
            self.refused("differ in shape", "run", "zip", ADD, "a.npy", "b.npy")
        window = "int f(int_window w) { return at(w, 0, 0, 1); }"
        self.refused("at most 3", "run", "stencil", window, "a.npy")

    def test_reads_archives(self) -> None:
        np.savez("one.npz", self.x)
        np.savez_compressed("two.npz", x=self.x, größe=self.x[::-1])
        assert_array_equal(self.result("map", TWICE, "one.npz"), 2 * self.x)
        found = self.result("zip", ADD, "two.npz:x", "two.npz:größe")
        assert_array_equal(found, self.x + self.x[::-1])
        self.refused("name one, as in two.npz:x", "run", "map", TWICE, "two.npz")
        self.refused("no array `y`", "run", "map", TWICE, "two.npz:y")
        self.refused("cannot read none.npz: No such file", "run", "map", TWICE, "none.npz")
        whole = Path("one.npz").read_bytes()
        Path("cut.npz").write_bytes(whole[:-30])
        self.refused("cut off", "run", "map", TWICE, "cut.npz")
        Path("bad.npz").write_bytes(whole[:300] + b"wrong" + whole[305:])
        self.refused("damaged", "run", "map", TWICE, "bad.npz")

    def test_reads_standard_input(self) -> None:
        np.savez("x.npz", self.x)
        for name in ["x.npy", "x.npz"]:
            found = self.result("map", TWICE, "-", input=Path(name).read_bytes())
            assert_array_equal(found, 2 * self.x)
        self.refused("only once", "run", "zip", ADD, "-", "-", input=Path("x.npy").read_bytes())
        self.refused("standard input: the file is empty", "run", "map", TWICE, "-", input=b"")


if __name__ == "__main__":
    unittest.main()
