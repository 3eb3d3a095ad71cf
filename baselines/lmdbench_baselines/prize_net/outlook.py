"""Reading a decision point: the day's units, the orders and crowd to expect, and the scene."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from lmdbench import Matrix, Point
from lmdbench.dispatch import Courier, DedicatedCourier, Order, State
from lmdbench_baselines.forecast import (
    closing_time,
    expected_releases,
    expected_traffic,
    typical_traffic,
)
from lmdbench_baselines.pause import MIN_WAIT_S
from lmdbench_baselines.prize_net import features
from lmdbench_baselines.prize_net.demand import Demand, published_demand
from lmdbench_baselines.prize_net.features import (
    USUAL_FLEET,
    USUAL_SIZE,
    USUAL_SPREAD_KM,
    Floats,
    Pool,
    Remains,
    Scene,
    Units,
)

LATEST = 64  # So many of the latest orders stand for those to come, or half as many beside a map's.
RECENT_MINUTES = 25
KM_PRICE, LATE_PRICE = 2.0, 0.8  # What the network's outputs count for a km and a late minute.
USUAL_STOPS, MOST_STOPS = 7, 30
FIELDS = "release", "deadline", "earliest", "service", "size"
RELEASE, DEADLINE, EARLIEST, SERVICE, SIZE = range(len(FIELDS))
_fields_of, _release_of = attrgetter(*FIELDS), attrgetter("release")


class Survey(NamedTuple):
    """The pool, the depot and the latest orders, in that order.

    Attributes:
        table: Their `FIELDS`. The depot's are 0.
        metres: The legs between them.
        seconds: The same without traffic, at the pace `seconds_per_km`.
    """

    table: Floats
    metres: Floats
    seconds: Floats
    seconds_per_km: int

    @property
    def service(self) -> float:
        """The seconds at the mean order's door."""
        return float(self.table[:, SERVICE].sum()) / (len(self.table) - 1)


class View(NamedTuple):
    """A decision point as the solver sees it.

    Attributes:
        tick: The last tick, from which the scene counts its times.
        closes: When the last dedicated trip must have started.
        traffic: The slowdown that a trip can expect, as a factor.
        fleet: The dedicated couriers whose returns the scene's `Remains` list.
        money: What each of the network's outputs is worth.
    """

    scene: Scene
    survey: Survey
    tick: int
    closes: int
    traffic: float
    fleet: Sequence[DedicatedCourier]
    money: Floats

    def remains(self, state: State, ends: dict[str, float]) -> Remains:
        """What is left if nothing is sent, given when the couriers under way are back."""
        minute = self.scene.units.minute
        returns = [self.never] * max(len(self.fleet), 1)
        for index, courier in enumerate(self.fleet):
            free = max(ends.get(courier.id, 0), courier.shift_start)
            next_start = free if free > state.time else self.tick + state.setting.tick
            if courier.shift_end is None or next_start < courier.shift_end:
                wait = (free - self.tick) / minute if free > state.time else 0.0
                returns[index] = min(wait, self.never)
        held, crowd = np.ones(len(state.orders), bool), np.ones(len(state.crowd), bool)
        return Remains(held, np.array(returns), crowd)

    @property
    def sunk(self) -> Floats:
        """The cost of the lateness that each order has run up, which no network need estimate."""
        return LATE_PRICE * float(self.money[2]) * np.maximum(-self.scene.slack, 0)

    @property
    def never(self) -> float:
        """The return of a courier who takes no further trip, in the day's minutes."""
        return 60 + 2 * self.scene.units.full_trip


class Outlook:
    """Describes a day's decision points. It remembers only which crowd couriers it has seen."""

    def __init__(self, state: State) -> None:
        setting = self._setting = state.setting
        couriers: Sequence[Courier] = setting.dedicated or state.couriers
        self._courier = couriers[0]
        self._capacity = sum(courier.capacity for courier in couriers) / len(couriers)
        self._demand: Demand | None = published_demand(state)
        self._crowd: set[str] = set()
        self._crowd_capacity = 0
        self._closes = closing_time(setting) if setting.dedicated else setting.cutoff
        self._forecast = expected_releases(setting.distribution) if setting.distribution else None

    def view(self, state: State) -> View:
        """Describe the state's pool, which may be a part of the whole."""
        self._count_crowd(state)
        released, count = state.released or state.orders, len(state.orders)
        survey, tick = self._survey(state, released), state.time - state.time % self._setting.tick
        latest = survey.table[count + 1 :]
        units, fleet, pace = self._units(state, survey, len(released))
        minute = units.minute
        traffic = expected_traffic(state, 15 * minute)

        own, ride = survey.table[:count], survey.seconds[count, :count] * traffic
        last_start = self._closes - 60 * minute
        slack = (np.minimum(own[:, DEADLINE] - ride, last_start) - tick) / minute
        spans = np.concatenate([np.maximum(slack, 0), (-RECENT_MINUTES, 30, 60, 120)])
        expected = self._arrivals(state, released, tick, spans * minute, minute)
        early = np.maximum(own[:, EARLIEST] - ride - tick, 0) / minute
        km = survey.metres[count, :count] / units.km
        pool = Pool(km, own[:, SIZE] / units.size, slack, early, expected[:count])

        shares, seen = self._company(state, survey, units)
        tick_minutes = max(self._setting.tick, MIN_WAIT_S) / minute
        orders, loads = features.describe_orders(pool, units, shares, seen, tick_minutes)
        pairs, whole_pool = features.describe_pairs(pool, units, survey.metres)
        money = self._money(units)
        day = [
            *self._describe_outlook(state, released, units, tick, expected[count:], traffic),
            *self._describe_kind(state, units, latest, pace, money),
        ]
        crowd = self._describe_crowd(state, units, tick)
        scene = Scene(units, slack, orders, pairs, whole_pool, loads, crowd, np.array(day))
        return View(scene, survey, tick, self._closes, traffic, fleet, money)

    def _count_crowd(self, state: State) -> None:
        for courier in state.crowd:
            if courier.id not in self._crowd:
                self._crowd.add(courier.id)
                self._crowd_capacity += courier.capacity

    def _survey(self, state: State, released: Sequence[Order]) -> Survey:
        latest = released[-(LATEST // 2 if self._demand else LATEST) :]
        places: list[Order | Point] = [*state.orders, state.depot, *latest]
        rows: Iterable[Sequence[int]] = chain(
            map(_fields_of, state.orders), [[0] * len(FIELDS)], map(_fields_of, latest)
        )
        table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(FIELDS))
        metres = state.distance_matrix(places).astype(float)
        seconds: Floats
        if isinstance(self._setting.metric, Matrix):  # It may have durations of its own.
            seconds = state.time_matrix(self._courier, places).astype(float) * (
                1000 / state.traffic
            )
        else:
            seconds = metres * (self._courier.seconds_per_km / 1000)
        return Survey(table, metres, seconds, self._courier.seconds_per_km)

    def _units(
        self, state: State, survey: Survey, released: int
    ) -> tuple[Units, list[DedicatedCourier], float]:
        """The units, the couriers who are or will soon be on shift, and the seconds per metre."""
        depot = len(state.orders)
        latest = len(survey.table) - depot - 1
        release, deadline, _, service, size = (survey.table[depot:].sum(axis=0) / latest).tolist()
        reach = max(float(survey.metres[depot, depot:].sum()) / latest, 1.0)
        pace = max(float(survey.seconds[depot, depot:].sum()) / latest / reach, 1e-3)
        if self._demand:
            reach, spread = max(self._demand.reach_m, 1.0), self._demand.spread_m
        else:  # Until there are a few orders, they are taken to lie around the depot.
            apart = float(survey.metres[depot + 1 :, depot + 1 :].sum())
            spread = (apart + 1.2 * reach * 2 / latest) / (latest * (latest - 1) + 2 / latest)
        spread = max(spread, reach / 30)

        def trip_s(most_stops: int) -> float:
            stops = min(max(self._capacity / size, 1), most_stops)
            return float(pace * (2 * reach + 0.55 * spread * math.sqrt(stops)) + stops * service)

        minute = max(trip_s(USUAL_STOPS) / 58, 1.0)
        fleet = [
            courier
            for courier in self._setting.dedicated
            if courier.shift_start < state.time + 60 * minute
            and (courier.shift_end is None or state.time < courier.shift_end)
        ]
        # A fleet beyond any need looks the same however large it is, and so plays the same.
        hours = max((state.time - _first_release(state)) / minute / 60, 1)
        in_time = (0.7 * (deadline - release) - pace * reach) / (service + pace * spread / 3)
        stops = max(min(in_time, self._capacity / size, USUAL_STOPS, released / hours / 3), 1)
        useful = min(max(len(fleet), 1), 3 + int(2.5 * released / hours / stops))
        units = Units(
            km=reach / 3,
            near=spread / USUAL_SPREAD_KM,
            minute=minute,
            size=size / USUAL_SIZE,
            capacity=min(self._capacity / size, 2 * MOST_STOPS) * USUAL_SIZE,
            full_trip=trip_s(MOST_STOPS) / minute,
            fleet=useful,
        )
        return units, fleet, pace

    def _arrivals(
        self, state: State, released: Sequence[Order], tick: int, spans: Floats, minute: float
    ) -> Floats:
        """The orders expected in spans of seconds from the tick: by a forecast, or as of late."""
        if self._forecast:
            times, counts = self._forecast
            by_then: Floats = np.interp(tick + spans, times, counts)
            return by_then - float(np.interp(tick, times, counts))
        rate = (_rate(state, released, 40 * minute) + _rate(state, released, 120 * minute)) / 2
        return rate * np.minimum(spans, max(self._setting.horizon - tick, 0))

    def _company(self, state: State, survey: Survey, units: Units) -> tuple[Floats, Floats]:
        """The arguments `shares` and `seen` of `describe_orders`."""
        count, releases = len(state.orders), survey.table[:, RELEASE]
        counted = np.ones((len(releases), 2))
        counted[:, 1] = releases > state.time - RECENT_MINUTES * units.minute
        apart, out = (
            survey.metres[:count, count + 1 :] / units.near,
            survey.metres[count] / units.near,
        )
        seen = features.company(apart, out[:count], out[count + 1 :], counted[count + 1 :])
        # An order among the latest is no company for itself.
        seen -= (counted[:count] * (releases[:count, None] >= releases[count + 1]))[:, :, None]
        np.maximum(seen, 0, out=seen)
        seen[:, 0] = (seen[:, 0] + (0.1, 0.5, 0.5)) / (2 + len(releases) - count - 1)
        if self._demand:
            return self._demand.shares[[order.row or 0 for order in state.orders]], seen
        return seen[:, 0].copy(), seen

    def _money(self, units: Units) -> Floats:
        """The outputs count the ways out, the ways between orders, and lateness."""
        weights = self._setting.weights
        per_metre, per_minute = weights.per_km / 1000, weights.per_late_minute * units.minute / 60
        return np.array(
            [
                per_metre * units.km / KM_PRICE,
                per_metre * units.near / KM_PRICE,
                per_minute / LATE_PRICE,
            ]
        )

    def _describe_outlook(
        self,
        state: State,
        released: Sequence[Order],
        units: Units,
        tick: int,
        expected: Floats,
        traffic: float,
    ) -> list[float]:
        """The inputs about the work and the help that lie ahead."""
        minute, fleet, setting = units.minute, units.fleet, self._setting
        each = min(1.0, USUAL_FLEET / fleet)
        before, soon, in_one_hour, in_two = expected.tolist()
        stops = min(max(units.capacity / USUAL_SIZE, 1), MOST_STOPS)
        work = units.full_trip * (0.6 * traffic + 0.4) / stops / fleet / 30  # Of an order.
        elapsed = (state.time - _first_release(state)) / minute
        if family := setting.distribution:
            crowd = family.crowd * 20 * minute / family.crowd_every
        else:
            crowd = 20 * len(self._crowd) / (elapsed + 20)
        recent = _rate(state, released, RECENT_MINUTES * minute) * RECENT_MINUTES * minute
        mean_rate = len(released) / (elapsed + 10)
        silence = (state.time - released[-1].release) / minute
        return [
            fleet * each / 6,
            _tame(crowd * each / 4),
            _tame(crowd / fleet),
            _tame(units.km / units.near - 1) / 2,
            _tame(work * soon),
            _tame(work * (in_one_hour - soon)),
            _tame(work * (in_two - in_one_hour) / 2),
            _tame(in_one_hour * each / 40),
            _tame((recent + before) * each / 10),  # `before` is negative: this is the surprise.
            _tame(4 * (traffic - 1)),
            _tame(4 * (typical_traffic(state, 60 * minute) - 1)),
            min(max(setting.horizon - tick, 0) / (120 * minute), 1),
            math.log1p(in_one_hour) / 2 - 1.5,
            min(math.log1p(silence * mean_rate) / 2, 2),  # The orders may have stopped for good.
            math.exp(-elapsed / 90),
            min(math.log1p(work * mean_rate * 30), 3),
        ]

    def _describe_kind(
        self, state: State, units: Units, latest: Floats, pace: float, money: Floats
    ) -> list[float]:
        """The inputs about what kind of day it is. All but the last two are near 0 in a city."""
        setting, minute = self._setting, units.minute
        release, deadline, _, service, _ = (latest.sum(axis=0) / len(latest)).tolist()
        way_out, _, lateness = money.tolist()
        crowd_stops = self._crowd_capacity / max(len(self._crowd), 1) / units.size
        return [
            _log(units.capacity / 10),
            _log((deadline - release) / minute / 100),
            _log(max(setting.tick, MIN_WAIT_S) / minute / 5),
            _log(lateness / (way_out + 1e-9)) / 2,
            _log(units.fleet / 6) / 2,
            service / (service + pace * units.near) * 3 - 1,
            min(setting.weights.per_crowd_trip / (way_out + 1e-9) / 3, 3) * bool(self._crowd) - 1,
            min(crowd_stops / units.capacity, 1.5) - 0.4,
            float(setting.distribution is None),
            float(setting.traffic is None),
        ]

    def _describe_crowd(self, state: State, units: Units, tick: int) -> Floats:
        """How near each crowd courier is, on two scales, if it will still be free after a tick."""
        rows = np.zeros((len(state.crowd), 2))
        for row, courier in zip(rows, state.crowd, strict=True):
            if courier.leaves > tick + self._setting.tick:
                ride = state.distance(courier, state.depot) / units.km
                row[:] = math.exp(ride / -2), math.exp(ride / -6)
        return rows


def _first_release(state: State) -> int:
    return (state.released or state.orders)[0].release


def _rate(state: State, released: Sequence[Order], window_s: float) -> float:
    """The orders a second of late. Those that the day starts with say nothing about that."""
    window_s = max(window_s, 2 * state.setting.tick)
    since = max(state.time - window_s, released[0].release)
    count = len(released) - bisect_right(released, since, key=_release_of)
    return (count + 0.5) / max(state.time - since, window_s / 5)


def _log(ratio: float) -> float:
    return math.log(min(max(ratio, 0.05), 20))


def _tame(value: float) -> float:
    return 4 * math.asinh(value / 4)
