"""The settings of a training, its days, and plays of them by a solver that explores."""

from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, json
from msgspec.structs import replace

from lmdbench import Point
from lmdbench.dispatch import Day, Simulator, State, Trip
from lmdbench_baselines.prize_net.features import Floats
from lmdbench_baselines.prize_net.network import ValueNetwork
from lmdbench_baselines.prize_net.outlook import View
from lmdbench_baselines.prize_net.solver import PrizeNet
from lmdbench_baselines.settings import Count, Families, LoopSettings, Positive, Share
from lmdbench_baselines.training.days import CITY_FAMILIES
from lmdbench_baselines.training.spread import SPREAD, numbered_day

ROUNDS, ITERATIONS = 8, 5  # A short search leaves time for more days.
FAMILIES = (
    *(family for city in CITY_FAMILIES for family in (city, *[SPREAD] * 3)),
    *("600-6-2-B-S", "30-4-2-A-C", "20-3-1-A-S"),
)
MOST_ORDERS = (60, 150, 400, 60, 150, 400, 150, 400, 1_600)  # Small days are quick to play.


@dataclass(frozen=True, kw_only=True)
class PrizeNetSettings(LoopSettings):
    family: Families = FAMILIES
    """The family to train on, or several to take in turn. `spread` stands for made-up days."""
    updates: Count = 8
    validate_every: Count = 4
    days: Count = 558
    """The new days of an update. The first few updates have fewer."""
    moved_depots: Share = 0.4
    """The share of the city days whose depot is moved, so that it meets other distances."""
    memory: Annotated[int, Meta(ge=1, le=10_000)] = 6_000
    """The latest days, from which an update learns. Each takes about 1 MB."""
    epochs: Count = 1
    """The passes over those days in an update. The first few updates make twice as many."""
    trace: Share = 0.8
    """The lambda of TD(lambda): how much a label trusts the label of five minutes later over the
    network's estimate then."""
    learning_rate: Positive = 0.003
    """The highest. It falls to 0 by an update's last step, and later updates start lower."""
    validation_days: Count = 124
    """The days that choose among the weights."""
    jobs: Annotated[int, Meta(ge=1, le=256)] = 2
    """The processes that play the days. They do not change the result."""


def training_day(settings: PrizeNetSettings, seed: int, number: int) -> Day:
    """A day of the next family. A city's depot may move to a customer, with a fleet to suit."""
    day = numbered_day(settings.family, "train", seed, number, MOST_ORDERS)
    random = np.random.default_rng([seed, number])
    if day.family is None or day.traffic is None or random.random() >= settings.moved_depots:
        return day
    depot, state = day.orders[random.integers(len(day.orders))], Simulator(day).state()
    old_reach = fmean(state.distance(day.depot, order) for order in day.orders)
    new_reach = fmean(state.distance(depot, order) for order in day.orders)
    size = round(len(day.dedicated) * (new_reach / old_reach) ** 0.5 * random.uniform(0.9, 1.15))
    size = max(size, min(len(day.dedicated), 3))
    fleet = tuple(replace(day.dedicated[0], id=f"f{index + 1}") for index in range(size))
    return replace(day, depot=Point(depot.x, depot.y, depot.row), dedicated=fleet)


class Sent(NamedTuple):
    """A trip as it went, and what was expected of it, which is less noisy.

    Attributes:
        overrun_s: How much longer it took than expected.
    """

    trip: Trip
    cost: float
    overrun_s: int = 0


def read_plays(text: str) -> list[tuple[int, list[list[Sent]]]]:
    """The number and the plays of each day in a checkpoint."""
    return json.decode(text, type=list[tuple[int, list[list[Sent]]]])


class Explorer(PrizeNet):
    """`prize-net` with a given network, whose prizes stray by `noise` times a usual prize."""

    def __init__(self, network: ValueNetwork, noise: float) -> None:
        super().__init__(rounds=ROUNDS, iterations=ITERATIONS)
        self._network, self._noise = network, noise

    def _read_network(self) -> ValueNetwork:
        return self._network

    def _caution(self, view: View, whole_pool: int) -> tuple[float, float]:
        return 0.0, 0.0  # The network learns only from errors that it is left to make.

    def _surcharges(self, state: State, view: View, whole_pool: int) -> Floats:
        # Now and then all prizes stray far, so that the plays differ even in when they send.
        strays = self._random.normal(size=len(state.orders)) + self._random.standard_t(2)
        usual: float = 3 * view.money[1] * (10 / view.scene.units.capacity) ** 0.5
        return super()._surcharges(state, view, whole_pool) + self._noise * usual * strays


def record(solver: PrizeNet, start: Simulator, seed: int) -> list[Sent]:
    """Play a day from its start, and list its trips."""
    simulator, sent = start.fork(), []
    solver.start(replace(simulator.setting, seed=seed))
    while not simulator.done:
        planned = solver.plan(simulator.state())
        for trip in simulator.apply({courier: own.orders for courier, own in planned.items()}):
            _, cost, _, seconds = planned[trip.courier]
            sent.append(Sent(trip, round(cost, 3), round(trip.ends - trip.departs - seconds)))
    return sent
