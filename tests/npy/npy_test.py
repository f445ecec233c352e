"""Has copier.cpp read what NumPy writes, and NumPy read what copier.cpp writes."""

import gzip
import io
import os
import signal
import subprocess
import tempfile
import unittest
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
ByteOrder = Literal["<", ">"]
Order = Literal["C", "F"]
Layout = tuple[ByteOrder, Order]

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
NUMBERS = ["bool", *INTEGERS, "float16", "float32", "float64"]
LAYOUTS: list[Layout] = [("<", "C"), ("<", "F"), (">", "C"), (">", "F")]

TAG = [("alive", "?"), ("codes", "i2", (2, 3))]
BODY = np.dtype([("position", "f4", (3,)), ("mass", "f8"), ("tags", TAG, (2,))])
# As C++ lays it out.
BODY_IN_MEMORY = np.dtype(
    {
        "names": ["position", "mass", "tags"],
        "formats": [("f4", (3,)), "f8", (np.dtype(TAG, align=True), (2,))],
        "offsets": [0, 16, 24],
        "itemsize": 64,
    }
)


def sample(dtype: DTypeLike, shape: tuple[int, ...]) -> Array:
    """Random bits, so that every byte of a number matters."""
    kind = np.dtype(dtype)
    result = np.zeros(shape, kind)
    if kind.names:
        for name in kind.names:
            result[name] = sample(result[name].dtype, result[name].shape)
        return result
    bits = np.random.default_rng(result.nbytes).integers(0, 256, result.nbytes, np.uint8)
    return (bits % 2 if kind.kind == "b" else bits).view(kind).reshape(shape)


def saved(array: Array, byte_order: ByteOrder = "<", order: Order = "C", version: int = 1) -> bytes:
    stream = io.BytesIO()
    write: Any = np.lib.format.write_array
    write(stream, array.astype(array.dtype.newbyteorder(byte_order), order), (version, 0))
    return stream.getvalue()


def with_header(header: str, data: bytes = b"") -> bytes:
    return b"\x93NUMPY\2\0" + len(header).to_bytes(4, "little") + header.encode("latin-1") + data


def described(descr: str = "'<f4'", shape: str = "(2,)", data: bytes = bytes(8)) -> bytes:
    return with_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", data)


class Npy(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.input = self.folder / "in é.npy"
        self.output = self.folder / "out é.npy"

    def start(
        self, file: bytes, element: str, rank: int, *flags: str
    ) -> subprocess.CompletedProcess[bytes]:
        piped = "piped" in flags
        if not piped:
            self.input.write_bytes(file)
        paths = ["/dev/stdin" if piped else str(self.input), str(self.output)]
        command = [os.environ["COPIER"], element, str(rank), *paths, *flags]
        return subprocess.run(command, input=file if piped else b"", capture_output=True)

    def copy(self, file: bytes, element: str, rank: int, *flags: str) -> tuple[list[int], bytes]:
        """The container's extents and its memory."""
        done = self.start(file, element, rank, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        extents, _, memory = done.stdout.partition(b"\n")
        return [int(extent) for extent in extents.split()][3 - rank :], memory

    def refused(self, file: bytes, reason: str, element: str, rank: int, *flags: str) -> None:
        done = self.start(file, element, rank, *flags)
        self.assertEqual(done.returncode, 1, (reason, done.stderr))
        self.assertRegex(done.stderr.decode(), "^cannot (read|write) /")
        self.assertIn(reason, done.stderr.decode())

    def check_output(
        self, expected: Array, byte_order: ByteOrder = "<", order: Order = "C"
    ) -> None:
        found = np.load(self.output)
        self.assertEqual(found.dtype, expected.dtype.newbyteorder(byte_order))
        self.assertEqual(found.shape, expected.shape)
        self.assertTrue(found.flags.f_contiguous if order == "F" else found.flags.c_contiguous)
        self.assertTrue(found.astype(expected.dtype).tobytes() == expected.tobytes())
        self.assertEqual((self.output.stat().st_size - found.nbytes) % 64, 0)

    def check_numbers(self, array: Array, *layouts: Layout, version: int = 1) -> None:
        given, wanted = layouts
        with self.subTest(dtype=array.dtype, shape=array.shape, layouts=layouts, version=version):
            file = saved(array, *given, version)
            found = self.copy(file, array.dtype.name, array.ndim, *wanted, str(version))
            self.assertTrue(found == (list(array.shape), array.tobytes()))
            self.check_output(array, *wanted)
            self.assertEqual(self.output.read_bytes()[6:8], bytes([version, 0]))

    def test_every_number_type_in_each_byte_order_and_order(self) -> None:
        for dtype, k in product(NUMBERS, range(4)):
            self.check_numbers(sample(dtype, (3, 5, 7)), LAYOUTS[k], LAYOUTS[k - 1])

    def test_every_rank_and_version(self) -> None:
        for shape, version, layout in product([(), (5,), (3, 5), (2, 3, 5)], (1, 2, 3), LAYOUTS):
            self.check_numbers(sample("i4", shape), layout, layout, version=version)

    def test_empty_thin_and_large_arrays(self) -> None:
        shapes = [(0,), (0, 3), (2, 0, 3), (0, 1 << 50), (1, 1), (4, 1, 3), (3, 1), (301, 17, 67)]
        for shape, layout in product(shapes, [LAYOUTS[0], LAYOUTS[-1]]):
            self.check_numbers(sample("u2", shape), layout, layout)

    def test_the_last_axis_is_a_vectors_lanes(self) -> None:
        for shape, layout in product([(3,), (5, 3), (301, 299, 3), (2, 4, 5, 3)], LAYOUTS):
            array = sample("i2", shape)
            padded = np.concatenate([array, np.zeros_like(array[..., :1])], -1)
            found = self.copy(saved(array, *layout), "short3", len(shape) - 1, *layout)
            self.assertTrue(found == (list(shape[:-1]), padded.tobytes()))
            self.check_output(array, *layout)

    def test_complex_numbers_are_pairs(self) -> None:
        for (dtype, element), layout in product([("c8", "float2"), ("c16", "double2")], LAYOUTS):
            array = sample(dtype, (3, 5))
            found = self.copy(saved(array, *layout), element, 2)
            self.assertEqual(found, ([3, 5], array.tobytes()))
            self.check_output(np.stack([array.real, array.imag], -1))

    def test_records_are_structs(self) -> None:
        array = sample(BODY, (90, 70))
        for given, layout in product([array, array.astype(BODY_IN_MEMORY)], LAYOUTS):
            _, memory = self.copy(saved(given, *layout), "Body", 2, *layout)
            found = np.frombuffer(memory, BODY_IN_MEMORY).astype(BODY)
            self.assertTrue(found.tobytes() == array.tobytes())
            self.check_output(array, *layout)

    def test_fields_go_by_name(self) -> None:
        array = sample(BODY, (4,))
        others: list[Any] = [("text", "U3"), ("it's \"\\\n\0\u2028", "M8[ns]"), ("none", "f4", 0)]
        own = [("tags", TAG, (2,)), (("a title", "mass"), ">f8"), ("position", "f4", (3,))]
        mixed = np.zeros(4, others + own)
        for name in ("position", "mass", "tags"):
            mixed[name] = array[name]
        stream = io.BytesIO()
        np.save(stream, mixed)
        self.copy(stream.getvalue(), "Body", 1)
        self.check_output(array)

    def test_names_beyond_ascii(self) -> None:
        array = sample([("größe", "i4")], (3,))
        escaped = described(r"[('gr\xf6\u00dfe', '<i4')]", "(3,)", array.tobytes())
        for file in [saved(array), saved(array, version=3), escaped]:
            self.copy(file, "Accents", 1)
            self.check_output(array)
        self.refused(saved(array), "member names need format version 3", "Accents", 1, "2")

    def test_slices_and_pitched_memory(self) -> None:
        array = np.arange(20, dtype="f4").reshape(4, 5)
        self.copy(saved(array), "views", 2)
        np.testing.assert_array_equal(np.load(f"{self.output}.slice"), array[1:3])
        np.testing.assert_array_equal(np.load(f"{self.output}.pitched"), array[:, :2])

    def test_tells_what_the_header_says(self) -> None:
        done = self.start(saved(sample("u2", (2, 3, 4, 5)), ">", "F"), "header", 0)
        self.assertEqual(done.stdout, b"uint16 F 2 3 4 5")

    def test_converts_only_on_request(self) -> None:
        values = np.array([[0, 1, 0], [1, 1, 0]])
        self.refused(saved(values / 1), "holds float64, but `float` needs float32", "float32", 2)
        for other in NUMBERS:
            for given, wanted in [(other, "float32"), ("int64", other)]:
                self.copy(saved(values.astype(given), ">", "F"), wanted, 2, "convert")
                self.check_output(values.astype(wanted))
        fractions = np.array([0.1, -1 / 3, 2049, 6e-8, np.inf])
        for given, wanted in [("f8", "float32"), ("f8", "float16"), ("f2", "float64")]:
            self.copy(saved(fractions.astype(given)), wanted, 1, "convert")
            self.check_output(fractions.astype(given).astype(wanted))
        for value in [1.5, 256, -1, np.nan]:
            reason = f"the value {value}, which `uchar` cannot hold"
            self.refused(saved(np.array([1, value])), reason, "uint8", 1, "convert")

    def test_converts_no_finite_number_to_infinity(self) -> None:
        for wanted, largest, beyond in [
            ("float32", 3.4028235e38, 1e300),
            ("float16", 65519, 65520),
        ]:
            values = np.array([largest, -largest, np.inf])
            self.copy(saved(values), wanted, 1, "convert")
            self.check_output(values.astype(wanted))
            for value in [beyond, -beyond]:
                self.refused(saved(np.array([1, value])), "too large", wanted, 1, "convert")

    def test_any_byte_but_zero_is_true(self) -> None:
        self.assertEqual(
            self.copy(described("'|b1'", "(3,)", b"\0\2\xff"), "bool", 1)[1], b"\0\1\1"
        )

    def test_headers_of_other_writers(self) -> None:
        data = bytes(range(8))
        for file in [
            with_header("{u'descr': u'<f4', u'fortran_order': False, u'shape': (2L,), }\n", data),
            with_header('{"shape":(2),\r\n"fortran_order":True,"descr":"f4"}', data),
            described("'=f4'", data=data) + saved(np.arange(3)),
        ]:
            self.assertEqual(self.copy(file, "float32", 1), ([2], data))

    def test_pipes(self) -> None:
        array = sample("f4", (300, 301))
        self.output = Path("/dev/stdout")
        _, printed = self.copy(saved(array, ">", "F"), "float32", 2, "piped")
        self.assertTrue(printed[: array.nbytes] == array.tobytes())
        self.assertTrue(np.load(io.BytesIO(printed[array.nbytes :])).tobytes() == array.tobytes())

    def test_standard_output_keeps_its_place_in_a_file(self) -> None:
        array = sample("f4", (3,))
        self.input.write_bytes(saved(array))
        for name, mode in product(["/dev/stdout", "/dev/fd/1"], ["ab", "r+b"]):
            self.output.write_bytes(b"old\n")
            with self.output.open(mode) as log:
                log.seek(0, os.SEEK_END)
                command = [os.environ["COPIER"], "float32", "1", str(self.input), name]
                subprocess.run(command, stdout=log, check=True)
            self.assertEqual(
                self.output.read_bytes(), b"old\n1 1 3\n" + array.tobytes() + saved(array)
            )

    def test_refuses_an_array_that_does_not_fit(self) -> None:
        short_position = np.zeros(1, [("position", "f4", (2,))])
        cases: list[tuple[Array, str, str]] = [
            (np.zeros((2, 3), "f4"), "float32", "(2, 3), but a Vector<float> needs 1 axis"),
            (np.zeros(3, "i2"), "short3", "(3,), but a Vector<short3> needs 2 axes"),
            (np.zeros((3, 4), "i2"), "short3", "for `short3` it must end in (3,)"),
            (np.zeros(2, "c8"), "float32", "complex64, which cannot be read as `float`. Use"),
            (np.array(["ab"]), "uint8", "it holds text `<U2`"),
            (np.zeros(2, "M8[s]"), "int64", "it holds times"),
            (np.array([{}]), "int64", "pickled Python objects"),
            (np.zeros(2, BODY), "float32", "it holds records"),
            (np.zeros(2), "Body", "float64, which cannot be read as `Body`"),
            (np.zeros(2, TAG), "Body", "no field `position`"),
            (np.zeros(2, [("positon", "f4")]), "Body", "did you mean `positon`?"),
            (short_position, "Body", "`position` has the shape (2,), but `float3` needs (3,)"),
            (np.zeros(2, [("größe", "i8")]), "Accents", "its field `größe` holds int64"),
            (np.zeros(2, "i4"), "Unlisted", "List them in OSSICLE_STRUCT"),
        ]
        for array, element, reason in cases:
            self.refused(saved(array), reason, element, 1)

    def test_refuses_a_file_that_is_cut_off(self) -> None:
        file = described()
        for length, how in product(
            [1, 6, 9, 11, 12, 30, len(file) - 8, len(file) - 1], ["", "piped"]
        ):
            self.refused(file[:length], "it is cut off", "float32", 1, how)

    def test_refuses_damaged_and_absurd_headers_in_little_memory(self) -> None:
        archive = io.BytesIO()
        np.savez(archive, np.zeros(2))
        huge = f"('a', '<f4', ({1 << 60},)), ('b', '<f4', ({1 << 60},))"
        cases = [
            (b"", "the file is empty"),
            (b"1,2,3\n", "not a .npy file"),
            (archive.getvalue(), "zip archive"),
            (gzip.compress(described()), "gzip"),
            (b"\x93NUMPY\4\0" + bytes(9), "format version is 4.0"),
            (b"\x93NUMPY\2\0\xff\xff\xff\xff{", "claims 4294967295 bytes; the limit is 1048576"),
            (b"\x93NUMPY\1\0\0\0{}", "damaged at byte 10: expected `{`"),
            (with_header("{'descr': '<f4'}"), "`fortran_order` is missing"),
            (with_header("{'shape': (), 'shape': ()}"), "`shape` is unknown or repeated"),
            (with_header("{'\x1b\xff': 1}"), "`???` is unknown"),
            (with_header("{'fortran_order': 0}"), "expected `True` or `False`"),
            (with_header("{'descr"), "a string has no end"),
            (with_header("{'\\u12"), "unknown escape"),
            (described(shape="(2,)} {"), "expected its end"),
            (described("'<f4x'"), "`<f4x` is not a dtype"),
            (described("''"), "`` is not a dtype"),
            (described("[('a', '<f4'), ('a', '<f4')]"), "`a` is repeated"),
            (described("[('a', " * 100_000), "nested more than 32 deep"),
            (described(f"[{huge}]"), "a record has more than 2^63 - 1 bytes"),
            (described(shape="(-2,)"), "expected a length"),
            (described(shape="(2.0,)"), "expected `)`"),
            (described(shape=f"({'9' * 1000},)"), "expected a length"),
            (described(shape=f"({'1,' * 65})"), "more than 64 axes"),
            (described(shape=f"({1 << 32}, {1 << 32})"), "more than 2^63 - 1 bytes"),
            (described(shape=f"(0, {1 << 62})"), "more than 2^63 - 1 bytes"),
            (described(shape=f"({1 << 28},)"), "takes 1073741824 bytes, and it has only 8"),
            (described(shape="(1,)"), "(1,) takes 4 bytes, and it has more"),
            (described("[]", f"({1 << 60},)", b""), "it holds records"),
        ]
        for (file, reason), how in product(cases, ["", "piped"]):
            self.refused(file, reason, "float32", 1, "little-memory", how)
        self.assertFalse(self.output.exists())

    def test_a_failed_write_keeps_the_old_file(self) -> None:
        file = saved(sample("f4", (1000,)))
        self.output.write_bytes(b"old")
        self.refused(file, "File too large", "float32", 1, "little-disk")
        self.refused(file, "no format version 4", "float32", 1, "4")
        self.assertEqual(sorted(self.folder.iterdir()), [self.input, self.output])
        done = self.start(file, "float32", 1, "little-disk", "killed")
        self.assertEqual(done.returncode, -signal.SIGXFSZ)
        self.assertEqual(self.output.read_bytes(), b"old")

    def test_says_why_it_cannot_write(self) -> None:
        (self.folder / "loop").symlink_to("loop")
        for name, reason in [
            ("no/a.npy", "No such file"),
            ("", "Is a directory"),
            ("loop", "links"),
            ("a.CSV", "its name says .csv"),
        ]:
            self.output = self.folder / name
            self.refused(described(), reason, "float32", 1)

    def test_replacing_keeps_links_and_permissions(self) -> None:
        target = self.folder / ("t" * 255)
        self.output.symlink_to(target.name)
        self.copy(described(), "float32", 1)
        target.chmod(0o660)
        array = sample("f4", (3,))
        self.copy(saved(array), "float32", 1)
        self.check_output(array)
        self.assertTrue(self.output.is_symlink())
        self.assertEqual(target.stat().st_mode & 0o777, 0o660)


if __name__ == "__main__":
    unittest.main()
