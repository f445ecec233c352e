"""Threads, signals, other processes and machines without drivers."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same

import ossicle as oss


def run(tmp_path, program, **environment):
    script = tmp_path / "script.py"
    script.write_text(textwrap.dedent(program))
    return subprocess.run(
        [sys.executable, script],
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | environment,
    )


@pytest.mark.parametrize("wait", ["endless.item()", "endless[endless > 0].shape"])
def test_ctrl_c_ends_a_wait_while_other_threads_run(tmp_path, wait):
    """The kernel would run for years, and only a thread that has the GIL can send the signal."""
    done = run(
        tmp_path,
        """
        import os, signal, threading, ossicle as oss
        signal.signal(signal.SIGINT, signal.default_int_handler)
        spin = oss.Map("ulong f(ulong x, ulong n) { while (n--) x = x * x + 1; return x; }")
        with oss.Context("cpu"):
            endless = spin([2], 2)
            WAIT
            print(endless)
            endless = spin([2], 2**62)
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                WAIT
            except KeyboardInterrupt:
                print("interrupted")
        """.replace("WAIT", wait),
    )
    assert (done.stdout, done.stderr, done.returncode) == ("[26]\ninterrupted\n", "", 0)


def test_threads_share_skeletons_and_write_parts_of_one_array():
    scale, shared = oss.Map("T f(T x, T a) { return a * x; }"), oss.zeros((32, 100), "i8")

    def work(row):
        shared[row] = scale(np.arange(100), row)
        shared[shared < 0] = 0
        return int(shared[row].sum())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(32))) == [4950 * row for row in range(32)]
    assert_same(shared, np.outer(range(32), range(100)))


def test_multiprocessing_gives_a_result_or_a_clear_error(tmp_path):
    done = run(
        tmp_path,
        """
        import multiprocessing, ossicle as oss
        def total(n):
            return oss.arange(n).sum()
        def attempt(method):
            with multiprocessing.get_context(method).Pool(1) as pool:
                try:
                    print(pool.apply(total, [5]))
                except oss.DeviceError as error:
                    print("spawn" in str(error))
        if __name__ == "__main__":
            attempt("fork")
            print(total(4))
            attempt("spawn")
            attempt("fork")
        """,
    )
    assert done.stdout.split() == ["10", "6", "10", "True"], done.stderr


def test_pyopencl_after_the_first_result_gives_a_result_or_a_clear_error(tmp_path):
    done = run(
        tmp_path,
        """
        import ossicle as oss
        x = oss.arange(3) + 1
        print(x)
        try:
            print(x.to_pyopencl().get())
        except oss.DeviceError as error:
            print("pyopencl.get_platforms()" in str(error))
        """,
    )
    assert done.stdout in ("[1 2 3]\n[1 2 3]\n", "[1 2 3]\nTrue\n"), done.stderr


def test_without_a_driver_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    done = run(tmp_path, "import ossicle; print(ossicle.arange(3))", OCL_ICD_VENDORS=str(tmp_path))
    assert "DeviceError" in done.stderr
    assert "pip install 'ossicle[cpu]'" in done.stderr
