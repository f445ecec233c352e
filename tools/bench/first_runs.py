#!/usr/bin/env python3
"""Times the first run of some samples, with empty caches, and the second.

The argument is the folder of the built samples. The caches are Ossicle's, PoCL's and NVIDIA's.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLES = ["saxpy", "dot_product", "group_by", "conjugate_gradient", "monte_carlo"]
CACHES = ["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"]


def seconds(program: Path, folder: str) -> float:
    caches = {name: str(Path(folder, name)) for name in CACHES}
    begun = time.perf_counter()
    subprocess.run([program], env=os.environ | caches, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - begun


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"{'seconds':<20}{'first':>8}{'second':>8}")
    for name in SAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            first, second = (seconds(Path(sys.argv[1], name), folder) for _ in range(2))
        print(f"{name:<20}{first:>8.2f}{second:>8.2f}")


if __name__ == "__main__":
    main()
