"""Guard a solver: `pytest examples/test_regression.py`, with `--lmdbench-update` to accept it."""

from pathlib import Path

from lmdbench.testing import check_conformance

SOLVER = "solvers/earliest_first.py"


def test_no_worse(lmdbench_check):
    """Decisions may change, so long as the cost does not rise by more than 2%."""
    lmdbench_check(SOLVER, suite="dispatch-small-v1", limit=20, tolerance=0.02)


def test_same_decisions(lmdbench_check):
    """For a refactoring, which should change nothing."""
    lmdbench_check(SOLVER, suite="smoke-v1", exact=True)


def test_conforms():
    check_conformance(Path(__file__).parent / SOLVER)
