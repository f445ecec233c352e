"""Runs the kmeans sample on files from NumPy, and compares it with Lloyd's algorithm in NumPy."""

import os
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Two groups, whose means are (1, 2) and (41, 82). Each point lies at a squared distance of 5.
CORNERS = np.array([[0, 0], [40, 80], [2, 0], [42, 84], [0, 4], [2, 4], [42, 80], [40, 84]])


@dataclass
class Result:
    text: str
    labels: Array
    centres: Array

    def inertia(self) -> float:
        return float(re.findall(r"inertia: (\S+)", self.text)[0])

    def table(self) -> Array:
        """The lines of the clusters: number, size and centre."""
        return np.loadtxt(self.text.split("centre\n")[1].splitlines(), ndmin=2)


def distances(points: Array, centres: Array) -> Array:
    squares: Array = ((points[:, None, :] - centres) ** 2).sum(2)
    return squares


def lloyd_step(points: Array, centres: Array) -> Array:
    labels = distances(points, centres).argmin(1)
    members = [points[labels == c] for c in range(len(centres))]
    return np.array([m.mean(0) if len(m) else old for m, old in zip(members, centres, strict=True)])


class KMeans(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" é")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)

    def start(
        self, points: ArrayLike, options: str, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        np.save(self.folder / "points.npy", points)
        return subprocess.run(
            [os.environ["KMEANS"], "points.npy", *options.split()],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )

    def cluster(self, points: ArrayLike, options: str, **variables: str) -> Result:
        done = self.start(points, f"{options} --labels l.npy --centres c.npy", **variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        return Result(done.stdout, np.load(self.folder / "l.npy"), np.load(self.folder / "c.npy"))

    def refuses(self, points: ArrayLike, options: str, status: int, message: str) -> None:
        done = self.start(points, f"{options} --labels l.npy")
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)
        self.assertEqual(os.listdir(self.folder), ["points.npy"])

    def assert_groups(self, result: Result, centres: ArrayLike, inertia: float) -> None:
        """`centres` has each point's own."""
        assert_allclose(result.centres[result.labels], np.asarray(centres), rtol=1e-14)
        assert_allclose(result.inertia(), inertia, rtol=1e-5)

    def follows_lloyds_algorithm(self, k: int) -> None:
        points = self.random.normal(size=(1003, 5))
        centres = self.cluster(points, f"--clusters {k} --iterations 0").centres
        assert_allclose(distances(points, centres).min(0), 0, atol=1e-12)
        for _ in range(3):
            centres = lloyd_step(points, centres)

        result = self.cluster(points, f"--clusters {k} --iterations 3")
        self.assertIn("points: 1003 x 5\niterations: 3, not settled\n", result.text)
        assert_allclose(result.centres, centres, atol=1e-6)
        assert_array_equal(result.labels, distances(points, centres).argmin(1))
        assert_allclose(result.inertia(), distances(points, centres).min(1).sum(), rtol=1e-5)
        listed = np.column_stack([np.arange(k), np.bincount(result.labels), centres])
        assert_allclose(result.table(), listed, atol=1e-5)

    def test_follows_lloyds_algorithm(self) -> None:
        # Few distances a point and many take different kernels.
        for k in 7, 41:
            with self.subTest(k):
                self.follows_lloyds_algorithm(k)

    def test_stops_when_the_centres_settle(self) -> None:
        points = self.random.random((500, 2), np.float32)
        result = self.cluster(points, "--clusters 4")
        self.assertRegex(result.text, r"iterations: \d\d?, settled")
        assert_allclose(result.centres, lloyd_step(points, result.centres), atol=1e-6)

    def test_seeds_small_groups_that_lie_far_off(self) -> None:
        groups = self.random.permutation(np.repeat(np.arange(5), [900, 50, 3, 2, 1]))
        points = 1e4 * np.eye(5)[groups] + self.random.normal(size=(len(groups), 5))
        labels = self.cluster(points, "--clusters 5 --iterations 0").labels
        assert_array_equal(labels[:, None] == labels, groups[:, None] == groups)

    def test_depends_on_the_seed_but_not_on_the_devices(self) -> None:
        points = self.random.normal(size=(1003, 5))
        options = "--clusters 7 --iterations 3 --seed"
        first = self.cluster(points, f"{options} 5", OSSICLE_DEVICES="cpu")
        for devices, shapes in ("cpu,cpu,cpu", "cpu"), ("cpu", "gpu"):
            with self.subTest(devices=devices, shapes=shapes):
                again = self.cluster(
                    points, f"{options} 5", OSSICLE_DEVICES=devices, OSSICLE_TREAT_AS=shapes
                )
                assert_array_equal(again.centres, first.centres)
                assert_array_equal(again.labels, first.labels)
        self.assertFalse(np.array_equal(self.cluster(points, f"{options} 6").labels, first.labels))

    def test_reads_what_numpy_saves(self) -> None:
        centres = np.where(CORNERS > 9, [41, 82], [1, 2])
        for kind in "f2", "f4", "f8", ">f8", "u1", "i4", "i8":
            with self.subTest(kind):
                self.assert_groups(self.cluster(CORNERS.astype(kind), "--clusters 2"), centres, 40)
        self.assert_groups(self.cluster(np.asfortranarray(CORNERS), "--clusters 2"), centres, 40)

    def test_takes_one_axis_as_points_on_a_line(self) -> None:
        result = self.cluster([1, 103, 3, 101], "--clusters 2")
        self.assert_groups(result, [[2], [102], [2], [102]], 4)

    def test_takes_numbers_that_a_float_cannot_hold(self) -> None:
        line, centres = np.array([1, 103, 3, 101]), np.array([[2], [102], [2], [102]])
        for unit in 2.0**400, 2.0**-400:
            result = self.cluster(line * unit, "--clusters 2")
            self.assert_groups(result, centres * unit, 4 * unit**2)
        milliseconds = 1_700_000_000_000
        result = self.cluster(line + milliseconds, "--clusters 2")
        self.assert_groups(result, centres + milliseconds, 4)
        assert_array_equal(result.table()[:, 2:], result.centres)
        result = self.cluster([*line, 2.0**90], "--clusters 3")
        self.assert_groups(result, np.vstack([centres, [2.0**90]]), 4)

    def test_takes_a_cluster_for_each_point(self) -> None:
        self.assert_groups(self.cluster(CORNERS, "--clusters 8"), CORNERS, 0)
        self.assert_groups(self.cluster([[3, -4]], "--clusters 1"), [[3, -4]], 0)

    def test_keeps_a_centre_that_loses_its_points(self) -> None:
        # The middle centre gets 9 and 24, and then lies farther from each than its neighbours do.
        points, options = [0, 4, 9, 24, 25, 25, 40], "--clusters 3 --seed 2"
        first = self.cluster(points, f"{options} --iterations 0").centres
        assert_array_equal(np.sort(first.ravel()), [0, 9, 40])
        table = self.cluster(points, options).table()
        assert_allclose(table[table[:, 2].argsort(), 1:], [[3, 13 / 3], [0, 16.5], [4, 28.5]], 1e-5)

    def test_refuses_too_many_clusters(self) -> None:
        self.refuses(CORNERS, "--clusters 9", 2, "can be at most 8, the number of points")
        self.refuses([5, 7, 5, 7, 5], "--clusters 3", 1, "--clusters can be at most 2")

    def test_refuses_numbers_without_a_distance(self) -> None:
        for value, shown in (np.nan, "NaN"), (-np.inf, "-inf"), (1e200, "1e+200"):
            points = CORNERS.astype(float)
            points[5, 1] = value
            self.refuses(points, "", 1, f"points.npy: element [5, 1] is {shown}")

    def test_refuses_what_is_no_list_of_points(self) -> None:
        self.refuses(np.zeros((0, 3)), "", 1, "points.npy: there are no points")
        self.refuses(np.zeros(0), "", 1, "points.npy: there are no points")
        self.refuses(np.zeros((9, 0)), "", 1, "no coordinates")
        self.refuses(np.zeros((9, 3, 2)), "", 1, "it has 3 axes")
        self.refuses(1.5, "", 1, "it has 0 axes")
        self.refuses(np.zeros(9, complex), "", 1, "its type is complex128")
        self.refuses(np.zeros(9, [("x", "f4"), ("y", "f4")]), "", 1, "its type is structured")

    def test_refuses_a_mistaken_output(self) -> None:
        self.refuses(CORNERS, "--centres ./points.npy", 2, "will not overwrite the input")
        self.refuses(CORNERS, "--centres l.npy", 2, "two results would be written to l.npy")
        self.refuses(CORNERS, "--centres c.csv", 2, "its name says .csv")


if __name__ == "__main__":
    unittest.main()
