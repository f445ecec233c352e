"""Scans as beamlines write them, with h5py, nxtomo and tifffile, against tidy ones."""

import os
import subprocess

import h5py
import numpy as np
import pint
import pytest
import tifffile
from nxtomo import NXtomo
from nxtomo.nxobject.nxdetector import ImageKey

ROWS, COLUMNS = 6, 48
BALLS = [(9.0, -5.0, 6.0, 0.03), (-8.0, 7.0, 4.0, 0.05)]  # x, y, radius, density
HALF_TURN = np.arange(60) * 3.0
RANDOM = np.random.default_rng(5)
FLATS = RANDOM.integers(3000, 4000, (3, ROWS, COLUMNS)).astype("u2")
DARKS = RANDOM.integers(90, 110, (2, ROWS, COLUMNS)).astype("u2")


def integrals(angles):
    """Of upright cylinders, whose density grows from row to row."""
    phi = np.radians(angles)[:, None, None]
    u = np.arange(COLUMNS) + 0.5 - COLUMNS / 2
    total = 0
    for x, y, radius, density in BALLS:
        away = u - x * np.cos(phi) - y * np.sin(phi)
        total = total + 2 * density * np.sqrt(np.maximum(radius**2 - away**2, 0))
    return (total * np.linspace(1, 2, ROWS)[:, None]).astype("f4")


def counts(angles):
    dark = DARKS.mean(0)
    return np.rint(dark + (FLATS.mean(0) - dark) * np.exp(-integrals(angles))).astype("u2")


COUNTS = counts(HALF_TURN)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attempt(arguments):
    command = [os.environ["SAMPLE"], "--burst", "2", *arguments.split()]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run(arguments):
    done = attempt(arguments)
    assert done.returncode == 0, done.stderr
    return tifffile.imread("volume.tif")


def refusal(arguments):
    done = attempt(arguments)
    assert done.returncode in (1, 2)
    assert not os.path.exists("volume.tif")
    return done.stderr


def save(name, stack, **options):
    tifffile.imwrite(name, stack, photometric="minisblack", **options)


def assert_close(found, expected, share=1e-5):
    np.testing.assert_allclose(found, expected, rtol=0, atol=share * np.abs(expected).max())


@pytest.fixture(scope="module")
def tidy(tmp_path_factory):
    os.chdir(tmp_path_factory.mktemp("tidy"))
    for name, stack in ("in.tif", COUNTS), ("flat.tif", FLATS), ("dark.tif", DARKS):
        save(name, stack)
    volume = run("--input in.tif --flat flat.tif --dark dark.tif --overall-angle 180")
    assert volume[0, 18:20, 32:34].mean() == pytest.approx(0.03, rel=0.05)
    return volume


def exchange(theta=HALF_TURN, units=None, without=(), **options):
    with h5py.File("scan.h5", "w") as file:
        for name, stack in ("data", COUNTS), ("data_white", FLATS), ("data_dark", DARKS):
            if name not in without:
                file.create_dataset(f"exchange/{name}", data=stack, **options)
        if theta is not None:
            file["exchange/theta"] = theta
        if units is not None:
            file["exchange/theta"].attrs["units"] = units


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"dtype": ">f4", "theta": np.radians(HALF_TURN), "units": "rad"},
        {
            "compression": "gzip",
            "shuffle": True,
            "chunks": (2, 4, 20),
            "units": np.bytes_("Degrees"),
        },
    ],
)
def test_data_exchange(tidy, form):
    exchange(**form)
    assert_close(run("--input scan.h5"), tidy)


def test_sinograms_and_some_rows(tidy):
    exchange(without=["data"])
    with h5py.File("scan.h5", "a") as file:
        file["exchange/data"] = COUNTS.swapaxes(0, 1)
        file["exchange/data"].attrs["axes"] = "y:theta:x"
    assert_close(run("--input scan.h5 --z-region 2.5,2.5").squeeze(), tidy[5])


def test_fields_and_angles_from_elsewhere(tidy):
    exchange()
    os.rename("scan.h5", "fields.h5")
    exchange(theta=None, without=["data_white"])
    assert "has no angles; give --angles" in refusal("--input scan.h5")
    assert "comes with darks, but there are no flats" in refusal(
        "--input scan.h5 --angle-range 0,177"
    )
    assert_close(run("--input scan.h5 --flat fields.h5 --angle-range 0,177"), tidy)


@pytest.mark.parametrize("units", [None, "degrees", "counts"])
def test_radians_without_their_unit_are_asked_about(tidy, units):
    exchange(theta=np.radians(HALF_TURN), units=units)
    assert "radians; give --angle-unit" in refusal("--input scan.h5")
    assert_close(run("--input scan.h5 --angle-unit radians"), tidy)


def nxtomo(entry="entry0000", unit="degree"):
    """Darks, flats, half the scan, a spoilt picture, a flat, the rest, and one to check with."""
    junk = np.full((1, ROWS, COLUMNS), 2000, "u2")
    parts = [
        (DARKS, ImageKey.DARK_FIELD),
        (FLATS[:2], ImageKey.FLAT_FIELD),
        (COUNTS[:30], ImageKey.PROJECTION),
        (junk, ImageKey.INVALID),
        (FLATS[2:], ImageKey.FLAT_FIELD),
        (COUNTS[30:], ImageKey.PROJECTION),
        (junk, ImageKey.ALIGNMENT),
    ]
    angles = np.concatenate([[0] * 4, HALF_TURN[:30], [88, 88], HALF_TURN[30:], [90]])
    scan = NXtomo()
    scan.instrument.detector.data = np.concatenate([stack for stack, _ in parts])
    scan.instrument.detector.image_key_control = [key for stack, key in parts for _ in stack]
    scan.sample.rotation_angle = pint.get_application_registry().Quantity(angles, "degree").to(unit)
    scan.save("scan.nx", entry, overwrite=True)


@pytest.mark.parametrize("unit", ["degree", "radian"])
def test_nxtomo(tidy, unit):
    nxtomo(unit=unit)
    assert_close(run("--input scan.nx"), tidy)


def test_one_of_several_entries(tidy):
    nxtomo("first")
    nxtomo("second")
    assert "choose one of its scans with --entry: /first,/second" in refusal("--input scan.nx")
    assert_close(run("--input scan.nx --entry second"), tidy)
    with h5py.File("scan.nx", "a") as file:
        del file["second/sample/rotation_angle"]
        file["second/sample/rotation_angle"] = [0, 1]
    assert_close(run("--input scan.nx --entry second --flat scan.nx --angle-range 0,177"), tidy)


def test_pixels_in_other_files(tidy):
    os.mkdir("raw")
    stack = np.concatenate([FLATS, DARKS, COUNTS])
    with h5py.File("raw/pixels.h5", "w") as file:
        file["frames"] = stack
    layout = h5py.VirtualLayout(stack.shape, stack.dtype)
    layout[:] = h5py.VirtualSource("pixels.h5", "frames", stack.shape)
    with h5py.File("raw/scan.nxs", "w") as file:
        plot = file.create_group("entry1/tomo_entry/data")
        plot.create_virtual_dataset("data", layout)
        plot["image_key"] = [1] * 3 + [2] * 2 + [0] * 60
        plot["rotation_angle"] = np.concatenate([[np.nan] * 5, HALF_TURN])
    os.symlink("raw/scan.nxs", "elsewhere.nxs")
    for path in "raw/scan.nxs", "elsewhere.nxs":
        assert_close(run(f"--input {path}"), tidy)
    os.remove("volume.tif")
    os.symlink("raw/pixels.h5", "link")
    assert "will not overwrite the input" in refusal("--input raw/scan.nxs --output link")
    os.remove("raw/pixels.h5")
    assert "has its pixels in pixels.h5, which is missing" in refusal("--input raw/scan.nxs")


def test_faults_of_hdf5_files_are_named():
    exchange(theta=HALF_TURN[1:])
    assert "/exchange/theta in scan.h5 has 59 angles, but there are 60" in refusal(
        "--input scan.h5"
    )
    exchange(units="mm")
    assert "has the unit 'mm'" in refusal("--input scan.h5")
    exchange(compression="lzf")
    assert "filter 32000 (lzf); set HDF5_PLUGIN_PATH" in refusal("--input scan.h5")
    os.truncate("scan.h5", 5000)
    assert "cannot read scan.h5: it is cut off" in refusal("--input scan.h5")
    with h5py.File("scan.h5", "w") as file:
        file["images"] = COUNTS
    assert "neither Data Exchange's /exchange/data nor an NXtomo" in refusal("--input scan.h5")
    with h5py.File("scan.h5", "w") as file:
        file["exchange/data"] = h5py.ExternalLink("gone.h5", "/data")
    assert "/exchange/data leads to no dataset" in refusal("--input scan.h5")
    layout = h5py.VirtualLayout(COUNTS.shape, COUNTS.dtype)
    layout[:] = h5py.VirtualSource("/gone/scan.h5", "exchange/data", COUNTS.shape)
    with h5py.File("scan.h5", "w") as file:
        file.create_virtual_dataset("exchange/data", layout)
    assert "/gone/scan.h5, which is missing" in refusal("--input scan.h5")
    with h5py.File("scan.h5", "w") as file:
        file.create_dataset("exchange/data", COUNTS.shape, "f4")[:40] = integrals(HALF_TURN[:40])
    assert "so it was probably never written" in refusal("--input scan.h5 --overall-angle 180")


def test_raw_counts_without_flats_are_refused():
    save("in.tif", COUNTS)
    assert "page 1 holds only whole numbers, but there are no flats" in refusal("--input in.tif")
    save("in.tif", (1000.5 * np.exp(-integrals(HALF_TURN))).astype("f4"))
    assert "page 1 is above 20 at its sides" in refusal("--input in.tif")
    save("in.tif", np.exp(-integrals(HALF_TURN)))
    assert "like a transmission" in refusal("--input in.tif")


def from_angles(angles, options):
    save("in.tif", integrals(np.asarray(angles, float)))
    return run(f"--input in.tif {options}")


@pytest.mark.parametrize("end", [180, 360, 270, -180])
def test_a_view_that_comes_twice_counts_once(end):
    expected = from_angles(HALF_TURN, "--overall-angle 180")
    angles = np.linspace(0, end, abs(end) // 3 + 1)
    assert_close(from_angles(angles, f"--angle-range 0,{end}"), expected, 1e-4)


def test_a_range_with_a_hole_weighs_evenly():
    angles = np.arange(40) * 3.0
    assert_close(
        from_angles(angles, "--angle-range 0,117"), from_angles(angles, "--overall-angle 120")
    )


def test_uneven_steps_are_weighed():
    angles = RANDOM.permutation(np.concatenate([np.arange(0, 60, 0.25), np.arange(60, 180, 2)]))
    np.save("angles.npy", angles)
    expected = from_angles(np.arange(360) / 2, "--overall-angle 180")
    assert_close(from_angles(angles, "--angles angles.npy"), expected, 0.04)


@pytest.mark.parametrize(
    "angles", [np.arange(0, 271, 6), np.r_[0:150:6, 200:360:6], np.arange(0, 180, 6).repeat(2)]
)
def test_an_encoders_jitter_changes_no_weight(angles):
    np.save("exact.npy", angles)
    np.save("read.npy", angles + RANDOM.normal(0, 0.002, len(angles)))
    expected = from_angles(angles, "--angles exact.npy")
    assert_close(run("--input in.tif --angles read.npy"), expected, 2e-3)


def test_lists_of_angles_as_they_are_typed():
    expected = from_angles([0, 30.5, 100, 150], "--angles 0,30.5,100,150")
    for text in (
        b"0\n30.5\n100\n150",
        b"\xef\xbb\xbfangle (deg)\r\n0,\r\n 30.5 \r\n\r\n# again\r\n1e2\r\n+150\r\n",
        b"0, 30.5, 100,\t150\n",
        "0\n30.5\n100\n150\n".encode("utf-16"),
    ):
        with open("angles.txt", "wb") as file:
            file.write(text)
        assert np.array_equal(run("--input in.tif --angles angles.txt"), expected)
    os.remove("volume.tif")
    for text, cause in ("0\n30,5\n", "line 2 has several numbers"), ("0\nx\n", "line 2 is not a"):
        with open("angles.txt", "w") as file:
            file.write(text)
        assert cause in refusal("--input in.tif --angles angles.txt")


def test_rings_are_removed():
    clean = integrals(np.arange(90) * 4.0)
    striped = clean.copy()
    striped[:, :, 20] += 0.2
    striped[:, 2:, 38:40] -= 0.1
    save("clean.tif", clean)
    save("in.tif", striped)
    expected = run("--input clean.tif")
    before = np.abs(run("--input in.tif") - expected).max()
    found = run("--input in.tif --rings 2")
    assert np.abs(found - expected).max() < before / 4

    mean = striped.mean(0)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(mean, [(0, 0), (2, 2)], "symmetric"), 5, 1
    )
    save("in.tif", striped - (mean - np.median(windows, -1)))
    assert_close(found, run("--input in.tif"), 1e-4)


def test_halves():
    halves = integrals(HALF_TURN).astype("f2")
    save("in.tif", halves.astype("f4"))
    expected = run("--input in.tif")
    for order in "<>":
        save("in.tif", halves, byteorder=order)
        assert np.array_equal(run("--input in.tif"), expected)


@pytest.mark.parametrize(("bits", "order"), [(12, "<"), (10, ">"), (14, "<"), (24, "<"), (24, ">")])
def test_packed_bits(bits, order):
    """tifffile writes the bytes as a picture, and then the tags are made to tell the truth."""
    values = RANDOM.integers(0, 2**bits, (3, 5, 7))
    digits = values[..., None] >> np.arange(bits)[::-1] & 1
    packed = np.packbits(digits.reshape(3, 5, -1).astype("u1"), axis=-1)
    if (bits, order) == (24, "<"):
        packed = packed.reshape(3, 5, 7, 3)[..., ::-1].reshape(3, 5, -1)
    save("in.tif", packed, byteorder=order, metadata=None, rowsperstrip=2)
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        for page in list(file.pages):
            page.tags["ImageWidth"].overwrite(7)
            page.tags["BitsPerSample"].overwrite(bits)
    save("plain.tif", values.astype("f4"))
    assert np.array_equal(
        run("--input in.tif --filter none"), run("--input plain.tif --filter none")
    )


@pytest.mark.parametrize(
    "form", [{}, {"imagej": True, "byteorder": ">", "metadata": {"axes": "ZYX"}}]
)
def test_a_stack_in_one_page(tidy, form):
    save("in.tif", COUNTS, truncate=True, **form)
    with tifffile.TiffFile("in.tif") as file:
        assert len(file.pages) == 1
    save("flat.tif", FLATS)
    save("dark.tif", DARKS)
    assert_close(run("--input in.tif --flat flat.tif --dark dark.tif --overall-angle 180"), tidy)
