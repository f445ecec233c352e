"""Compares with NumPy."""

import os
import warnings

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import ossicle as oss

EFFORT = int(os.environ.get("OSSICLE_TEST_EFFORT", "1"))
DTYPES = [np.dtype(name) for name in "f4 i4 f8 u1 b1 i8 f2 c8 u8 i1 i2 u2 u4 c16".split()]
shapes = hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)


def examples(count):
    return settings(max_examples=count * EFFORT)


def counted(shape, dtype="i4"):
    """All elements differ, and are in no order."""
    size = int(np.prod(shape))
    return np.random.default_rng(size).permutation(size).astype(dtype).reshape(shape)


def awkward(dtype):
    """The values at which rules differ. Subnormal numbers are left out: a device may flush them."""
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        near = [0, 1, 2, 3, 7, 8, 31, 64, 100, -1, -2, -7, limits.min + 1, limits.max - 1]
        return np.array([v for v in [*near, limits.min, limits.max] if v >= limits.min], dtype)
    if dtype.kind == "c":
        return np.array([0, 1, -2, 1j, 3 - 4j, -0.5 + 0.25j, 2 + 2j], dtype)
    plain = [0.0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7.25, 1000, np.inf]
    return np.array([*plain, *(-v for v in plain), np.nan], dtype)


def assert_same(found, wanted, ulps=0):
    if isinstance(wanted, tuple):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair, ulps)
        return
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
    if ulps and wanted.dtype.kind in "fc":
        limits = np.finfo(wanted.dtype)
        share = float(limits.eps) * (1 if wanted.dtype == "f2" else ulps)
        np.testing.assert_allclose(
            found, wanted, share, share if wanted.dtype.kind == "c" else limits.tiny
        )
    else:
        np.testing.assert_array_equal(found, wanted)


def like_numpy(program, *arrays, ulps=0):
    """The program gives the same for our arrays, or raises the same."""
    ours = [oss.asarray(x) if isinstance(x, np.ndarray) else x for x in arrays]
    theirs = [x.copy() if isinstance(x, np.ndarray) else x for x in arrays]
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            wanted = program(*theirs)
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            kinds = (TypeError, ValueError, IndexError, OverflowError)
            with pytest.raises(tuple(kind for kind in kinds if isinstance(error, kind))):
                np.asarray(program(*ours))
            return
        found = program(*ours)
        assert not isinstance(found, np.ndarray)
        assert_same(found, wanted, ulps)


@st.composite
def axes_of(draw, ndim):
    return draw(st.none() | hnp.valid_tuple_axes(ndim))
