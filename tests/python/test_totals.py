import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DTYPES, awkward, axes_of, counted, examples, like_numpy, shapes

import ossicle as oss

NAMES = "sum prod mean var std min max any all".split()


@examples(25)
@given(shapes, st.sampled_from(["sum", "max"]), st.booleans(), st.data())
def test_any_axes(shape, name, keepdims, data):
    axis = data.draw(axes_of(len(shape)))
    like_numpy(lambda x: getattr(x, name)(axis, keepdims=keepdims), counted(shape))


@examples(12)
@given(st.sampled_from(NAMES), st.sampled_from(DTYPES), st.sampled_from([None, 0, -1]))
def test_any_types(name, dtype, axis):
    x = (counted((3, 4)) % 3 + 1).astype(dtype)
    if dtype.kind == "c" and name in ("min", "max"):
        with pytest.raises(TypeError):
            getattr(oss.asarray(x), name)(axis)
    else:
        like_numpy(lambda x: getattr(np, name)(x, axis), x, ulps=16)


@pytest.mark.parametrize("axis", [None, 0, 2])
def test_extremes_find_the_first_nan(axis):
    x = counted((3, 4, 5), "f4") // 4
    like_numpy(lambda x: x.argmax(axis), x)
    x[1, 2, 1] = x[2, 2, 3] = np.nan
    like_numpy(lambda x: (x.argmax(axis), x.max(axis)), x)


def test_small_integers_add_up_in_64_bits_and_wrap_if_asked():
    like_numpy(lambda x: (x.sum(), x.sum(dtype="i1")), np.tile(awkward(np.dtype("i1")), 9))


def test_variance_is_accurate_far_from_zero():
    x = oss.asarray(8e6 + np.arange(10_000, dtype="f4") % 4, "f4")
    assert float(x.var(ddof=1)) == pytest.approx(1.25 * 10_000 / 9999, 1e-5)


@examples(8)
@given(shapes.filter(len), st.data())
def test_running_totals(shape, data):
    axis = data.draw(st.none() | st.integers(-len(shape), len(shape) - 1))
    like_numpy(lambda x: x.cumsum(axis), counted(shape))


def test_methods_of_ufuncs():
    like_numpy(
        lambda x: (np.maximum.accumulate(x), np.add.reduce(x), np.subtract.outer(x, x[0])),
        counted((3, 4)),
    )


@pytest.mark.parametrize(
    "pair",
    [
        ((5,), (5,)),
        ((3, 5), (5,)),
        ((5,), (5, 2)),
        ((2, 3, 5), (5, 4)),
        ((2, 3, 5), (2, 5, 4)),
        ((3, 0), (0, 2)),
        ((3, 5), (4, 5)),
    ],
)
def test_products(pair):
    like_numpy(lambda a, b: (a @ b, np.dot(a, b)), *(counted(shape, "f4") for shape in pair))
