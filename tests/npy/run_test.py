"""Compares `ossicle run` with NumPy."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

ADD = "int add(int a, int b) { return a + b; }"
MULTIPLY = "int multiply(int a, int b) { return a * b; }"
SCALE = "int scale(int x, int gain) { return gain * x; }"


class Run(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" é")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)
        self.x = self.given("x.npy", 1001)
        self.y = self.given("y.npy", 1001)
        self.grid = self.given("grid.npy", 13, 17)

    def given(self, name: str, *shape: int) -> Array:
        array: Array = self.random.integers(-50, 50, shape, np.int32)
        np.save(self.folder / name, array)
        return array

    def start(self, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [os.environ["OSSICLE"], "run", *words],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
        )

    def check(self, words: list[str], *expected: ArrayLike, **variables: str) -> None:
        names = [f"result {k}.npy" for k in range(len(expected))]
        done = self.start(*words, *(f"--output={name}" for name in names), **variables)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for name, array in zip(names, expected, strict=True):
            found = np.load(self.folder / name)
            self.assertEqual(found.shape, np.shape(array))
            assert_array_equal(found, array)

    def refused(self, words: list[str], status: int, reason: str) -> None:
        kept = self.folder / "kept.npy"
        kept.write_bytes(b"old")
        done = self.start(*words, "-o", kept.name)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(reason, done.stderr)
        self.assertEqual(kept.read_bytes(), b"old")

    def test_map_and_zip_with_extras(self) -> None:
        self.check(["map", SCALE, "x.npy", "-3"], -3 * self.x)
        self.check(["map", SCALE, "grid.npy", "gain=4"], 4 * self.grid)
        self.check(["zip", MULTIPLY, "x.npy", "y.npy"], self.x * self.y)
        look_up = "int f(int x, __global const int* table) { return table[x + 50]; }"
        self.check(["map", look_up, "x.npy", "table=y.npy"], self.y[self.x + 50])
        position = "long f(IndexPoint p) { return 3 * p.y + p.x; }"
        self.check(["map", position, "--indices", "2x3"], np.arange(6).reshape(2, 3))

    def test_a_fold_must_be_associative_or_vouched_for(self) -> None:
        magnitudes = "int f(int a, int b) { return a + abs(b); }"
        sizes = np.abs(self.x)
        np.save(self.folder / "sizes.npy", sizes)
        for skeleton, expected in ("reduce", sizes.sum()), ("scan", sizes.cumsum()):
            self.refused([skeleton, magnitudes, "sizes.npy"], 1, "--associative")
            self.check([skeleton, magnitudes, "sizes.npy", "--associative"], expected)

    def test_a_struct_is_split_among_the_outputs(self) -> None:
        both = "typedef struct { int a; float b; } R; R f(int x) { R r = {-x, x / 2.f}; return r; }"
        self.check(["map", both, "x.npy"], -self.x, self.x / 2)

    def test_folds(self) -> None:
        self.check(["reduce", ADD, "x.npy", "--start", "7"], self.x.sum() + 7)
        self.check(["reduce", ADD, "grid.npy", "--rows"], self.grid.sum(1))
        self.check(["reduce", ADD, "grid.npy", "--columns"], self.grid.sum(0))
        self.check(["scan", ADD, "x.npy"], self.x.cumsum())
        self.check(["scan", ADD, "x.npy", "--exclusive", "5"], self.x.cumsum() - self.x + 5)
        across = self.grid.cumsum(1)
        self.check(["scan", ADD, "grid.npy", "--rows"], across)
        self.check(["scan", ADD, "grid.npy", "--rows", "--exclusive", "5"], across - self.grid + 5)

    def test_segments_and_sorted_lists(self) -> None:
        offsets = np.array([0, 3, 3, len(self.x)])
        np.save(self.folder / "offsets.npy", offsets)
        sums = np.array([self.x[:3].sum(), 0, self.x[3:].sum()], self.x.dtype)
        self.check(["reduce.segments", ADD, "x.npy", "offsets.npy", "--start", "0"], sums)
        self.refused(["reduce.segments", ADD, "x.npy", "offsets.npy"], 1, "segment 1 is empty")
        self.check(["top", "grid.npy", "--rows", "--first", "2"], np.sort(self.grid)[:, :2])
        found = np.searchsorted(np.sort(self.x), self.grid)
        self.check(["sort", "x.npy", "then", "lower_bound", "grid.npy"], found)
        self.refused(["merge", "x.npy", "x.npy"], 1, "the first input is not sorted")

    def test_stencil(self) -> None:
        shift = ["stencil", "int f(int_window w) { return at(w, 1, -1); }", "grid.npy"]
        self.check([*shift, "--fill", "9"], np.pad(self.grid, 1, constant_values=9)[:-2, 2:])
        moved = np.roll(self.grid, (5, -5), (0, 1))
        self.check([*shift, "--border", "wrap", "--iterate", "5"], moved)

    def test_filter_sort_and_histogram(self) -> None:
        odd = self.x % 2 == 1
        self.check(
            ["filter", "bool f(int x) { return x & 1; }", "x.npy"], self.x[odd], self.x[~odd]
        )
        order = np.argsort(-self.x, kind="stable")
        sort = ["sort", "x.npy", "--descending", "--values", "y.npy"]
        self.check(sort, self.x[order], self.y[order])
        nearer = "bool f(int a, int b) { return abs(a) < abs(b); }"
        self.check(["sort", "x.npy", "--by", nearer], sorted(self.x, key=abs))
        count = ["histogram", "long f(int x) { return x + 50; }", "x.npy", "--bins", "100"]
        self.check(count, np.bincount(self.x + 50, minlength=100))
        self.check([*count, "--weights", "y.npy"], np.bincount(self.x + 50, self.y, 100))

    def test_float16_values_move_with_their_keys(self) -> None:
        np.save(self.folder / "half.npy", self.y.astype(np.float16))
        order = np.argsort(self.x, kind="stable")
        self.check(["sort", "x.npy", "--values", "half.npy"], self.x[order], self.y[order])

    def test_all_pairs(self) -> None:
        right = self.given("right.npy", 17, 5)
        words = ["all_pairs", MULTIPLY, "grid.npy", "right.npy", "--reduce", ADD]
        self.check(words, self.grid @ right)

    def test_keys_from_a_step_before(self) -> None:
        keys, groups = np.unique(self.x, return_inverse=True)
        words = ["sort.by_key", "x.npy", "y.npy", "then", "reduce.by_key", ADD]
        self.check(words, keys, np.bincount(groups, self.y))
        self.check(["sort", "x.npy", "then", "unique"], keys)

    def test_rearranging(self) -> None:
        places = self.random.permutation(1001)[: 13 * 17].reshape(13, 17)
        np.save(self.folder / "places.npy", places)
        self.check(["gather", "x.npy", "places.npy", "then", "transpose"], self.x[places].T)
        self.refused(["gather", "x.npy", "y.npy"], 1, "which has 1001 elements")
        self.x[places] = self.grid
        self.check(["scatter", "x.npy", "grid.npy", "places.npy"], self.x)

    def test_a_chain_is_fused(self) -> None:
        dot = ["zip", MULTIPLY, "x.npy", "y.npy", "then", "reduce", ADD]
        self.check(dot, self.x @ self.y, OSSICLE_TRACE="trace.json")
        trace = json.loads((self.folder / "trace.json").read_text(encoding="utf-8"))
        events = trace["traceEvents"] if isinstance(trace, dict) else trace
        kernels = [event["name"] for event in events if event.get("cat") == "kernel"]
        self.assertEqual(kernels[0], 'Zip "multiply" + Reduce "add"')

    def test_a_result_can_be_an_extra_on_several_devices(self) -> None:
        words = ["reduce", ADD, "x.npy", "then", "map", SCALE, "y.npy", "_", "-d", "cpu,cpu"]
        self.check(words, self.x.sum() * self.y)

    def test_prints_without_an_output(self) -> None:
        np.save(self.folder / "small.npy", np.array([[1, 2], [3, 4]], ">i4", order="F"))
        self.assertEqual(self.start("map", SCALE, "small.npy", "2").stdout, "2 4\n6 8\n")

    def test_looks_at_its_outputs_before_it_works(self) -> None:
        (self.folder / "link.npy").symlink_to("gone/result.npy")
        for output, reason in [("link.npy", "No such file"), (".", "Is a directory")]:
            done = self.start("map", SCALE, "missing.npy", "2", "-o", output)
            self.assertEqual(done.returncode, 1)
            self.assertIn(f"cannot write {output}: {reason}", done.stderr)

    def test_converts_only_on_request(self) -> None:
        np.save(self.folder / "wide.npy", self.x.astype(float))
        self.refused(["map", SCALE, "wide.npy", "2"], 1, "add --convert")
        self.check(["map", SCALE, "wide.npy", "2", "--convert"], 2 * self.x)

    def test_reads_functions_as_people_save_them(self) -> None:
        for encoding in ["utf-8", "utf-8-sig", "utf-16", "latin-1"]:
            (self.folder / "größe 2.cl").write_bytes(f"// Größe\r\n{SCALE}\r\n".encode(encoding))
            self.check(["map", "größe 2.cl", "x.npy", "2"], 2 * self.x)

    def test_names_a_mistake_and_keeps_the_output(self) -> None:
        self.refused(["mpa", SCALE, "x.npy"], 2, "map")
        self.refused(["map", SCALE, "x.npy"], 2, "add gain=VALUE")
        self.refused(["map", SCALE, "x.npy", "gian=2"], 2, "gain")
        self.refused(["map", SCALE, "x.npy", "2.5"], 2, "cannot hold 2.5 exactly")
        self.refused(["map", SCALE, "x.npy", "2", "reduce", ADD], 2, "put `then` between")
        self.refused(["map", "x*2", "x.npy"], 2, "whole function")
        self.refused(["map", SCALE, "x.npy", "-inf"], 2, "cannot hold -inf")
        self.refused(["map", SCALE, "absent.npy", "2"], 1, "absent.npy")
        self.refused(["map", "int f(int x) { return y; }", "x.npy"], 1, "undeclared identifier 'y'")
        self.refused(["reduce", ADD, "grid.npy", "--rows", "--columns"], 2, "choose one of")
        self.refused(["reduce", ADD, "x.npy", "--bins", "3"], 2, "reduce takes no --bins")
        self.refused(["histogram", SCALE, "x.npy", "2"], 2, "--bins is missing")
        self.refused(["all_pairs", ADD, "grid.npy", "grid.npy"], 1, "or have `--reduce`")
        self.refused(["zip", ADD, "x.npy", "grid.npy"], 1, "Zip")
        self.refused(["sort", "x.npy", "then", "reduce", ADD, "--rows"], 1, "step 2, reduce")


if __name__ == "__main__":
    unittest.main()
