"""The solver: describe the epoch, price its orders and couriers, and let the router choose."""

from operator import attrgetter
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from lmdbench.dispatch import Decision, Setting, State
from lmdbench.routing import closing_soon, route_wave, sample_state
from lmdbench_baselines.consolidate.features import Features, describe
from lmdbench_baselines.consolidate.outlook import Outlook, Scales
from lmdbench_baselines.consolidate.policy import (
    Policy,
    Prices,
    as_policy,
    price,
    read_weights,
)
from lmdbench_baselines.consolidate.waiting import least_wait, without_early_trips
from lmdbench_baselines.forecast import NO_SLOWDOWN, expected_traffic, hurried
from lmdbench_baselines.pause import Pause

USUAL_STOPS = 12
MAX_STOPS = 300  # Larger waves get no more iterations.
USUAL_HOURLY_ORDERS = 120  # Busier days get fewer iterations for each of their many waves.
MAX_CANDIDATES = 800


class Consolidate:
    """Holds an order while that is likely to cost less than sending it.

    Args:
        iterations: The router's budget for a wave of up to 12 stops. Larger waves get more.
        weights: A file from `lmdbench train consolidate`. By default, the shipped weights.
    """

    def __init__(self, *, iterations: int = 1_000, weights: str | None = None) -> None:
        self._iterations, self._weights = iterations, weights

    def start(self, setting: Setting) -> None:
        """Compile the router, and read the weights.

        Raises:
            InputError: `iterations` is not a whole number from 0 up, or `weights` cannot be read.
        """
        route_wave(sample_state(), iterations=self._iterations)
        self._policy = self._read_policy()
        self._outlook, self._pause = Outlook(setting), Pause()

    def dispatch(self, state: State) -> Decision:
        """Give each order a prize, and send the trips whose prizes exceed their cost."""
        if self._pause.lasts(state):
            return {}
        decision = self._decide(_with_urgent_orders(state))
        if not decision:
            self._pause.begin(state)
        return decision

    def _decide(self, state: State) -> Decision:
        is_closing = closing_soon(state)
        self._outlook.visit(state)
        features = describe(state, self._outlook)
        prices, wave = self._price(state, features), with_caution(state, features.scales)
        decision: Decision = route_wave(
            wave,
            prizes=None if is_closing else prices.prizes,
            fees=prices.fees,
            per_busy_minute=prices.per_busy_minute,
            iterations=int(self._iterations * self._effort(state, features.scales)),
            seed=state.setting.seed + state.time,
        )
        if is_closing:
            return decision
        return without_early_trips(wave, decision, features, self._policy, self._outlook)

    def _read_policy(self) -> Policy:
        return as_policy(read_weights(self._weights).weights)

    def _price(self, state: State, features: Features) -> Prices:
        return price(state, features, self._policy, least_wait(state))

    def _effort(self, state: State, scales: Scales) -> float:
        stops = min(len(state.orders), _room(state, scales.size), MAX_STOPS)
        hourly = float(self._outlook.arrivals(state.time, np.array(3_600)))
        return max(1.0, stops / USUAL_STOPS) / max(1.0, hourly / USUAL_HOURLY_ORDERS)


def with_caution(state: State, scales: Scales) -> State:
    """The router takes times to be certain. Show it the traffic ahead, and earlier deadlines."""
    if not scales.margin_s:
        return state
    traffic = max(1, round(NO_SLOWDOWN * expected_traffic(state, scales.trip_s / 4)))
    return replace(state, orders=hurried(state.orders, scales.margin_s), traffic=traffic)


def _room(state: State, order_size: float) -> float:
    """How many orders the free couriers could take."""
    return sum(courier.capacity for courier in state.couriers) / order_size


def _with_urgent_orders(state: State) -> State:
    """Cut a very large pool to the orders due first, since the work grows with its square."""
    if len(state.orders) <= MAX_CANDIDATES:
        return state
    room = _room(state, fmean(order.size for order in state.orders))
    urgent = sorted(state.orders, key=attrgetter("deadline"))[: max(MAX_CANDIDATES, int(2 * room))]
    return replace(state, orders=tuple(sorted(urgent, key=attrgetter("release"))))
