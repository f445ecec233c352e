"""Hypothesis repeats its examples. OSSICLE_TEST_EFFORT multiplies their numbers."""

import os
import tempfile

from hypothesis import HealthCheck, Phase, configuration, settings

configuration.set_hypothesis_home_dir(os.path.join(tempfile.gettempdir(), "ossicle-hypothesis"))
# Each new example builds kernels, so shrinking would take minutes.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
