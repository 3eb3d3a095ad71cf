import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def external_data():
    if not os.environ.get("LMDBENCH_DATA"):
        pytest.skip("LMDBENCH_DATA does not name a folder of public data sets")
    return Path(os.environ["LMDBENCH_DATA"])
