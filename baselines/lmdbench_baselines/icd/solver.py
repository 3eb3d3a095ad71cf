"""The solver: solve scenarios, fix the orders that they agree on, repeat, and route."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from lmdbench import InputError
from lmdbench.dispatch import Decision, Setting, State
from lmdbench.routing import route_wave, sample_state
from lmdbench_baselines.forecast import hurried
from lmdbench_baselines.icd.consensus import Consensus, shares
from lmdbench_baselines.scenarios import Caution, Present, Scenario, compile_search, orders_of
from lmdbench_baselines.settings import check_budget, check_number

LIMITS = {
    "send_share": 1,
    "hold_share": 1,
    "ahead_minutes": 1_440,
    "patience_s": 86_400,
    "top_up": 10,
    "margin_s": 86_400,
    "stretch": 10,
    "refusal": 10,
    "over_km": 1_000,
}
"""The tuned options, each with its largest value."""
MOST_SCENARIOS = 1_000
FIRST_POLL = 4
"""If none of the first so many scenarios sends anything, the others are not asked."""
LATER_ROUNDS = 0.6
"""They start from the plans of the round before, and need only this share of the moves."""
LARGE_POOL = 200
"""A larger one gets fewer moves for each order, so that a decision keeps to the time limit."""
DOOR_M = 500  # Even an order beside the depot is worth a detour.
ITERATIONS_PER_TRIP = 400


@dataclass(kw_only=True)
class Icd:
    """Sends the orders that leave now in most sampled futures, when each is solved in hindsight.

    Attributes:
        scenarios: How many futures vote. Half as many, with half the `moves`, take a third of the
            time and cost a few per cent more.
        rounds: The most rounds of voting at a decision point.
        moves: The moves of a scenario's search, for each order that needs a new place in its plan.
        send_share: The dispatch threshold: an order is sent if this share of the plans send it.
        hold_share: The postponement threshold: it is held if at most this share do.
        ahead_minutes: How far a scenario looks ahead.
        patience_s: A planned trip does not leave now if it could wait so long past the next epoch.
        top_up: An order joins a trip if the detour is below this share of its distance from the
            depot, or up to twice that if the first round voted for it.
        margin_s: On a day with traffic, orders are planned to arrive so many seconds early.
        stretch: On such a day, legs and services are planned to take this share longer.
        refusal: On such a day, the surcharge on a crowd courier's kilometres.
        over_km: The price in kilometres of an hour's dedicated work after a scenario's end.

    Raises:
        InputError: If an option has the wrong type or is out of range.
    """

    scenarios: int = 28
    rounds: int = 5
    moves: int = 28
    # These are from `lmdbench train icd`.
    send_share: float = 0.58
    hold_share: float = 0.14
    ahead_minutes: float = 79
    patience_s: float = 45
    top_up: float = 0.28
    margin_s: float = 110
    stretch: float = 0.022
    refusal: float = 0.076
    over_km: float = 1.2

    def __post_init__(self) -> None:
        for name in "scenarios", "rounds", "moves":
            check_budget(name, getattr(self, name))
        for name, most in LIMITS.items():
            check_number(name, getattr(self, name), most)
        if not 1 <= self.scenarios <= MOST_SCENARIOS:
            raise InputError(f"scenarios is {self.scenarios}, but must be 1 to {MOST_SCENARIOS:,}")
        if not self.rounds:
            raise InputError("rounds is 0, but must be at least 1")

    def start(self, setting: Setting) -> None:
        """Compile the searches, and begin the day's scenarios."""
        route_wave(sample_state(), iterations=1)
        compile_search()
        first, ahead_s = setting.seed * self.scenarios, round(60 * self.ahead_minutes)
        self._scenarios = [Scenario(first + number, ahead_s) for number in range(self.scenarios)]
        caution = Caution(self.margin_s, self.stretch, self.refusal, self.over_km)
        self._caution = caution.on(setting)

    def dispatch(self, state: State) -> Decision:
        """Fix the pool's orders round by round, and route those that are sent."""
        present = Present(state, self._caution)
        patience_s = math.inf if present.is_closing else self.patience_s
        moves = self.moves * LARGE_POOL / max(len(present.orders), LARGE_POOL)
        plans: list[Decision] = []
        for scenario in self._scenarios:
            scenario.update(present)
            scenario.solve(moves)
            plans.append(scenario.leaving(patience_s))
            if len(plans) == FIRST_POLL and not any(plans):
                return {}

        pool, crowd = [order.id for order in present.orders], {c.id for c in state.crowd}
        first_shares = shares(plans, pool)
        consensus = Consensus(self.send_share, self.hold_share, pool)
        for rounds_left in reversed(range(self.rounds)):
            if not (consensus.vote(plans) and rounds_left):
                break
            self._solve_again(plans, consensus, consensus.typical(plans, crowd), moves)
            plans = [scenario.leaving(patience_s, consensus.sent) for scenario in self._scenarios]
        return self._route(present, consensus.sent, consensus.typical(plans, crowd), first_shares)

    def _solve_again(
        self, plans: list[Decision], consensus: Consensus, typical: Decision, moves: float
    ) -> None:
        """Make each scenario's plan keep to the orders that are fixed so far."""
        sent, held = consensus.sent, consensus.held
        for scenario, orders in zip(self._scenarios, map(orders_of, plans), strict=True):
            if not sent <= orders:
                scenario.begin_with(typical)  # A short search would not find such trips again.
            if not sent <= orders or orders & held:
                scenario.solve(LATER_ROUNDS * moves, sent, held)

    def _route(
        self, present: Present, sent: set[int], typical: Decision, first_shares: dict[int, float]
    ) -> Decision:
        """Route the sent orders with the couriers of the typical plan, and top up their trips."""
        if not typical:
            return {}
        state, caution = present.state, self._caution
        per_km, prizes = state.setting.weights.per_km, []
        for order in present.orders:
            worth = self.top_up * per_km * (DOOR_M + state.distance(state.depot, order)) / 1000
            prizes.append(math.inf if order.id in sent else worth * (1 + first_shares[order.id]))
        wave = replace(
            state,
            orders=hurried(present.orders, caution.margin_s),
            dedicated=tuple(courier for courier in state.dedicated if courier.id in typical),
            crowd=tuple(courier for courier in state.crowd if courier.id in typical),
        )
        return route_wave(
            wave,
            prizes=prizes,
            per_busy_minute=per_km * caution.over_km / 60,
            per_km_beyond_reach=per_km * caution.refusal,
            iterations=ITERATIONS_PER_TRIP * len(typical),
            seed=state.setting.seed,
        )
