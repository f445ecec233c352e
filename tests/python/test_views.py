import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import assert_same, counted, examples, like_numpy, shapes

import ossicle as oss


@st.composite
def views(draw):
    """An array, and a chain of slices, transposes and reshapes for it."""
    x = now = counted(draw(shapes.filter(len)))
    steps = []
    for _ in range(draw(st.integers(1, 3))):
        kind = draw(st.sampled_from(["slice", "slice", "transpose", "reshape"]))
        if kind == "slice":
            key = draw(hnp.basic_indices(now.shape, allow_newaxis=True, min_dims=1))
            steps.append(lambda x, key=key: x[key])
        elif kind == "transpose":
            order = draw(st.permutations(range(now.ndim)))
            steps.append(lambda x, order=order: x.transpose(order))
        else:
            first = draw(st.sampled_from([n for n in range(1, 7) if now.size % n == 0]))
            steps.append(lambda x, first=first: x.reshape(first, -1))
        now = steps[-1](now)

    def view(x):
        for step in steps:
            x = step(x)
        return x

    return x, view


@examples(300)
@given(views())
def test_views_show_what_numpy_does(case):
    x, view = case
    like_numpy(view, x)


@examples(15)
@given(views())
def test_views_of_deferred_results_are_inputs(case):
    x, view = case
    like_numpy(lambda x: (view(x - 1) - view(x), view(x - 1).sum(-1)), x)


@examples(25)
@given(views())
def test_writes_through_views(case):
    x, view = case

    def program(x):
        part = view(x)
        part[...] = np.flip(part)
        part[..., :1] = -1
        return x

    like_numpy(program, x)


KEYS = [
    [2, -1, 0],
    (slice(None), [[1, 0], [3, 3]]),
    ([0, 2], slice(1, None), [4, -5]),
    (1, ..., [0, 2]),
    (None, slice(None, None, -1), [0, 1], 2),
    (slice(None), [0], ..., [1]),
    np.array([True, False, True]),
    (..., counted((4, 5)) % 3 == 0),
    counted((3, 4, 5)) > 20,
    [],
    [3],
    (0, 0, 0, 0),
    1.5,
    (2, -1, 3),
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_arrays_as_indices(key):
    def program(x):
        before = x[key].copy()
        x[key] = before - 100
        return x, before

    like_numpy(program, counted((3, 4, 5)))


def test_indices_on_the_devices():
    def program(x, i):
        picked = x[i], x[x > 5], x[i > 0, 1]
        x[x > 5] = 0
        x[i, 1] = i
        return *picked, x

    like_numpy(program, counted((3, 4)), np.array([2, -3, 1]))


def test_a_bad_index_on_the_devices_loses_nothing():
    x, bad = oss.asarray(counted((3, 4))), oss.asarray([0, 4])
    with pytest.raises(IndexError):
        np.asarray(x[0, bad])
    with pytest.raises(IndexError, match="index 4 is"):
        np.asarray(oss.zeros(3)[bad])
    with pytest.raises(IndexError):
        x[0, bad] = 7
    assert_same(x, counted((3, 4)))


def test_a_broadcast_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        np.broadcast_to(oss.zeros(3), (2, 3))[0] = 1


def test_every_kind_of_view_is_written_in_place():
    def program(m):
        pivot, cell, first = m[m[:, 0].argmax()], m[0, 1, ...], m[0]
        pivot *= 2
        cell += 100
        first @= m
        for k, value in enumerate(first):
            first[min(k + 1, 2)] += value
        return m

    like_numpy(program, counted((3, 3)))


def test_fields_and_the_parts_of_complex_numbers_are_views():
    kinds = [("at", "f4", (2, 3)), ("z", "c8"), ("local", "f2"), ("k", "i4")]
    bodies = np.zeros(4, np.dtype(kinds, align=True))
    bodies["at"], bodies["z"], bodies["local"] = counted((4, 2, 3)), 1 + 2j, 1.5

    def program(p):
        at, parts, before = p["at"], p["z"].imag, p["at"].copy()
        p[1] = p[3]
        p["at"][::2] += at[1]
        p["local"] *= 3
        p["z"] *= p["z"]
        parts[[0, 2]] = 9
        p[2:]["k"] = [5, 6]
        return p, at, parts, before, p[[3, 0]]

    like_numpy(program, bodies)


def test_structs_are_converted_by_the_places_of_their_fields():
    pairs = np.array([(1, 2)], [("a", "i4"), ("b", "i4")])
    like_numpy(lambda p: p.astype([("b", "i4"), ("a", "i4")]), pairs)
