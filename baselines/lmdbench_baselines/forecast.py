"""What a dispatch day announces beforehand: its traffic, its demand and its last shift."""

from statistics import NormalDist

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from lmdbench.dispatch import Distribution, Order, Setting, State

Floats = NDArray[np.float64]
NO_SLOWDOWN = 1_000
STRAY_LEFT = 0.85  # How much of the traffic's departure from its forecast lasts into a trip.


def typical_traffic(state: State, ahead_s: float) -> float:
    """The forecast's slowdown so many seconds from now, as a factor."""
    forecast = state.setting.traffic
    if forecast is None:
        return 1.0
    period = int(state.time + ahead_s) // forecast.period
    return forecast.typical[min(period, len(forecast.typical) - 1)] / NO_SLOWDOWN


def expected_traffic(state: State, ahead_s: float) -> float:
    """The slowdown so many seconds from now, as a factor, from the present one and the forecast."""
    stray: float = (state.traffic / NO_SLOWDOWN / typical_traffic(state, 0)) ** STRAY_LEFT
    return stray * typical_traffic(state, ahead_s)


def hurried(orders: tuple[Order, ...], margin_s: float) -> tuple[Order, ...]:
    """The orders with earlier deadlines, for a router that takes times to be certain."""
    margin = round(margin_s)
    return tuple(replace(order, deadline=order.deadline - margin) for order in orders)


def expected_releases(distribution: Distribution) -> tuple[Floats, Floats]:
    """Times, and the expected number of orders released by each."""
    shares = np.linspace(0, 1, 101)
    counts = shares
    if distribution.time == "B":
        peaks = NormalDist(1 / 4, 1 / 8), NormalDist(3 / 4, 1 / 8)
        counts = np.array([sum(peak.cdf(share) for peak in peaks) for share in shares])
    released = distribution.orders * (counts - counts[0]) / (counts[-1] - counts[0])
    return distribution.horizon * shares, released


def closing_time(setting: Setting) -> int:
    """When the last dedicated trip must have started."""
    ends = [setting.cutoff if c.shift_end is None else c.shift_end for c in setting.dedicated]
    return min(setting.cutoff, max(ends, default=0))
