"""Which of the trips that pay had still better start later.

Prizes say which orders belong on a trip, but only roughly when it should leave. A courier whom
nothing else needs loses nothing by waiting until the trip is due, and may gain more orders.
"""

import numpy as np

from lmdbench.dispatch import Decision, State, Trip
from lmdbench_baselines.consolidate.features import Features
from lmdbench_baselines.consolidate.outlook import Outlook, Scales, next_departure
from lmdbench_baselines.consolidate.policy import Policy, head, must_clear
from lmdbench_baselines.pause import MIN_WAIT_S

GAIN_KEPT = 0.6  # More stops make a trip later, which eats up the rest of what they save.


def least_wait(state: State) -> int:
    """The seconds for which an order stays at least, if it is held now."""
    return max(next_departure(state), MIN_WAIT_S if state.dedicated else 0)


def without_early_trips(
    state: State, decision: Decision, features: Features, policy: Policy, outlook: Outlook
) -> Decision:
    """Leave out the dedicated trips with few stops that gain more by waiting than they lose."""
    scales = features.scales
    if not decision or state.time >= state.setting.horizon or must_clear(state, scales):
        return decision
    wait_s = least_wait(state)
    delay_s = wait_s + scales.margin_s
    gain = features.idle * _gain(state, scales, outlook, wait_s)
    enough = scales.stops * float(head(policy, "fill", features.epoch))
    back = state.time + delay_s + scales.trip_s
    cutoff = state.setting.cutoff
    staying = {c.id for c in state.dedicated if back <= min(c.shift_end or cutoff, cutoff)}
    short = {c: stops for c, stops in decision.items() if c in staying and len(stops) < enough}
    early = {trip.courier for trip in state.schedule(short) if _loss(state, trip, delay_s) <= gain}
    return {courier: stops for courier, stops in decision.items() if courier not in early}


def _gain(state: State, scales: Scales, outlook: Outlook, wait_s: int) -> float:
    """The orders that come during a wait share the way to the town and back with the pool."""
    coming = float(outlook.arrivals(state.time, np.array(wait_s)))
    shared_km = max(0, 2 - scales.spread) * scales.reach_m / 1000
    worth = GAIN_KEPT * state.setting.weights.per_km * shared_km
    return worth * coming / (coming + len(state.orders))


def _loss(state: State, trip: Trip, delay_s: float) -> float:
    """The cost of the lateness that a delay adds to a trip."""
    deadlines = {order.id: order.deadline for order in state.orders}
    visits = zip(trip.orders, trip.starts, strict=True)
    slacks = (deadlines[order] - start for order, start in visits)
    late_s = sum(min(max(delay_s - slack, 0), delay_s) for slack in slacks)
    return state.setting.weights.per_late_minute * late_s / 60
