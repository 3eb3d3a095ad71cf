"""A decision point as the scenarios' search reads it, with times counted from now."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from lmdbench import Matrix, Place
from lmdbench.dispatch import Courier, CrowdCourier, DedicatedCourier, Order, Setting, State
from lmdbench.routing import closing_soon
from lmdbench_baselines.forecast import NO_SLOWDOWN, expected_traffic
from lmdbench_baselines.scenarios.tours import NOBODY, Floats

TRAFFIC_AHEAD_S = 1_800
MOST_POOLED = 600
Row = tuple[float, ...]


@dataclass(frozen=True)
class Caution:
    """What a scenario allows for, since it shows neither all of the day nor its bad luck.

    Attributes:
        margin_s: Orders are planned to arrive so much before their deadlines.
        stretch: Legs and services are planned to take this share longer than expected.
        refusal: The surcharge on a crowd courier's kilometres, who may refuse a long trip.
        over_km: The price in kilometres of an hour's dedicated work after the scenario's end.
    """

    margin_s: float = 0.0
    stretch: float = 0.0
    refusal: float = 0.0
    over_km: float = 0.0

    def on(self, setting: Setting) -> "Caution":
        """What applies to a day. Only a traffic forecast is a sign that anything is uncertain."""
        return self if setting.traffic else Caution(over_km=self.over_km)


class Present:
    """What all the scenarios of a decision point share.

    Attributes:
        wait_s: The time to the next epoch.
        orders: The pool, or the orders of a very large one that are due first.
        pool: Their rows.
        couriers: The dedicated fleet, and then the crowd that is here.
        fleet: Their rows.
    """

    def __init__(self, state: State, caution: Caution) -> None:
        setting, weights = state.setting, state.setting.weights
        self.state, self.wait_s = state, state.next_epoch - state.time
        self.is_closing = closing_soon(state)
        self.per_metre, self.per_second = weights.per_km / 1000, weights.per_late_minute / 60
        self.per_second_over = caution.over_km * weights.per_km / 3600
        self._caution, self._stretch = caution, 1 + caution.stretch
        self._slowdown = self._stretch * expected_traffic(state, TRAFFIC_AHEAD_S)
        self._returns = {trip.courier: trip.ends for trip in state.trips}
        self.orders = state.orders
        if len(state.orders) > MOST_POOLED:
            urgent = set(sorted(state.orders, key=attrgetter("deadline"))[:MOST_POOLED])
            self.orders = tuple(order for order in state.orders if order in urgent)
        self.pool = [self.order_row(order) for order in self.orders]
        self.couriers: list[Courier] = [*setting.dedicated, *state.crowd]
        self.fleet = [self._dedicated_row(courier) for courier in setting.dedicated]
        self.fleet += [self.crowd_row(courier, *ride(state, courier)) for courier in state.crowd]

    def order_row(self, order: Order) -> Row:
        """An order as an `ORDER`, without its charge."""
        now, service = self.state.time, self._stretch * order.service
        due = order.deadline - self._caution.margin_s - now
        ready = self._first_epoch(order.release)
        return ready, np.inf, order.earliest - now, due, service, order.size, 0, NOBODY

    def crowd_row(self, courier: CrowdCourier, ride_m: float, ride_s: float) -> Row:
        """A crowd courier as a `COURIER`, given its `ride` to the depot."""
        per_metre = self.per_metre * (1 + self._caution.refusal)
        fee = self.state.setting.weights.per_crowd_trip + per_metre * ride_m
        window = self._first_epoch(courier.appears), self._last_epoch(courier.leaves)
        scale, ride_s = self._scale(courier.seconds_per_km), self._slowdown * ride_s
        return *window, courier.capacity, scale, per_metre, fee, ride_s, 0, 0, 0, 0

    def _dedicated_row(self, courier: DedicatedCourier) -> Row:
        now, cutoff = self.state.time, self.state.setting.cutoff
        opens: float = self._first_epoch(courier.shift_start)
        if courier.id in self._returns:
            opens = self._stretch * (self._returns[courier.id] - now)
        closes = self._last_epoch(cutoff if courier.shift_end is None else courier.shift_end)
        scale = self._scale(courier.seconds_per_km)
        return opens, closes, courier.capacity, scale, self.per_metre, 0, 0, 1, 0, 0, 0

    def _scale(self, seconds_per_km: int) -> float:
        return self._slowdown * seconds_per_km / NO_SLOWDOWN

    def _first_epoch(self, time: int) -> int:
        """The wait for what is there from this time on. Only ticks are sure to be epochs."""
        now, tick = self.state.time, self.state.setting.tick
        return 0 if time <= now else -(-time // tick) * tick - now

    def _last_epoch(self, end: int) -> int:
        """The longest wait for what is gone at this time, or -1 if it is gone already."""
        now, setting = self.state.time, self.state.setting
        last_tick = (min(end, setting.cutoff) - 1) // setting.tick * setting.tick
        return max(0, last_tick - now) if now < end else -1


def ride(ruler: State, courier: CrowdCourier) -> tuple[float, float]:
    """The metres and the seconds without traffic to the depot, as a state measures them."""
    seconds = ruler.travel_time(courier, ruler.depot, courier) * NO_SLOWDOWN / ruler.traffic
    return ruler.distance(courier, ruler.depot), seconds


def measure(ruler: State, places: Sequence[Place]) -> tuple[Floats, Floats]:
    """The metres between places, and the seconds without traffic at 1,000 seconds a kilometre."""
    metres, metric = ruler.distance_matrix(places).astype(float), ruler.setting.metric
    if not isinstance(metric, Matrix) or metric.seconds_per_km is None:
        return metres, metres
    walker = DedicatedCourier(id="walker", capacity=1, seconds_per_km=1_000)
    return metres, ruler.time_matrix(walker, places).astype(float) * (NO_SLOWDOWN / ruler.traffic)
