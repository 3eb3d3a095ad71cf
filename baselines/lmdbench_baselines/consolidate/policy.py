"""From features, by tuned weights, to prices: of holding an order, and of a courier."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from lmdbench import InputError, Job
from lmdbench.dispatch import State
from lmdbench_baselines.consolidate.features import EPOCH_FEATURES, ORDER_FEATURES, Features
from lmdbench_baselines.consolidate.outlook import Floats, Scales
from lmdbench_baselines.forecast import closing_time

SHIPPED = Path(__file__).with_name("weights.json")
HEADS = {
    "share": EPOCH_FEATURES + ORDER_FEATURES,  # A held order's share of a later trip's length,
    "time_share": EPOCH_FEATURES + ORDER_FEATURES,  # and of its time.
    "delay": EPOCH_FEATURES + ORDER_FEATURES,  # How long that trip may keep it waiting.
    "busy": EPOCH_FEATURES,  # The price of a dedicated courier's time.
    "dedicated_fee": EPOCH_FEATURES,
    "crowd_fee": EPOCH_FEATURES,
    "lead": EPOCH_FEATURES,  # The share of a round trip that the orders due pay on top.
    "fill": EPOCH_FEATURES,  # A trip with fewer stops, relative to a typical one, waits if it can.
}
Policy = dict[str, Floats]
"""Each head's weights. A head's output is the exponential of its weighted features."""
NamedWeights = Mapping[str, Mapping[str, float]]


class WeightsFile(msgspec.Struct, frozen=True, kw_only=True):
    """Weights by head and feature, with the commands that made them."""

    format: int = 1
    commands: list[str]
    weights: dict[str, dict[str, float]]


def read_weights(path: str | os.PathLike[str] | None = None) -> WeightsFile:
    """The weights in a file from `lmdbench train consolidate`, over the shipped ones by head."""
    shipped = Job.read(SHIPPED, WeightsFile)
    if path is None:
        return shipped
    if not Path(str(path)).is_file():
        raise InputError(f"the weights {str(path)!r} are no file; without any, it plays its own")
    stored = Job.read(Path(path), WeightsFile)
    for head, weights in stored.weights.items():
        if head not in HEADS:
            raise InputError(f"{path}: weights has {head!r}, but the heads are {', '.join(HEADS)}")
        if unknown := sorted(weights.keys() - HEADS[head]):
            raise InputError(f"{path}: weights.{head} names {unknown[0]!r}, which is no feature")
    return msgspec.structs.replace(stored, weights=shipped.weights | stored.weights)


def as_policy(weights: NamedWeights) -> Policy:
    """Weights by head and feature, as arrays. A feature that is left out weighs nothing."""
    return {head: np.array([weights[head].get(n, 0.0) for n in HEADS[head]]) for head in HEADS}


def head(policy: Policy, name: str, inputs: Floats) -> Floats:
    output: Floats = np.exp(np.minimum(policy[name] @ inputs, 4.0))
    return output


class Prices(NamedTuple):
    """The arguments of `route_wave`."""

    prizes: Floats
    fees: dict[str, float]
    per_busy_minute: float


def price(state: State, features: Features, policy: Policy, wait_s: float) -> Prices:
    """Price an epoch's orders and couriers. A held order waits at least `wait_s`."""
    scales, weights, epoch = features.scales, state.setting.weights, features.epoch
    per_metre, per_second = weights.per_km / 1000, weights.per_late_minute / 60
    # The unit is the cost of reaching the mean order. Time stands in where distance is nearly free.
    unit = max(per_metre * scales.reach_m, 0.02 * per_second * scales.reach_s, 1e-3)
    scarcity = unit * (1 - features.idle)  # The couriers of an idle fleet cost nothing.
    per_busy_second = scarcity / scales.reach_s * float(head(policy, "busy", epoch))
    dedicated_fee = scarcity * float(head(policy, "dedicated_fee", epoch))
    crowd_fee = unit * float(head(policy, "crowd_fee", epoch))

    # A held order is later charged a share of a trip's distance, and of its time. So dear time
    # favours the trips that use it well, and does not keep all couriers at the depot.
    seconds = features.service + scales.ride_s * head(policy, "time_share", features.orders)
    share = unit * head(policy, "share", features.orders) + per_busy_second * seconds

    # It is late if its delay, taken to be exponential beyond the least wait, outlasts its slack.
    delay = 1 + scales.trip_s * head(policy, "delay", features.orders)
    left = features.slack - wait_s
    risk = np.exp(-np.maximum(left, 0) / delay)
    late = delay * risk + np.maximum(-left, 0)

    # To hold the orders that are due only puts their trip off, so they pay its way out and back.
    round_trip = 2 * unit * features.out_m / scales.reach_m
    lead = head(policy, "lead", epoch) * round_trip * risk / max(1.0, risk.sum())

    # Each further wait may look cheaper than a trip, so an overdue order's prize grows without end.
    overdue = np.maximum(-features.slack, 0) / scales.trip_s
    prizes = share + lead + per_second * late + unit * overdue
    if must_clear(state, scales):
        # The 10 units outbid a trip and its fee even where lateness is free.
        prizes += np.array([state.unserved_cost(order) for order in state.orders]) + 10 * unit
    fees = {c.id: round(crowd_fee if c.is_crowd else dedicated_fee, 6) for c in state.couriers}
    # Rounding keeps the last bits of an exponential, which vary by processor, out of decisions.
    return Prices(prizes.round(6), fees, round(60 * per_busy_second, 6))


def must_clear(state: State, scales: Scales) -> bool:
    """Whether the fleet must work through the pool now, so as to leave no order unserved."""
    work_s = len(state.orders) * scales.trip_s / (scales.stops * scales.fleet)
    return state.time + 2 * work_s >= closing_time(state.setting)
