"""Makes sure of OpenCL's loader, and gives a machine without drivers that of `ossicle[cpu]`."""

import ctypes
import os
from pathlib import Path

ADVICE = "For the CPU of an x86-64 machine, `pip install 'ossicle[cpu]'` brings a driver too."


def _installed(distribution: str, name: str) -> Path | None:
    # It is slow to import, and most machines never get here.
    from importlib import metadata

    try:
        files = metadata.files(distribution) or []
    except metadata.PackageNotFoundError:
        return None
    return next((Path(file.locate()).resolve() for file in files if file.name == name), None)


def _has_drivers() -> bool:
    vendors = Path(os.environ.get("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors")
    names_one = vendors.suffix == ".icd" or ".so" in vendors.suffixes
    return names_one or "OCL_ICD_FILENAMES" in os.environ or any(vendors.glob("*.icd"))


def _prepare() -> None:
    if not _has_drivers() and (driver := _installed("intel-opencl-rt", "libintelocl.so")):
        # One for each of the two loaders that are in use.
        os.environ["OCL_ICD_VENDORS"] = os.environ["OCL_ICD_FILENAMES"] = str(driver)
        os.environ.setdefault("CL_CONFIG_TBB_DLL_PATH", str(driver.parent))
    try:
        ctypes.CDLL("libOpenCL.so.1")
    except OSError:
        loader = _installed("intel-opencl-rt", "libOpenCL.so.1")
        if loader is None:
            raise ImportError(
                "Ossicle needs OpenCL, and libOpenCL.so.1 was not found. Install your GPU vendor's "
                f"OpenCL driver, or PoCL (pocl-opencl-icd on Debian and Ubuntu). {ADVICE}"
            ) from None
        ctypes.CDLL(str(loader))


_prepare()
