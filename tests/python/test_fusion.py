"""Counts launches and memory, which tell whether calls shared a kernel."""

import numpy as np
import pytest
from support import assert_same, counted

import ossicle as oss


def run(program, *arrays, **options):
    """The result, and the cost of computing it."""
    with oss.Context(**options) as context:
        found = np.asarray(program(*arrays))
        return found, context.stats()


def softmax(x):
    e = np.exp(x - x.max(axis=2, keepdims=True))
    return e / e.sum(axis=2, keepdims=True)


def test_softmax_of_any_rank_is_one_kernel():
    x = counted((4, 5, 64), "f4") / 100
    found, cost = run(softmax, oss.asarray(x))
    assert_same(found, softmax(x), 16)
    assert cost.launches == 1


def test_calls_on_numpy_arrays_fuse():
    x = counted(1 << 20, "f4") % 2
    multiply = oss.Map("T f(T a, T b) { return a * b; }")
    found, cost = run(lambda: (multiply(x, x) + x).sum())
    assert found == x.size
    assert cost.launches <= 2
    assert cost.peak_bytes_allocated < 3.5 * x.nbytes


@pytest.mark.parametrize(
    "program",
    [
        lambda x: (x[x < 5] ** 2).sum(),
        lambda x: (np.maximum.accumulate(x) - x).max(),
        lambda x: (x + 1).reshape(-1, 256).sum(1),
    ],
)
def test_nothing_in_between_is_stored(program):
    x = counted(1 << 18) % 10
    found, cost = run(program, oss.asarray(x))
    assert_same(found, program(x))
    assert cost.peak_bytes_allocated < 1.5 * x.nbytes


def test_pairs_by_broadcasting_are_not_stored():
    def density(points):
        squares = [(points[:, k, None] - points[:, k]) ** 2 for k in range(3)]
        return np.exp(-4 * (squares[0] + squares[1] + squares[2])).sum(1)

    points = counted((1000, 3), "f4") / 3000
    found, cost = run(density, oss.asarray(points))
    assert_same(found, density(points), 64)
    assert cost.peak_bytes_allocated < 1000 * 1000


def test_a_result_that_is_kept_is_stored_on_the_way_to_its_total():
    right = oss.Stencil("T f(T_window w) { return at(w, 1, 0); }", border="wrap")
    x = counted((64, 64))
    with oss.Context() as context:
        grid = oss.asarray(x)
        moved = right(grid)
        assert int(abs(moved - grid).max()) == abs(np.roll(x, -1, 1) - x).max()
        context.reset_stats()
        assert_same(moved, np.roll(x, -1, 1))
        assert context.stats().launches == 0


def test_several_devices_with_gpu_shapes():
    def program(x):
        y = (x - 1).reshape(-1, 6)[::-1] * 2
        y[3:9] = 0
        return y.cumsum(1).sum(0) + (x + 1).reshape(6, -1).max(1)

    x, selector = counted((5, 12, 7)), oss.Context.current().devices[0].selector
    found, _ = run(program, oss.asarray(x), devices=f"{selector},{selector}", treat_as="gpu")
    assert_same(found, program(x))


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_arrays_larger_than_the_device_are_streamed(kind):
    x = counted((40, 250, 64), "i4") % 1000
    memory = x.nbytes // 4

    def program(a):
        centred = a - a.max(axis=2, keepdims=True)
        return np.sort(np.cumsum(centred.transpose(2, 0, 1)[::2].ravel() % 7) % 1001)[::1000]

    found, cost = run(program, oss.asarray(x), max_memory=memory, treat_as=kind)
    assert_same(found, program(x))
    assert cost.peak_bytes_allocated <= memory
