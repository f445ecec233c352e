import math
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import DTYPES, EFFORT, assert_same, awkward, counted, examples, like_numpy

import ossicle as oss

EXACT = """add subtract multiply negative positive square divide reciprocal floor_divide remainder
    divmod fmod absolute fabs sign copysign nextafter heaviside floor ceil trunc rint minimum
    maximum fmin fmax sqrt conjugate equal not_equal less less_equal greater greater_equal isnan
    isinf isfinite signbit logical_and logical_or logical_xor logical_not bitwise_and bitwise_or
    bitwise_xor invert left_shift right_shift""".split()
ROUNDED = """power float_power cbrt hypot exp exp2 expm1 log log2 log10 log1p logaddexp sin cos tan
    arcsin arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh deg2rad degrees""".split()
COMPLEX = """add subtract multiply negative positive square divide reciprocal absolute rint sqrt
    conjugate equal not_equal isnan isinf isfinite power float_power exp log sin cos logical_and
    logical_or logical_xor logical_not""".split()


def check(name, *dtypes):
    ufunc, kinds = getattr(np, name), {dtype.kind for dtype in dtypes}
    values = [x.reshape(-1, *[1] * k) for k, x in enumerate(map(awkward, dtypes))]
    values = [x.ravel() for x in np.broadcast_arrays(*values)]
    if "power" in name and "c" in kinds:
        values = [x[(abs(values[0] + 0j) < 9) & (abs(values[1] + 0j) < 9)] for x in values]
    elif name == "power" and kinds <= set("biu"):
        values = [x[values[1] >= 0] for x in values]
    elif "c" in kinds:
        values = [x[np.isfinite(values[0]) & np.isfinite(values[-1])] for x in values]
    is_lacking = "c" in kinds and name not in COMPLEX
    is_lacking |= name == "reciprocal" and kinds <= set("biu")
    is_lacking |= name == "nextafter" and all(np.can_cast(dtype, "f2") for dtype in dtypes)
    if is_lacking:
        with pytest.raises(TypeError):
            ufunc(*map(oss.asarray, values))
    elif "power" in name and "c" in kinds:
        # It is the exp of a product, whose rounding grows with its size.
        like_numpy(ufunc, *values, ulps=64)
    else:
        like_numpy(ufunc, *values, ulps=16 if name in ROUNDED or "c" in kinds else 0)


@pytest.mark.parametrize("name", EXACT + ROUNDED)
def test_ufuncs_follow_numpy(name):
    """A kernel takes long to build, so each ufunc gets its own few of all the types."""
    ufunc = getattr(np, name)
    random = np.random.default_rng(list(name.encode()))
    for dtype in random.permutation(len(DTYPES))[:EFFORT]:
        others = (
            random.choice(len(DTYPES), ufunc.nin - 1)
            if dtype % 3 == 0
            else [dtype] * (ufunc.nin - 1)
        )
        check(name, *(DTYPES[k] for k in (dtype, *others)))


@pytest.mark.parametrize(
    "case",
    [
        "floor_divide i4 i4",
        "divmod f4 f4",
        "remainder i1 i1",
        "divide i4 i4",
        "less i8 u8",
        "maximum f4 f4",
        "left_shift i1 i1",
        "power i4 i4",
        "add f2 f2",
        "multiply c8 f8",
        "subtract b1 b1",
    ],
)
def test_division_overflow_and_nan_follow_numpy(case):
    name, *dtypes = case.split()
    check(name, *map(np.dtype, dtypes))


@examples(12)
@given(
    st.sampled_from([operator.add, operator.mul, operator.truediv, operator.lt, operator.eq]),
    st.sampled_from([dtype for dtype in DTYPES if dtype.kind != "c"]),
    st.sampled_from([3, 300, -1, 2**70, 0.1, True, np.float32(0.1), np.int8(3), np.array(2.5)]),
    st.booleans(),
)
def test_scalars_promote_as_in_numpy(sign, dtype, scalar, reflected):
    like_numpy(lambda x: sign(scalar, x) if reflected else sign(x, scalar), awkward(dtype))


def test_an_int_that_does_not_fit_compares_but_does_not_add():
    x = np.array([0, 255], "u1")
    for program in (lambda x: x < 300, lambda x: x == -1, lambda x: x + 300):
        like_numpy(program, x)


def test_powers_of_plain_numbers():
    for exponent in (2, 0.5, -1):
        like_numpy(lambda x, e=exponent: x**e, awkward(np.dtype("f4")))
    like_numpy(lambda x: x**-1, counted(3))
    like_numpy(lambda x: 2 ** (x - 1), counted(3))


@examples(8)
@given(st.sampled_from(DTYPES), st.sampled_from(DTYPES))
def test_astype(given_type, wanted):
    values = awkward(given_type)
    if given_type.kind in "fc" and wanted.kind in "iu":
        values = values[(abs(values) < 100) & (values.real >= 0)]
    like_numpy(lambda x: x.astype(wanted), values)


@examples(20)
@given(hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0, max_side=4))
def test_broadcasting(shapes):
    like_numpy(operator.sub, *map(counted, shapes.input_shapes))


def test_shapes_that_do_not_fit():
    with pytest.raises(ValueError, match=r"\(2, 3\) \(2,\)"):
        oss.zeros((2, 3)) + oss.zeros(2)


def test_updates_are_seen_by_views_and_not_by_earlier_results():
    def program(x):
        before, row, copy = x - 1, x[1], x.copy()
        x -= 10
        x[:, 1:] -= x[:, :-1]
        np.subtract(row, 5, out=row)
        total = old = x.sum()
        total -= 1
        return x, before, row, copy, old

    like_numpy(program, counted((3, 4)))
    like_numpy(lambda x: operator.iadd(x, 0.5), counted(3))


def test_what_is_not_supported_raises():
    x = oss.asarray(counted(4, "f4"))
    for program in (
        np.modf,
        np.median,
        np.fft.fft,
        np.subtract.reduce,
        lambda x: np.add(x, 1, where=x > 1),
        lambda x: np.add.at(x, [0], 1),
        lambda x: x + "text",
        lambda _: oss.asarray(["text"]),
        lambda _: oss.asarray(np.ones(2, np.longdouble)),
        hash,
    ):
        with pytest.raises(TypeError):
            program(x)


def test_erfc():
    values = [-1.0, 0.0, 0.5, 3.0]
    assert_same(oss.erfc(np.array(values, "f4")), np.array([*map(math.erfc, values)], "f4"), 16)
