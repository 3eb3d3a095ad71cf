"""Every solver that this package registers passes the check that we offer to users."""

import pytest

import lmdbench
from lmdbench.testing import check_conformance

OURS = [name for name, home in lmdbench.solvers().items() if home.startswith("lmdbench_baselines.")]
NETWORKS = {"tapo", "rl-svrp", "r3s2route"}
QUICK = {"icd": {"scenarios": 5, "moves": 6}}  # By default it takes half a minute for a city day.
FEW_STEPS = {"rollout": {"steps": 200}}  # The check plays each day many times.


@pytest.mark.parametrize("solver", OURS)
def test_conforms(solver):
    if solver in NETWORKS:
        pytest.importorskip("torch")
    check_conformance(solver, options=(QUICK | FEW_STEPS).get(solver), in_process=True)
