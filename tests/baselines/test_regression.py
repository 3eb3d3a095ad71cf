"""The reference solvers, pinned. After a change that is meant, store their results again:

pytest tests/baselines/test_regression.py --lmdbench-update
"""

from itertools import pairwise
from pathlib import Path

import pytest

import lmdbench
from lmdbench.courier import Simulator
from tests.baselines.test_conformance import NETWORKS, OURS, QUICK

PINS = Path(__file__).with_name("lmdbench_runs") / "test_regression"
MEAL = {"nearest", "replan", "reyes"}  # `smoke-v1` has no day for them.


def pinned(solver, track, test="test_main_rules"):
    run = lmdbench.load_run(PINS / f"{test}-{solver}.json")
    return [episode for episode in run.episodes if episode.track == track]


@pytest.mark.parametrize("solver", [name for name in OURS if name not in NETWORKS | MEAL])
def test_decisions(solver, lmdbench_check):
    options = QUICK.get(solver, {})
    lmdbench_check(solver, suite="smoke-v1", options=options, exact=True, in_process=True)


@pytest.mark.parametrize("solver", OURS)
def test_main_rules(solver, lmdbench_check):
    """These days have the rules of the main suites. They are too few to hold a close decision."""
    if solver in NETWORKS:
        pytest.importorskip("torch")
    options = QUICK.get(solver, {})
    lmdbench_check(solver, suite="smoke-v2", options=options, exact=True, in_process=True)


@pytest.mark.parametrize("solver", [name for name in OURS if name in NETWORKS])
def test_costs(solver, lmdbench_check):
    """A network's arithmetic differs between processors, which can tip a close decision.

    So these face the statistical gate, on enough days for it to absorb a few that move.
    """
    pytest.importorskip("torch")
    suites = ["dispatch-small-v1", "courier-v1"]
    lmdbench_check(solver, suite=suites, limit=20, tolerance=0.02, in_process=True)


@pytest.mark.parametrize(
    ("base", "track", "test"),
    [("consolidate", "dispatch", "test_decisions"), ("steady", "courier", "test_main_rules")],
)
def test_the_pins_of_rollout_cover_more_than_its_base_policy(base, track, test):
    ours, theirs = ([d.decisions for d in pinned(name, track, test)] for name in ("rollout", base))
    assert ours != theirs


def test_the_pinned_city_days_have_traffic_and_refusals():
    for day in lmdbench.load_days("smoke-v2", tracks=["dispatch"]):
        assert day.hidden.traffic != day.traffic.typical
    assert all(episode.metrics["declined"] for episode in pinned("myopic", "dispatch"))
    for solver in "consolidate", "prize-net", "icd", "rollout":
        assert any(episode.metrics["declined"] for episode in pinned(solver, "dispatch")), solver


def test_the_courier_holds_on_each_pinned_day():
    days = lmdbench.load_days("smoke-v2", tracks=["courier"])
    for day, episode in zip(days, pinned("steady", "courier"), strict=True):
        simulator = Simulator(day)
        for decision in episode.decisions[:-1]:
            simulator.apply(decision.action)
        assert any(stop.departs > last.ends for last, stop in pairwise(simulator.state().stops))
