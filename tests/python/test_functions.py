import numpy as np
import pytest
from support import assert_same, awkward, counted, like_numpy

import ossicle as oss

PROGRAMS = {
    "where": lambda x: (np.where(x > 3, x, 0.5), *np.where(x > 3)),
    "clip": lambda x: np.clip(x, 2, x[0]),
    "round": lambda x: np.round(x / 7, 2),
    "shapes": lambda x: np.squeeze(np.moveaxis(np.expand_dims(x, 1), 0, -1)).swapaxes(0, 1).ravel(),
    "join": lambda x: (np.concatenate([x, counted((3, 2))], 1), np.stack([x, x[::-1]], -1)),
    "diff": lambda x: np.diff(x, 2, 0),
    "take": lambda x: (np.take(x, [1, -1], 1), x.take([7])),
    "like": lambda x: (np.zeros_like(x), np.full_like(x, 2.5, "i4"), np.ones_like(x, shape=2)),
    "close": lambda x: (np.isclose(x, x[0]), np.allclose(x, x), np.array_equal(x, x.T)),
    "count": lambda x: np.count_nonzero(x, 0),
    "outer": lambda x: np.outer(x[0], x),
    "sort": lambda x: (np.sort(x), np.sort(x, 0), np.argsort(x, 0), np.argsort(x, None)),
    "stacks": lambda x: (np.hstack([x, x]), np.vstack([x, x[0]]), np.roll(x, (1, -5), (0, 1))),
    "repeats": lambda x: (np.tile(x, (2, 1, 3)), np.repeat(x, 2, 0), np.repeat(x, 3)),
    "along": lambda x: np.take_along_axis(x, np.array([[0], [3], [-1]]), 1),
    "bincount": lambda x: (np.bincount(x[0].astype("u1")), np.bincount([1, 1, 4], x[:, 0], 7)),
    "nans": lambda x: (np.nansum(y := np.where(x > 8, np.nan, x)), np.nanmean(y, 1)),
    "norms": lambda x: (np.linalg.norm(x, axis=1), np.linalg.norm(x[0], 1), np.angle(x - 3)),
    "search": lambda x: np.searchsorted(np.sort(x, None), x, "right"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_functions_follow_numpy(name):
    like_numpy(PROGRAMS[name], counted((3, 4), "f4"))


@pytest.mark.parametrize("mode", ["constant", "edge", "wrap", "reflect", "symmetric"])
def test_pad(mode):
    like_numpy(lambda x: np.pad(x, ((1, 7), (2, 0)), mode), counted((3, 4)))


def test_nans_are_sorted_last_and_count_as_one():
    like_numpy(lambda x: (np.sort(x), np.unique(x)), np.tile(awkward(np.dtype("f4")), 2))


@pytest.mark.parametrize(
    "x",
    [
        np.tile(awkward(np.dtype("f4")), 2),
        np.array([0.0, -0.0, -np.nan, 1.0, np.nan, 0.0]),
        np.arange(600).reshape(20, 30) ** 2 % 37,
        np.array([True, False, True]),
        np.zeros(0, "i2"),
    ],
    ids=["floats", "signs", "matrix", "bools", "empty"],
)
def test_unique_gives_places_and_counts(x):
    like_numpy(lambda x: np.unique(x, True, True, True), x)
    like_numpy(lambda x: np.unique(x, return_counts=True), x)


@pytest.mark.parametrize("given", [(5,), (7, -2, -3), (0, 1, 0.1), (3, 1), (1, 9, 3, "f4")])
def test_arange(given):
    assert_same(oss.arange(*given), np.arange(*given))


def test_printing():
    assert repr(oss.asarray([[1, 2]], "u1")) == "Array([[1, 2]], dtype=uint8)"
    large = counted((40, 50))
    assert str(oss.asarray(large)) == str(large)
    assert repr(oss.asarray(large)).endswith("shape=(40, 50), dtype=int32)")
    assert f"{oss.asarray(1.25):.1f} {oss.asarray(3)}" == "1.2 3"


def test_python_protocols():
    x = oss.asarray(counted((2, 3)))
    assert [row.tolist() for row in x] == counted((2, 3)).tolist()
    assert (len(x), int(x.max()), range(9)[x.max()], 4 in x, bool(x.max() < 5)) == (
        2,
        5,
        5,
        True,
        False,
    )
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)


def test_totals_work_as_numpys_scalars():
    most = oss.asarray([1, 2]).max()
    assert (oss.zeros(most + 1).shape, oss.zeros(2).reshape(most).shape) == ((3,), (2,))
    assert ([7] * most, {2: "two"}[most], round(most / 3, 2)) == ([7, 7], "two", 0.67)
    like_numpy(lambda x: x != None, counted(2))  # noqa: E711
