import math
import subprocess
import sys
from statistics import geometric_mean

import pytest
from msgspec.structs import replace

import lmdbench
from lmdbench import InputError, Point
from lmdbench.dispatch import Simulator, Weights
from lmdbench_baselines import tapo
from lmdbench_baselines.consolidate import Consolidate
from lmdbench_baselines.prize_net import PrizeNet, search, solver
from lmdbench_baselines.prize_net.experience import Experience
from lmdbench_baselines.prize_net.network import SHIPPED, ValueNetwork
from lmdbench_baselines.prize_net.wave import Planned
from lmdbench_baselines.training.made_up import with_doubled_fleet
from lmdbench_baselines.training.spread import cell_day, spread_day
from lmdbench_baselines.training.weights import load_weights
from tests.baselines.prize_net.mornings import FAMILY, morning
from tests.routing.waves import METRICS, bike, day_of, first_state, odd_day, order, play, van

QUICK = {"rounds": 20, "iterations": 6}


class Miser(PrizeNet):
    """To its network, holding an order costs nothing."""

    def _read_network(self):
        tensors, _ = load_weights(SHIPPED, "prize-net", "numpy")
        return ValueNetwork(tensors | {"4.weight": 0 * tensors["4.weight"]})


def cost(player, days):
    return geometric_mean(play(player, day).result().cost for day in days)


@pytest.mark.parametrize(
    "make_days",
    [
        lambda: lmdbench.generate(FAMILY, seed=7, count=3),
        lambda: [cell_day("100-busy-60-bicycle-central-own-plane", n) for n in range(6)],
    ],
)
def test_it_is_below_consolidate_with_a_family_and_without(make_days):
    days = make_days()
    assert cost(PrizeNet(**QUICK), days) < 0.98 * cost(Consolidate(), days)


@pytest.mark.parametrize(
    "make_day",
    [
        lambda: lmdbench.generate("30-4-2-A-S")[0],
        lambda: spread_day("fresh", 0, most_orders=40),
        lambda: morning(weights=Weights(2.0, 8.0, 3.0)),
        lambda: morning(tick=3_600),
    ],
)
def test_the_network_decides_on_any_day_and_a_useless_one_still_serves_all(make_day):
    useless = play(Miser(**QUICK), make_day()).result()
    assert useless.metrics["unserved"] == 0
    assert cost(PrizeNet(**QUICK), [make_day()]) < useless.cost


@pytest.mark.parametrize(
    "fields",
    [
        {"cutoff": 12_000},
        {"crowd": (), "hidden": None},
        {"family": None, "traffic": None, "hidden": None},
        {"tick": 7},
        {"weights": Weights(2.0, 0.0)},
        {"weights": Weights(0.0, 0.8)},
        {"weights": Weights(0.0, 0.0)},
        {"dedicated": (van(shift_end=5_000), van("f2", 10, 150, shift_start=6_000))},
    ],
)
def test_an_edited_city_day_leaves_no_order_unserved(fields):
    day = replace(morning(), **fields)
    assert play(PrizeNet(rounds=4, iterations=2), day).result().metrics["unserved"] == 0


@pytest.mark.parametrize("metric", METRICS)
def test_it_serves_a_day_on_any_metric(metric):
    day = odd_day(0, metric, orders=15, spread=3_000)
    assert play(PrizeNet(**QUICK), day).result().metrics["unserved"] == 0


def test_it_serves_orders_at_the_depots_door_with_the_crowd_alone():
    day = day_of([order(1, 0, 0), order(2, 0, 0)], [], [bike("p1", 0, 0)], depot=Point(0, 0))
    assert [trip.courier for trip in play(PrizeNet(), day).trips] == ["p1"]


def test_couriers_beyond_any_need_change_nothing():
    day = spread_day("fresh", 0, most_orders=40)
    many = replace(day, dedicated=tuple(replace(day.dedicated[0], id=f"f{n}") for n in range(60)))
    assert cost(PrizeNet(**QUICK), [many]) == cost(PrizeNet(**QUICK), [with_doubled_fleet(many)])


def test_a_very_large_pool_goes_by_districts(monkeypatch):
    monkeypatch.setattr(solver, "MAX_POOL", 4)
    orders = [order(n, (-1) ** n * (3_000 + n), 0, deadline=1_000) for n in range(1, 9)]
    trips = play(PrizeNet(), day_of(orders, [van(), van("f2")], horizon=1)).trips
    assert sorted((trip.departs, sorted(trip.orders)) for trip in trips) == [
        (0, [1, 3, 5, 7]),
        (0, [2, 4, 6, 8]),
    ]


def test_a_large_fleet_is_sent_at_once_when_all_its_orders_are_due():
    orders = [order(n, 3_000 + n, 0, deadline=600) for n in range(1, 241)]
    state = first_state(orders, [van(f"f{n}", 4) for n in range(60)])
    player = PrizeNet()
    player.start(state.setting)
    assert len(player.dispatch(state)) >= 55


def test_after_refusals_a_crowd_trip_counts_for_less_of_its_gain(monkeypatch):
    state = first_state([order(1, 5_000, 0, 2_100)], [], [bike("p1", 0, 0)])
    player, gains = PrizeNet(), []
    player.start(state.setting)

    def improve(problem, plan, *effort):
        waiting = search.total_cost(problem, plan, math.inf)
        search.improve(problem, plan, *effort)
        gains.append(waiting - search.total_cost(problem, plan, math.inf))

    monkeypatch.setattr(solver, "improve", improve)
    for declined in (), ("p8", "p9"):
        assert player.dispatch(replace(state, declined=declined)) == {"p1": [1]}
    # Two refusals in the 5 km offered and the 50 km of the prior, on a trip of 5 km.
    assert gains[1] / gains[0] == pytest.approx(math.exp(-2 / 55 * 5), abs=0.001)


@pytest.mark.parametrize(("overrun", "least", "most"), [(0, 0, 0), (600, 0.5, 2)])
def test_times_are_doubted_once_a_trip_has_overrun(overrun, least, most):
    state = Simulator(day_of([order(1, 5_000, 0)], [van()])).state()
    (trip,), experience = state.schedule({"f1": [1]}), Experience(state.setting)
    experience.expect(state, {"f1": Planned([1], 20, 10_000, trip.ends)}, service=0)
    experience.observe(replace(state, trips=(replace(trip, ends=trip.ends + overrun),)))
    experience.observe(state)
    assert least <= experience.doubt <= most


def test_it_plays_without_torch():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from lmdbench_baselines.prize_net import PrizeNet\n"
        "from tests.baselines.prize_net.mornings import morning\n"
        "from lmdbench_baselines.training.days import play\n"
        "print(play(PrizeNet(rounds=1), morning()).metrics['unserved'])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "0\n", result.stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"rounds": -1}, "rounds is -1"),
        ({"iterations": 2.5}, "iterations is 2.5"),
        ({"weights": "nowhere"}, "no such file"),
        ({"weights": __file__}, "not a file of weights"),
        ({"weights": f"{tapo.__path__[0]}/city.safetensors"}, "for tapo, not for prize-net"),
    ],
)
def test_a_bad_option_is_named(option, message):
    with pytest.raises(InputError, match=message):
        play(PrizeNet(**option), morning())
