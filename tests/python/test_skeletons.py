import pickle

import numpy as np
import pytest
from support import assert_same, counted

import ossicle as oss

saxpy = oss.Map("T f(T x, T y, T a) { return a * x + y; }")
total = oss.Reduce("T f(T a, T b) { return a + b; }", start=0)
# Composes maps of the form x -> a * x + b, which does not commute.
COMPOSE = "T f(T p, T q) { q.b += q.a * p.b; q.a *= p.a; return q; }"
AFFINE = np.dtype([("a", "u4"), ("b", "u4")])


@pytest.mark.parametrize("dtype", ["f4", "i1", "f2", "c8"])
def test_t_is_generic(dtype):
    x, y = (counted((4, 5, 6)) % 5).astype(dtype), np.arange(6).astype(dtype)
    x = x * (1 + 1j) if dtype == "c8" else x
    assert_same(total(saxpy(x, y, a=2), axis=-1), (2 * x + y).sum(-1, dtype=dtype))


def test_extras_go_by_position_or_name_and_any_value_may_be_an_array():
    x = counted(5, "f4")
    assert_same(saxpy(x, x, 2), 3 * x)
    assert_same(saxpy(a=2, y=x, x=x), 3 * x)
    assert_same(saxpy(x, 1, x), x * x + 1)
    assert_same(saxpy(x, x, total(x)), 11 * x)
    assert_same(saxpy([1, 2], [3, 4], 0.5), np.array([3.5, 5]))
    for args, named in (((x,), {}), ((x, x, 1, 2), {}), ((x, x, 1), {"a": 1}), ((x, x), {"b": 1})):
        with pytest.raises(TypeError):
            saxpy(*args, **named)


def test_a_fixed_type_takes_only_what_it_can_hold():
    shift = oss.Map("float f(float x, int n) { return x + n; }")
    assert_same(shift([1, 2], 1), np.array([2, 3], "f4"))
    assert_same(shift(np.array([1, 2], "u1"), 1.0), np.array([2, 3], "f4"))
    with pytest.raises(TypeError, match="astype"):
        shift(np.ones(2), 1)
    with pytest.raises(ValueError, match="0.5"):
        shift([1], 0.5)
    with pytest.raises(OverflowError):
        shift([1], 2**40)


def test_extra_arrays_are_read_and_written():
    look_up = oss.Map("T f(Index i, T_matrix_t m) { return get(m, i, i); }")
    assert_same(look_up(oss.indices(3), counted((3, 3))), counted((3, 3)).diagonal())
    mark = oss.Map("void f(IndexPoint p, global int* marks) { marks[p.y * 2 + p.x] = p.y + 1; }")
    marks = oss.zeros(8, "i4")
    before = marks.copy()
    mark(oss.indices(2, 2), marks[::2])
    assert marks.tolist() == [1, 0, 1, 0, 2, 0, 2, 0]
    mark(oss.indices(1, 2), marks)
    assert (marks.tolist()[:3], before.tolist()) == ([1, 1, 1], [0] * 8)
    with pytest.raises(TypeError, match="ossicle.Array"):
        mark(oss.indices(2, 2), np.zeros(4, "i4"))
    with pytest.raises(TypeError, match="before `t`"):
        oss.Map("T f(T x, global const T* t, T y) { return x + t[0] + y; }")([1], [2], [3])


def test_structured_dtypes_are_structs_and_folds_keep_their_order():
    x = np.zeros((3, 4, 50), AFFINE)
    x["a"], x["b"] = 2 * counted(x.shape) + 1, counted(x.shape)
    wanted = np.zeros(4, AFFINE)
    for k in range(4):
        a, b = 1, 0
        for p, q in x[:, k].ravel().tolist():
            a, b = a * p % 2**32, (b * p + q) % 2**32
        wanted[k] = a, b
    found = oss.Reduce(COMPOSE, start=(1, 0))(x, axis=(0, 2))
    assert_same(found, wanted)
    assert_same(found["b"], wanted["b"])


def test_a_struct_of_the_source_takes_any_layout_by_name():
    move = oss.Map("""typedef struct { uchar id; float3 at; } Body;
        Body f(Body b, float3 way) { b.at += way; return b; }""")
    bodies = np.array([((1, 2, 3), 7)], [("at", ">f4", 3), ("id", "u1")])
    moved = move(move(bodies, (1, 1, 1)), way=(0, 0, 1))
    assert moved.tolist() == [(7, (2, 3, 5))]
    assert moved["at"]["z"].tolist() == [5]
    with pytest.raises(TypeError, match="Body"):
        move(np.zeros(1, AFFINE), (0, 0, 0))


def test_a_dtype_can_name_a_struct_and_a_result_can_be_unpacked():
    source = oss.Source(
        "Pair f(uint v) { return (Pair){v / N, v % N}; }", types={"Pair": AFFINE}, defines={"N": 3}
    )
    x = counted(7, "u4")
    assert_same(oss.Map(source, unpack=True)(x), divmod(x, 3))


def test_complex_functions():
    z = np.array([3 + 4j, 1j], "c8")
    assert_same(oss.Map("float f(cfloat z) { return cabs(z * z + 1); }")(z), abs(z * z + 1), 8)
    assert oss.Map("cfloat f(float v) { return (cfloat)(v, 2); }")([1]).tolist() == [1 + 2j]
    both = oss.Stencil("T f(T_window w) { return at(w, -1) * at(w, 1); }", border="wrap")
    assert_same(both(z), z[::-1] ** 2)


def test_halves_and_complex_numbers_in_structs_are_not_taken_for_their_bits():
    x = np.array([(1.5, 1 + 2j)], [("h", "f2"), ("z", "c8")])
    for wrong in ("float f(T s) { return s.h; }", "T f(T s) { s.z *= s.z; return s; }"):
        with pytest.raises(oss.SourceError):
            oss.Map(wrong)(x)
    right = oss.Map("float f(T s) { return vload_half(0, (half*)&s.h.bits) + s.z.imag; }")
    assert right(x).tolist() == [3.5]
    square = oss.Map("typedef struct { int k; cfloat z; } S; S f(S s) { s.z *= s.z; return s; }")
    assert square(np.array([(7, 1 + 2j)], [("k", "i4"), ("z", "c8")]))["z"].tolist() == [-3 + 4j]


def test_a_stencil_takes_a_struct_of_the_source():
    widen = oss.Stencil("""typedef struct { int low, high; } Span; OSSICLE_ELEMENT(Span)
        Span f(Span_window w) { return (Span){at(w, -1).low, at(w, 1).high}; }""")
    assert widen([(1, 2), (3, 4)]).tolist() == [(1, 4), (1, 4)]


def test_scans():
    scan, x = oss.Scan("T f(T a, T b) { return a + b; }"), counted((3, 4))
    assert_same(scan(x), x.cumsum(dtype="i4"))
    assert_same(scan(x, axis=0, start=5), x.cumsum(0, "i4") - x + 5)
    assert scan.by_key([1, 1, 2], [1, 2, 3]).tolist() == [1, 3, 3]
    assert scan.segments([1, 2, 3], [0, 1, 1, 3]).tolist() == [1, 2, 5]


def test_groups():
    rows, x = oss.Segments.of_sizes([2, 0, 1]), np.array([1, 2, 4], "f2")
    assert_same(total.segments(x, rows), np.array([3, 0, 4], "f2"))
    assert_same(total.by_index([1, 9, 1], x, 2), np.array([0, 5], "f2"))
    assert_same(
        total.by_key(np.array([7, 7, 8], "f4"), x), (np.array([7, 8], "f4"), np.array([3, 4], "f2"))
    )
    assert (len(rows), rows.owners().tolist()) == (3, [0, 0, 2])
    with pytest.raises(oss.ArgumentError):
        oss.Segments([0, 2, 1])


def test_filters_and_histograms():
    below, x = oss.Filter("bool f(T x, T limit) { return x < limit; }"), counted((4, 5))
    assert_same(below.partition(x, limit=7), (x[x < 7], x[x >= 7]))
    assert_same(below(x.T, 7), x.T[x.T < 7])
    assert (below.find(x, 1), below.find(x, 0)) == (x.argmin(), None)
    assert oss.Unique()([1, 1, 2, 1]).tolist() == [1, 2, 1]
    thirds = oss.Histogram("int f(T x) { return x % 3; }")
    assert thirds(x, 2).tolist() == [7, 7]
    assert thirds(x, 1, weights=x).tolist() == [63]


def test_order():
    x, descending = counted((3, 40)), oss.Sort(descending=True)
    assert_same(descending.top(x, 2), np.sort(x)[:, :-3:-1])
    by_digit = oss.Sort("bool f(T a, T b, int base) { return a % base < b % base; }")
    assert_same(by_digit(x[0], base=10), x[0][np.argsort(x[0] % 10, stable=True)])
    assert oss.Sort().merge([1, 4], [2.5]).tolist() == [1, 2.5, 4]
    assert [side.tolist() for side in oss.Sort().join([1, 2], [2, 2])] == [[1, 1], [0, 1]]


def test_stencils():
    text = "T f(T_window w, T more) { return at(w, -1, 0) + at(w, 0, 1) + more; }"
    x, step = counted((5, 6), "u4"), oss.Stencil(text, border="wrap")
    assert_same(step(x, x[0]), np.roll(x, 1, 1) + np.roll(x, -1, 0) + x[0])
    wanted, start = x, oss.asarray(x)
    for _ in range(250):
        wanted = np.roll(wanted, 1, 1) + np.roll(wanted, -1, 0) + 1
    assert_same(step.iterate(start, 250, more=1), wanted)
    assert_same(start, x)
    assert oss.Stencil("T f(T_window w) { return at(w, 1); }", fill=9)([1, 2]).tolist() == [2, 9]
    swap = oss.Stencil("""typedef struct { int u, v; } Next;
        Next f(int_window u, int v) { return (Next){v, at(u, 1)}; }""")
    u, v = swap.iterate((np.array([1, 2], "i4"), np.array([3, 4], "i4")), 1)
    assert (u.tolist(), v.tolist()) == ([3, 4], [2, 2])


def test_all_pairs():
    a, b = counted((3, 4), "f4"), counted((5, 4), "f4")
    apart = oss.AllPairs("T f(T a, T b) { return fabs(a - b); }", total)
    assert_same(apart(a, oss.asarray(b).T), abs(a[:, None] - b).sum(-1))
    firsts = oss.AllPairs("T f(T_line r, T_line c) { return get(r, 0) - get(c, 0); }")
    assert_same(firsts(a, b.T), a[:, :1] - b[:, 0])


def test_accumulate():
    add = oss.Accumulate("T f(T sum, Index i, global const T* frame) { return sum + frame[i]; }")
    target, frame = oss.zeros(3, "i4"), counted(3)
    for _ in range(3):
        add(target, frame)
        frame += 1
    assert_same(target, 3 * counted(3) + 3)


def test_errors_show_the_users_line():
    with pytest.raises(oss.SourceError) as caught:
        oss.Map("T f(T x) {\n  return x + y;\n}")
    assert (caught.value.line, caught.value.column) == (2, 14)
    assert "  return x + y;" in str(caught.value)
    assert f"{__file__}:{caught.tb.tb_lineno}" in str(caught.value)
    with pytest.raises(oss.SourceError, match="T f.T a, T b."):
        oss.Reduce("float f(float a) { return a; }")
    result = oss.Map("T f(int i, global const T* t) {\n  return t[i]; }")([0, 5], [1.0])
    with pytest.raises(IndexError, match=r"return t\[i\]") as caught:
        np.asarray(result)
    assert (caught.value.line, caught.value.index, caught.value.size) == (2, 5, 1)
    assert pickle.loads(pickle.dumps(caught.value)).index == 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_files_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "two.h").write_text("#define TWO 2")
    path = tmp_path / 'it\'s "odd".cl'
    path.write_bytes(
        '// Größe\r\n#include "two.h"\r\nT f(T x) { return TWO * x; }'.encode(encoding)
    )
    assert oss.Map(path)([1, 2]).tolist() == [2, 4]
