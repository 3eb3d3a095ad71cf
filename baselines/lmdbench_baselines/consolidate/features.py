"""The numbers that describe an epoch and its orders. All are free of units, and near 0 or 1.

Every feature that depends on the fleet fades out as the fleet becomes idle. Beyond that point,
further couriers change no feature, and so no price.
"""

from math import log
from typing import NamedTuple

import numpy as np

from lmdbench.dispatch import State
from lmdbench_baselines.consolidate.outlook import TOUR, Floats, Outlook, Scales
from lmdbench_baselines.forecast import closing_time

# The fleet is idle if at most this share of it is needed, and busy from this share on.
IDLE_USE, BUSY_USE = 0.3, 0.7
DAY_FEATURES = (
    "constant",
    "idle",  # From 0 for a busy fleet to 1 for an idle one.
    "stops",
    "per_stop",  # A typical trip's length for each of its stops.
    "lateness_price",  # Being a whole trip late, relative to reaching the mean order.
    "crowd_room",  # Times `idle`: the share of the pool that the free crowd could carry.
    "growth",  # Times `idle`: the orders expected within a tick, relative to the pool.
    "density",  # The trips that the orders of half a promise would fill. Many make short legs.
    "density_and_idle",
)
FLEET_FEATURES = (  # All are multiplied by 1 - `idle`.
    "backlog",  # The pool, relative to what the fleet can carry at once.
    "urgent_backlog",
    "inflow",  # Orders expected during one trip, relative to the same.
    "pressed",  # The most urgent order's `behind`.
    "trend",  # The inflow one trip later, relative to the inflow now.
    "any_free",  # Dedicated couriers at the depot.
    "more_free",
    "next_return",
    "crowd",
    "fleet",  # Below 0 if it is small.
    "lone",  # 1 for a single courier, and near 0 for several.
    "tick",  # Relative to a trip.
    "promise",  # Relative to a trip. Under a long one, a busy fleet must work ahead.
)
EPOCH_FEATURES = DAY_FEATURES + FLEET_FEATURES
ORDER_FEATURES = (
    "far",
    "far_squared",
    "due",  # 1 when it must leave now, fading over one trip.
    "due_now",  # The same, fading over a quarter of a trip.
    "behind",  # The fleet has no time to spare if it is to serve this order and those due later.
    "no_company",  # Few orders will come before it is due.
    "alone",  # None at all will, even within a tick after that.
    "far_and_due",
    "far_and_backlog",
    "far_and_inflow",
    "due_and_backlog",
    "lonely",  # The distance to the nearest order in the pool.
    "crowded",
    "crowded_and_due",
    "due_neighbours",
    "off_the_way",  # The least detour for a courier bound for a farther order.
    "size",
    "too_early",
    "far_and_idle",
    "due_and_idle",
    "no_company_and_idle",
)


class Features(NamedTuple):
    """What the prices are made from.

    Attributes:
        orders: A row per feature, the epoch's first, and a column per order.
        slack: The seconds for which each order can wait.
        out_m, service: Each order's distance from the depot, and its seconds at the door.
    """

    epoch: Floats
    orders: Floats
    slack: Floats
    scales: Scales
    idle: float
    out_m: Floats
    service: Floats


def describe(state: State, outlook: Outlook) -> Features:
    out, direct, size, service, earliest, deadline = outlook.observe(state)
    scales = outlook.scales(state)
    trip_s = scales.trip_s
    latest_start = closing_time(state.setting) - trip_s
    slack = np.minimum(deadline - direct - scales.margin_s, latest_start) - state.time
    spare = np.maximum(slack, 0)
    due = np.exp(-spare / trip_s)
    due_now = (due * due) ** 2
    spans = np.append(spare, (state.setting.tick, trip_s, 2 * trip_s))
    arrivals = outlook.arrivals(state.time, spans)
    in_time, (in_tick, soon, by_later) = arrivals[:-3], arrivals[-3:].tolist()
    no_company = np.exp(-in_time / (2 * scales.stops))

    idle = _idleness(state, scales, slack, by_later)
    behind = _behind(slack, scales)
    fleet = (1 - idle) * _describe_fleet(state, scales, due_now.sum(), behind.max(), soon, by_later)
    backlog, inflow = (fleet[FLEET_FEATURES.index(name)] for name in ("backlog", "inflow"))
    epoch = np.append(_describe_day(state, scales, idle, in_tick), fleet)

    far = np.log(0.3 + 0.7 * out / scales.reach_m)
    lonely, crowded, due_neighbours, off_the_way = _describe_neighbours(state, scales, out, due)
    rows = np.empty((len(EPOCH_FEATURES) + len(ORDER_FEATURES), len(out)))
    rows[: len(epoch)] = epoch[:, None]
    rows[len(epoch) :] = (
        far,
        far * far,
        due,
        due_now,
        behind * (1 - idle),
        no_company,
        np.exp(-(in_time + in_tick) / 2),
        far * due,
        far * backlog,
        far * inflow,
        due * backlog,
        lonely,
        crowded,
        crowded * due,
        due_neighbours,
        off_the_way,
        np.log(size / scales.size),
        np.tanh(np.maximum(earliest - direct - state.time, 0) / trip_s),
        far * idle,
        due * idle,
        no_company * idle,
    )
    return Features(epoch, rows, slack, scales, idle, out, service)


def _idleness(state: State, scales: Scales, slack: Floats, inflow: float) -> float:
    """How little of the fleet is away, or needed for the pool or the `inflow` of two trips."""
    trips_ahead = 1 + np.maximum(np.sort(slack) / scales.trip_s, 0)
    per_trip = max((np.arange(1, len(slack) + 1) / trips_ahead).max(), inflow / 2)
    needed = max(per_trip / scales.stops, scales.fleet - len(state.dedicated))
    use = float(needed) / scales.fleet
    return min(max((BUSY_USE - use) / (BUSY_USE - IDLE_USE), 0.0), 1.0)


def _behind(slack: Floats, scales: Scales) -> Floats:
    """Fades with the time to spare if the fleet worked through the pool in order of urgency."""
    ranks = slack.argsort(kind="stable")
    spare = slack[ranks] - np.arange(len(slack)) * (scales.trip_s / scales.stops / scales.fleet)
    least = np.empty_like(spare)
    least[ranks] = np.minimum.accumulate(spare[::-1])[::-1]
    return np.exp(np.maximum(least, 0) * (-2 / scales.trip_s))


def _describe_day(state: State, scales: Scales, idle: float, in_tick: float) -> list[float]:
    weights = state.setting.weights
    lateness = weights.per_late_minute * scales.trip_s / 60
    travel = weights.per_km * scales.reach_m / 1000
    density = log(0.5 + min(scales.gathered / scales.stops, 30) / 4)
    reaches_per_stop = (2 + TOUR * scales.spread * scales.stops**0.5) / scales.stops
    crowd_room = sum(courier.capacity for courier in state.crowd) / scales.size
    return [
        1.0,
        idle,
        log(min(scales.stops, 40) / 6),
        log(reaches_per_stop / 0.6),
        log(min(max(lateness / max(7 * travel, 1e-9), 0.05), 20)),
        idle * min(crowd_room / len(state.orders), 1.0),
        idle * in_tick / (in_tick + len(state.orders)),
        density,
        density * idle,
    ]


def _describe_fleet(
    state: State, scales: Scales, urgent: float, pressed: float, soon: float, by_later: float
) -> Floats:
    returns = [trip.ends - state.time for trip in state.trips if not trip.is_crowd]

    def load(orders: float) -> float:
        return log(0.25 + min(orders / (scales.fleet * scales.stops), 8.0))

    return np.array(
        [
            load(len(state.orders)),
            load(4 * urgent),
            load(soon),
            pressed,
            load(by_later - soon) - load(soon),
            min(1, len(state.dedicated)),
            max(0, len(state.dedicated) - 1) / scales.fleet,
            min([scales.trip_s, *returns]) / scales.trip_s,
            log(1 + min(3 * len(state.crowd) / scales.fleet, 4)),
            log(min(scales.fleet / 6, 1)),
            scales.fleet**-2,
            min(state.setting.tick / scales.trip_s, 1.0),
            log(min(max(scales.promise_s / scales.trip_s / 1.5, 0.3), 5)),
        ]
    )


def _describe_neighbours(
    state: State, scales: Scales, out: Floats, due: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    town_m = scales.reach_m * scales.spread
    apart = state.distance_matrix(state.orders) / town_m
    np.fill_diagonal(apart, 2.0)
    closeness = np.maximum(1 - apart / 0.6, 0)
    company = closeness.sum(axis=1)
    beyond = (out - out[:, None]) / town_m
    detour = np.where(beyond > 0, apart - beyond, 1.0).min(axis=1)
    return (
        np.sqrt(np.minimum(apart.min(axis=1), 1.0)),
        np.log((0.5 + company) / (0.5 + company.mean())),
        closeness @ due / (0.5 + company),
        np.sqrt(np.clip(detour, 0, 1)),
    )
