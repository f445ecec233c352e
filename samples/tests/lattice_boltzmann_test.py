"""The sample lattice_boltzmann on a user's own cases."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

WAKE = "--obstacles mask.npy --reynolds 10"
MASK = np.zeros((20, 60), bool)
MASK[4:10, 15:18] = MASK[9, 18:24] = True  # above the middle, and not symmetric


@pytest.fixture(autouse=True)
def beside_the_mask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("mask.npy", MASK)


def command(arguments):
    return [os.environ["SAMPLE"], *arguments.split()]


def run(arguments):
    done = subprocess.run(command(arguments), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(arguments):
    done = subprocess.run(command(arguments), capture_output=True, text=True, check=False)
    assert done.returncode in (1, 2)
    return done.stderr


def forces(printed):
    """Drag, lift and their coefficients."""
    found = re.search(r"drag (\S+) and lift (\S+), with the coefficients (\S+) and (\S+)", printed)
    return [float(number) for number in found.groups()]


def read_vtk(name="flow.vtk"):
    """Density, velocity and material, by z, y and x."""
    data = Path(name).read_bytes()
    shape = [int(n) for n in re.search(rb"DIMENSIONS (.*)", data)[1].split()][::-1]

    def array(heading, dtype, *lanes):
        start = re.search(heading + b"\n", data).end()
        return np.frombuffer(data, dtype, np.prod([*shape, *lanes]), start).reshape(*shape, *lanes)

    return (
        array(b"LOOKUP_TABLE default", ">f4"),
        array(b"VECTORS velocity float", ">f4", 3),
        array(b"unsigned_char", "u1"),
    )


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_the_cylinder_of_schaefer_and_turek():
    _, _, drag, lift = forces(run("--scene cylinder --frames 0"))
    assert drag == pytest.approx(5.58, rel=0.03)
    assert 0 < lift < 0.03

    # The cylinder is 30 cells across, and the cells around its axis have the indices 60 and 61.
    line = read_vtk()[0][0, 60:62].astype(float).mean(0)
    front, back = 1.5 * line[45] - 0.5 * line[44], 1.5 * line[76] - 0.5 * line[77]
    assert (front - back) / 3 * (0.2 / 0.05) ** 2 == pytest.approx(0.1174, rel=0.03)


def test_a_parabola_stays_one():
    run("--scene channel --inflow parabola --size 20 --reynolds 10 --speed 0.01 --steps 5000")
    height = (np.arange(20) + 0.5) / 20
    for column in 1, 5, 40:
        found = read_vtk()[1][0, 1:-1, column, 0]
        np.testing.assert_allclose(found, 0.06 * height * (1 - height), atol=2e-4)


@pytest.mark.parametrize("rank", [2, 3])
def test_a_mask_of_the_ball_gives_the_balls_flow(rank):
    options = "--reynolds 5 --steps 40 --frames 0 --lattice " + ("d2q9" if rank == 2 else "d3q19")
    drag, lift, _, _ = forces(run(f"--scene obstacle --size 20 {options}"))
    expected = Path("flow.vtk").read_bytes()
    solid = read_vtk()[2][:, -2:0:-1, 1:-1] == 5
    solid = solid[0] if rank == 2 else solid[1:-1]
    np.save("mask.npy", solid)
    found = forces(run(f"--obstacles mask.npy --length 4 {options}"))
    assert Path("flow.vtk").read_bytes() == expected
    area = 4 if rank == 2 else solid.any(-1).sum()
    assert found == pytest.approx([drag, lift, 200 * drag / area, 200 * lift / area], abs=1e-3)
    assert drag > 0


def test_a_mirrored_mask_has_the_opposite_lift():
    drag, lift, _, _ = forces(run(f"{WAKE} --steps 300"))
    np.save("mask.npy", MASK[::-1])
    assert abs(lift) > drag / 100
    assert forces(run(f"{WAKE} --steps 300"))[:2] == pytest.approx([drag, -lift], rel=1e-3)


def test_masks_as_they_are_saved():
    run(f"{WAKE} --steps 3")
    expected = Path("flow.vtk").read_bytes()
    assert np.array_equal(read_vtk()[2][0, -2:0:-1, 1:-1] == 5, MASK)

    def painted(solid, fluid):
        return Image.fromarray(np.where(MASK[..., None], solid, fluid).astype("u1"))

    Image.fromarray(~MASK).save("bits.png")
    painted([250, 240, 10], [255, 255, 255]).convert("P").save("yellow.png")
    painted([0, 0, 0, 255], [0, 0, 0, 0]).save("clear.png")
    painted([20, 20, 20], [240, 240, 240]).save("photo.jpg", quality=90)
    Image.fromarray(MASK.astype("u2") * 65535).save("light.tif")
    Image.fromarray(MASK.astype("u1")).save("labels.png")
    np.save("floats.npy", np.asfortranarray(MASK * 255.0))
    for given in "bits.png", "yellow.png", "clear.png", "photo.jpg", "labels.png", "floats.npy":
        run(f"--obstacles {given} --reynolds 10 --steps 3")
        assert Path("flow.vtk").read_bytes() == expected, given
    assert "no way from the left to the right. If" in refusal("--obstacles light.tif")
    run("--obstacles light.tif --solid light --reynolds 10 --steps 3")
    assert Path("flow.vtk").read_bytes() == expected


def test_unfit_masks_are_refused():
    assert "does not fit --lattice d3q19" in refusal(f"{WAKE} --lattice d3q19")
    assert "sets the size" in refusal(f"{WAKE} --size 20")
    for mask, cause in (
        (MASK * 0, "it has no obstacle"),
        (MASK - 0.25, "the value -0.25, which is neither fluid nor solid"),
        (MASK[0], "but this has 1"),
        (np.dstack([MASK] * 3), "its axes are (y, x) or (z, y, x)"),
    ):
        np.save("mask.npy", mask)
        assert cause in refusal(WAKE)


def test_a_series_and_the_forces():
    run(f"{WAKE} --steps 21 --output early.vtk")
    printed = run(f'{WAKE} --steps 63 --frames 3 --series --forces f.csv --output a"\\.vtk')
    index = json.loads(Path('a"\\.vtk.series').read_text())
    assert index["files"] == [{"name": f'a"\\-000{n}.vtk', "time": 21 * n} for n in (1, 2, 3)]
    assert Path(index["files"][0]["name"]).read_bytes() == Path("early.vtk").read_bytes()
    table = np.genfromtxt("f.csv", delimiter=",", names=True)
    assert list(table["step"]) == list(range(7, 64, 7))
    last = [table[name][-1] for name in ("drag", "lift", "drag_coefficient", "lift_coefficient")]
    assert last == pytest.approx(forces(printed), abs=1e-4)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_an_interrupted_run_resumes_to_the_same_files():
    options = f"{WAKE} --steps 6000 --frames 20 --series --forces f.csv --checkpoint state"
    run(options)
    expected = files()
    for name in expected.keys() - {"mask.npy"}:
        os.remove(name)
    with subprocess.Popen(command(options), stdout=subprocess.DEVNULL) as process:
        wait_for(Path("state").exists, process)
        process.terminate()
    assert "resumed at step" in run(f"{options} --resume state")
    assert files() == expected


def test_a_finished_run_goes_on():
    options = "--scene cylinder --size 20 --reynolds 5 --precision double --frames 2 --series"
    run(f"{options} --steps 33 --output whole.vtk")
    run(f"{options} --steps 10 --checkpoint state")
    run(f"{options} --steps 33 --resume state")
    assert Path("flow.vtk").read_bytes() == Path("whole.vtk").read_bytes()
    index = json.loads(Path("flow.vtk.series").read_text())
    assert [frame["time"] for frame in index["files"]] == [5, 10, 16, 33]


def test_unfit_checkpoints_are_refused():
    run(f"{WAKE} --steps 5 --checkpoint state")
    before, saved = files(), Path("state").read_bytes()
    again = f"{WAKE} --resume state"
    assert "made with --reynolds 10, but this run has 11" in refusal(f"{again} --reynolds 11")
    assert "at step 5, beyond the 4 of --steps" in refusal(f"{again} --steps 4")
    assert "it is not a checkpoint" in refusal(f"{WAKE} --resume flow.vtk")
    assert "will not overwrite the input" in refusal(f"{again} --forces state")
    assert files() == before
    flipped = saved[:-100] + bytes([saved[-100] ^ 1]) + saved[-99:]
    for data, cause in (saved[:60], "cut off"), (saved[:-1], "cut off"), (flipped, "damaged"):
        Path("state").write_bytes(data)
        assert f"cannot resume from state: it is {cause}" in refusal(again)
    Path("state").write_bytes(saved)
    np.save("mask.npy", MASK[::-1])
    assert "made with --obstacles with the checksum" in refusal(again)


def test_the_window_needs_a_display(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    assert "--view cannot open a window" in refusal("--view")


@pytest.fixture
def display(monkeypatch):
    arguments = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1200x700x24"]
    arguments.append("-noreset")  # a reset after each screenshot would turn the sample away
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        yield os.environ["DISPLAY"]
        server.terminate()


@pytest.mark.parametrize("depth", [1, 5])
def test_the_window_shows_the_flow_until_escape(display, depth):
    layers = np.zeros((depth, *MASK.shape), bool)
    layers[depth // 2] = MASK
    np.save("mask.npy", layers)
    walls = np.pad(MASK, 1, constant_values=True)

    def shows_the_mask():
        # The window is 1200 x 425, in the top left corner.
        cells = np.asarray(ImageGrab.grab((0, 0, 1200, 425), xdisplay=display).resize((62, 22), 0))
        return np.array_equal((cells == 128).all(-1), walls) and cells[18, 30, 0] > 150

    options = f"{WAKE} --frames 0"
    viewing = command(f"{options} --steps 1000000000 --view")
    with subprocess.Popen(viewing, stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_for(shows_the_mask, process)
            subprocess.run(["xdotool", "mousemove", "50", "50", "key", "Escape"], check=True)
            printed = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    steps = re.search(r"closed at step (\d+)", printed)[1]
    run(f"{options} --steps {steps} --output plain.vtk")
    assert Path("flow.vtk").read_bytes() == Path("plain.vtk").read_bytes()
