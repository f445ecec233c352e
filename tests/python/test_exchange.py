"""Arrays from and to NumPy, DLPack, pickle and PyOpenCL."""

import copy
import pickle

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from support import assert_same, counted

import ossicle as oss

X = counted((4, 6))
# With PoCL 7, its loader must have started before the queues that it is given.
cl.get_platforms()
LAYOUTS = [
    np.asfortranarray(X),
    X[::-1, ::2],
    X.astype(">i4"),
    np.broadcast_to(X[0], (3, 6)),
    np.frombuffer(b"-" + X.tobytes(), "i4", offset=1),
    X[:0],
]


@pytest.mark.parametrize("x", LAYOUTS, ids=range(len(LAYOUTS)))
def test_any_layout_goes_in(x):
    assert_same(oss.asarray(x), x.astype("i4"))
    assert_same(oss.asarray(X[0, 0]) - x, X[0, 0] - x)


def test_changing_an_input_never_changes_a_result():
    x = X.copy()
    ours = oss.asarray(x)
    result = ours - x * 2
    x[...] = 0
    seen = np.asarray(ours)
    ours[1:] = 0
    assert_same(result, -X)
    assert_same(seen, X)


def test_a_cpu_gives_results_without_a_copy():
    with oss.Context("cpu") as context:
        result = oss.asarray(X) - 1
        values = np.asarray(result)
        assert np.shares_memory(values, np.from_dlpack(result.T[1:]))
        assert context.stats().bytes_downloaded == 0
    del result
    assert_same(values, X - 1)
    assert not values.flags.writeable


def test_copies_can_be_written():
    ours = oss.asarray(X)
    np.array(ours)[0] = 0
    copy.deepcopy(ours)[0] = 0
    assert_same(oss.from_dlpack(ours), X)
    with pytest.raises(TypeError, match="mask"):
        oss.asarray(np.ma.masked_less(X, 3))


def test_pickle():
    double = oss.Reduce("T f(T a, T b) { return a + b; }", start=1)
    total, x = pickle.loads(pickle.dumps((double, oss.asarray(X).T)))
    assert_same(total(x), np.int32(X.sum() + 1))


@pytest.mark.parametrize("is_shared", [True, False])
def test_pyopencl_goes_both_ways(is_shared):
    queue = cl.CommandQueue(cl.Context([oss.Context.current().to_pyopencl().device]))
    theirs = pyopencl.array.to_device(queue, X)
    context = oss.Context.from_pyopencl(queue) if is_shared else oss.Context()
    with context:
        result = oss.asarray(theirs[::-1, 1:]) - theirs[0, 1:]
        cl.enqueue_copy(queue, theirs.data, np.zeros_like(X))
        assert_same(result.T.to_pyopencl(queue).get(), (X[::-1, 1:] - X[0, 1:]).T)
        assert_same(result.to_pyopencl().get(), X[::-1, 1:] - X[0, 1:])
        if is_shared and not context.devices[0].shares_host_memory:
            # Each export waits for its result by reading one element.
            assert context.stats().bytes_downloaded <= 2 * X.itemsize
