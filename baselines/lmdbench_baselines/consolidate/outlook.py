"""What the day has shown so far, and what is likely to come."""

import math
from bisect import bisect_right
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdbench.dispatch import Order, Setting, State
from lmdbench_baselines.forecast import NO_SLOWDOWN, expected_releases

Floats = NDArray[np.float64]
RATE_WINDOW_S = 5_400
RECENT_ORDERS = 100  # The scales are measured on so many.
USUAL_APART = 1.35  # Two orders around a central depot are so many reaches apart.
TOUR = 0.65  # A tour of n stops around a central depot is this times the root of n reaches long.
MIN_STOPS, USUAL_STOPS = 3, 8
MARGIN = 0.025  # Where times are uncertain, plans keep this share of a trip's time in hand.


class Scales(NamedTuple):
    """The day's own units, in which the policy is the same for bicycles and for lorries."""

    reach_m: float  # The distance from the depot to the mean order.
    reach_s: float  # The time that this takes.
    size: float  # The size of the mean order.
    stops: float  # The stops of a typical trip.
    trip_s: float  # The time that it takes.
    ride_s: float  # The time that it spends riding, for each stop.
    fleet: int  # Dedicated couriers on shift.
    spread: float  # How far apart orders lie: 1 around a central depot, less in a distant town.
    promise_s: float  # From the mean order's release to its deadline.
    gathered: float  # The orders that are expected within half of that.
    margin_s: float  # How long before a deadline a courier should plan to arrive.


class _Measured(NamedTuple):
    """An order's distance and time from the depot without traffic, and what else scales need."""

    metres: int
    seconds: float
    size: int
    service: int
    promise: int
    apart_m: int  # The distance to some other order,
    has_other: bool  # if there was one.


class Outlook:
    """Measures a day's orders. At each decision point, call `visit` first.

    What it says follows from the state last visited, so it may be shown sampled futures in between.
    """

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._capacity = fmean([courier.capacity for courier in setting.dedicated] or [1])
        self._measured: dict[Order, _Measured] = {}
        self._released: tuple[Order, ...] = ()
        self._forecast = setting.distribution and expected_releases(setting.distribution)

    def visit(self, state: State) -> None:
        self._released = state.released or state.orders
        for order in state.orders:
            if order not in self._measured:
                self._measured[order] = self._measure(state, order)

    def _measure(self, state: State, order: Order) -> _Measured:
        courier = (self._setting.dedicated or state.couriers)[0]
        seconds = state.travel_time(state.depot, order, courier) * NO_SLOWDOWN / state.traffic
        other = next((other for other in reversed(state.orders) if other is not order), order)
        return _Measured(
            metres=state.distance(state.depot, order),
            seconds=seconds,
            size=order.size,
            service=order.service,
            promise=order.deadline - order.release,
            apart_m=state.distance(order, other),
            has_other=other is not order,
        )

    def observe(self, state: State) -> Floats:
        """A column per pooled order: metres, seconds, size, service, earliest and deadline."""
        rows = [(*self._measured[o][:4], o.earliest, o.deadline) for o in state.orders]
        columns = np.array(rows, dtype=np.float64).T
        columns[1] *= state.traffic / NO_SLOWDOWN
        return columns

    def scales(self, state: State) -> Scales:
        measured = filter(None, map(self._measured.get, self._released[-RECENT_ORDERS:]))
        recent = [*measured] or [self._measured[order] for order in state.orders]
        means = (sum(column) / len(recent) for column in zip(*recent, strict=True))
        metres, seconds, size, service, promise, apart_m, paired = means
        metres, seconds = max(metres, 1.0), max(seconds, 1.0)
        # One made-up pair at the usual distance steadies the first few.
        spread = (len(recent) * apart_m / (USUAL_APART * metres) + 1) / (len(recent) * paired + 1)
        tour_s = TOUR * spread * seconds

        gathered = float(self.arrivals(state.time, np.array(promise / 2)))
        in_time = _stops_within(promise - seconds, tour_s, service)
        fleet = max(1, len(state.dedicated) + sum(not trip.is_crowd for trip in state.trips))
        wanted = max(min(in_time, max(USUAL_STOPS, gathered)), MIN_STOPS, len(state.orders) / fleet)
        stops = max(1.0, min(self._capacity / size, wanted))
        ride_s = (2 * seconds + tour_s * stops**0.5) / stops
        trip_s = stops * (ride_s + service)
        margin_s = MARGIN * trip_s if self._setting.traffic else 0.0
        return Scales(
            metres, seconds, size, stops, trip_s, ride_s, fleet, spread, promise, gathered, margin_s
        )

    def arrivals(self, now: int, spans: Floats) -> Floats:
        """The orders expected in each span from now: by the day's forecast, or its recent rate."""
        if self._forecast:
            times, counts = self._forecast
            expected: Floats = np.interp(now + spans, times, counts) - np.interp(now, times, counts)
            return expected
        window = max(RATE_WINDOW_S, 2 * self._setting.tick)
        # The orders that the day starts with say nothing about a rate.
        since = max(now - window, self._released[0].release)
        earlier = bisect_right(self._released, since, key=attrgetter("release"))
        rate = (len(self._released) - earlier) / max(now - since, window / 6)
        return rate * np.minimum(spans, max(0, self._setting.horizon - now))


def _stops_within(seconds: float, tour_s: float, service: float) -> float:
    """The n for which a tour, `tour_s` times the root of n, and n services take so many seconds."""
    seconds = max(seconds, 0)
    return (2 * seconds / (tour_s + math.sqrt(tour_s**2 + 4 * service * seconds))) ** 2


def next_departure(state: State) -> int:
    """Seconds until a dedicated courier could next set out, if none does now."""
    tick, next_epoch = state.setting.tick, state.next_epoch
    away = {trip.courier: trip.ends for trip in state.trips if not trip.is_crowd}
    soonest = state.setting.cutoff
    for courier in state.setting.dedicated:
        free = away.get(courier.id) or max(next_epoch, -(-courier.shift_start // tick) * tick)
        if courier.shift_end is None or free < courier.shift_end:
            soonest = min(soonest, free)
    return soonest - state.time
