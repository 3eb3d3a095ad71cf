from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

import lmdbench
from lmdbench import InputError
from lmdbench.dispatch import Simulator, Weights
from lmdbench_baselines.consolidate import Consolidate
from lmdbench_baselines.consolidate import solver as solver_module
from lmdbench_baselines.consolidate.features import describe
from lmdbench_baselines.consolidate.outlook import Outlook, next_departure
from lmdbench_baselines.consolidate.policy import SHIPPED, as_policy, price, read_weights
from lmdbench_baselines.myopic import Myopic
from lmdbench_baselines.training.spread import cell_day, spread_day
from lmdbench_baselines.ubp import Ubp
from tests.routing.waves import METRICS, bike, day_of, first_state, odd_day, order, play, van

NEVER = 10**9


def ratio(days, rival):
    costs = [
        [play(s, day).result().cost for s in (Consolidate(iterations=150), rival)] for day in days
    ]
    return np.exp(np.mean([np.log(ours / theirs) for ours, theirs in costs]))


def scattered(count, **fields):
    return [
        order(n, n * 377 % 4000 - 2000, n * 911 % 4000 - 2000, **fields)
        for n in range(1, count + 1)
    ]


def test_it_is_forty_percent_below_myopic_on_fresh_days():
    assert ratio(lmdbench.generate("600-6-2-B-S", seed=7, count=4), Myopic()) <= 0.6


def test_it_beats_myopic_on_small_days_and_on_days_of_no_family():
    assert ratio(lmdbench.generate("30-4-2-A-S", seed=7, count=8), Myopic()) <= 0.8
    assert ratio([spread_day("fresh", number) for number in range(12)], Myopic()) <= 0.85


def test_spare_couriers_make_a_logged_day_neither_dearer_nor_later():
    draw = Random(1)
    places = [(draw.randint(-4000, 4000), draw.randint(-4000, 4000)) for _ in range(48)]
    orders = [
        order(n, *place, 600 * n + 3_600, release=600 * n) for n, place in enumerate(places, 1)
    ]

    def result(fleet):
        vans = [replace(van(f"f{n}", capacity=10), seconds_per_km=200) for n in range(fleet)]
        day = day_of(orders, vans, tick=300, horizon=129_600, cutoff=150_000)
        return play(Consolidate(iterations=150), day).result()

    few, many = result(4), result(40)
    assert many.cost <= 1.02 * few.cost
    assert many.metrics["on_time_rate"] >= few.metrics["on_time_rate"] - 0.05
    assert many.metrics["late_s"] <= 900


def test_beyond_an_idle_fleet_more_couriers_change_no_price():
    def prices(fleet):
        state = first_state(scattered(9, deadline=2_500), [van(f"f{n}") for n in range(fleet)])
        outlook = Outlook(state.setting)
        outlook.visit(state)
        found = price(state, describe(state, outlook), as_policy(read_weights().weights), 1_200)
        return found.prizes.tolist(), found.fees["f0"], found.per_busy_minute

    assert prices(1) != prices(10) == prices(200)


def test_a_lone_courier_works_ahead_of_long_promises():
    days = [cell_day("30-overloaded-240-bicycle-outlying-own-plane", n) for n in range(3)]
    for day in days:
        assert play(Consolidate(iterations=100), day).result().metrics["on_time_rate"] >= 0.9


def test_a_familys_name_matters_only_for_its_forecast():
    day = lmdbench.generate("60-3-1-A-S")[0]
    renamed = replace(day, family="60-9-0-A-newport")
    assert play(Consolidate(iterations=20), day).trips == (
        play(Consolidate(iterations=20), renamed).trips
    )


def test_vans_for_a_far_cluster_wait_until_they_are_due():
    orders = [
        order(n, 7000 + n * 377 % 900, n * 911 % 500, 900 * n + 14_400, release=900 * n)
        for n in range(1, 49)
    ]
    vans = [replace(van(name, capacity=20), seconds_per_km=120) for name in "abc"]
    day = day_of(orders, vans, tick=300, horizon=43_201, cutoff=100_000)
    ours, ubp = (play(solver, day) for solver in (Consolidate(iterations=150), Ubp()))
    assert len(ours.trips) <= len(ubp.trips) == 4
    assert ours.result().metrics["late_s"] == 0


def test_it_beats_ubp_on_days_with_far_clusters_and_long_promises():
    days = [cell_day("100-calm-120-van-outlying-own-plane", number) for number in range(3)]
    assert ratio(days, Ubp()) <= 0.95


def test_a_day_can_be_played_with_other_weights(tmp_path):
    day, path = lmdbench.generate("30-4-2-A-S")[0], tmp_path / "mine.json"
    path.write_bytes(SHIPPED.read_bytes())
    default, copied = (play(Consolidate(weights=name), day).trips for name in (None, str(path)))
    path.write_text('{"format": 1, "commands": [], "weights": {"share": {"constant": 2}}}')
    assert default == copied != play(Consolidate(weights=str(path)), day).trips
    path.write_text(path.read_text().replace('"constant"', '"lonley"'))
    with pytest.raises(InputError, match=r"weights\.share names 'lonley', which is no feature"):
        play(Consolidate(weights=str(path)), day)


@pytest.mark.parametrize("family", ["60-2-1-A-S", None])
def test_other_futures_played_in_between_change_no_decision(family):
    day, other = (replace(d, family=family) for d in lmdbench.generate("60-2-1-A-S", count=2))
    simulator, shared, decisions = Simulator(day), Consolidate(iterations=20), []
    shared.start(simulator.setting)
    while not simulator.done:
        decisions.append(shared.dispatch(simulator.state()))
        scenario = Simulator(with_future_of(other, day, simulator.time))
        for decision in decisions:
            scenario.apply(decision)
        while not scenario.done and scenario.time < simulator.time + 3_600:
            scenario.apply(shared.dispatch(scenario.state()))
        simulator.apply(decisions[-1])
    assert simulator.trips == play(Consolidate(iterations=20), day).trips


def with_future_of(other, day, now):
    """The day so far, and then another day's orders under the ids that its own would have had."""
    past = [order for order in day.orders if order.release <= now]
    future = [order for order in other.orders if order.release > now]
    ids = sorted(set(range(1, 200)) - {order.id for order in past})
    renamed = [replace(order, id=number) for number, order in zip(ids, future, strict=False)]
    return replace(day, orders=(*past, *renamed))


def test_a_seed_gives_the_same_trips_whatever_was_played_before():
    first, other = lmdbench.generate("40-6-3-A-S", count=2)
    solver = Consolidate(iterations=100)
    trips = play(solver, first, seed=3).trips
    play(solver, other)
    assert play(solver, first, seed=3).trips == trips


@pytest.mark.parametrize("metric", METRICS)
def test_every_order_of_a_day_with_every_field_is_served(metric):
    day = odd_day(3, metric, orders=30, spread=9000)
    assert play(Consolidate(iterations=50), day).result().metrics["unserved"] == 0


@pytest.mark.parametrize(
    "fields",
    [
        {"dedicated": [van()], "cutoff": 5000},
        {"dedicated": [van(shift_end=5000)]},
        {"dedicated": [van(shift_start=30000, shift_end=31000)]},
        {"dedicated": [], "crowd": [bike("p1", 0, 0)]},
        {"dedicated": [van()], "weights": Weights(0, 0)},
        {"dedicated": [van()], "weights": Weights(2, 0)},
        {"dedicated": [van()], "weights": Weights(0, 1)},
    ],
)
def test_orders_without_real_deadlines_are_not_stranded(fields):
    day = day_of([order(1, 0, 0, NEVER), order(2, 3000, 0, NEVER)], **fields)
    assert play(Consolidate(iterations=50), day).result().metrics["unserved"] == 0


def test_a_backlog_is_started_in_time_for_the_cutoff():
    day = day_of(scattered(60, deadline=NEVER), [van()], weights=Weights(2, 0.001), cutoff=30000)
    assert play(Consolidate(iterations=50), day).result().metrics["unserved"] == 0


def test_a_vast_pool_is_cut_to_the_orders_due_first():
    orders = [replace(o, deadline=90000 - o.id) for o in scattered(900)]
    kept = solver_module._with_urgent_orders(first_state(orders, [van()])).orders
    assert {order.id for order in kept} == set(range(101, 901))


def test_the_router_is_shown_earlier_deadlines_only_where_times_are_uncertain():
    def deadlines(day):
        state = Simulator(day).state()
        outlook = Outlook(state.setting)
        outlook.visit(state)
        shown = solver_module.with_caution(state, outlook.scales(state))
        return [[order.deadline for order in each.orders] for each in (shown, state)]

    day = lmdbench.generate("30-3-1-B-aachen")[0]
    assert np.less(*deadlines(day)).all()
    assert np.equal(*deadlines(replace(day, traffic=None, hidden=None))).all()


def test_the_forecast_follows_the_familys_peaks():
    days = lmdbench.generate("600-6-2-B-S", count=10)
    outlook = Outlook(Simulator(days[0]).setting)
    for now in 0, 7200, 16200, 34000:
        count = np.mean([sum(now < o.release <= now + 3600 for o in day.orders) for day in days])
        assert outlook.arrivals(now, np.array([3600.0]))[0] == pytest.approx(count, abs=8)


def test_the_next_departure_allows_for_shifts():
    orders = [order(1, 100, 0)]
    assert next_departure(first_state(orders, [van()])) == 1200
    assert (
        next_departure(first_state(orders, [van(shift_end=900), van("b", shift_start=5000)]))
        == 6000
    )


def test_a_bad_budget_is_named_before_the_day_starts():
    with pytest.raises(InputError, match="iterations is -1"):
        Consolidate(iterations=-1).start(first_state([order(1, 0, 0)], [van()]).setting)
