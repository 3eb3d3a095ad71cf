"""The solver: describe the decision point, and search for the trips that the network rates best."""

import math
from itertools import accumulate
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from lmdbench.dispatch import Decision, Order, Setting, State
from lmdbench.routing import closing_soon, sample_state
from lmdbench_baselines.pause import Pause
from lmdbench_baselines.prize_net.experience import Experience
from lmdbench_baselines.prize_net.features import USUAL_SIZE, Floats
from lmdbench_baselines.prize_net.network import SHIPPED, ValueNetwork, read_network
from lmdbench_baselines.prize_net.outlook import Outlook, View
from lmdbench_baselines.prize_net.prior import Prior, prior_share
from lmdbench_baselines.prize_net.search import Search, improve
from lmdbench_baselines.prize_net.trips import empty_plan
from lmdbench_baselines.prize_net.wave import Planned, candidates, make_wave, nearest, read_plan
from lmdbench_baselines.settings import check_budget

MAX_POOL = 400  # The work grows with the square of the pool, so a larger one goes by districts.
USUAL_POOL = 40  # A larger one gets fewer rounds.
# A fee for each trip, since the network flatters the best of many, and a large vehicle's most.
MARGIN, MARGIN_GROWTH = 1.0, 0.7
# The network might hold an overdue order for ever. So while a dedicated courier stays idle, that
# also costs this much times the square of the minutes beyond the grace.
NEGLECT_PRICE, GRACE_MINUTES = 0.03, 5


class PrizeNet:
    """Sends the trips whose cost is least, together with a network's cost of what they leave.

    Args:
        rounds: How often it starts a trip anew at a decision point. Very small and very large
            pools get fewer rounds, but each gets three. Every 25 rounds bring one more for each
            free dedicated courier whom the pool could fill.
        iterations: The moves that polish the trips in each round.
        weights: A file from `lmdbench train prize-net`. By default, the shipped weights.

    Raises:
        InputError: `rounds` or `iterations` is not a whole number from 0 up.
    """

    def __init__(
        self, *, rounds: int = 50, iterations: int = 10, weights: str | None = None
    ) -> None:
        check_budget("rounds", rounds)
        check_budget("iterations", iterations)
        self._rounds, self._iterations, self._weights = rounds, iterations, weights

    def start(self, setting: Setting) -> None:
        """Read the weights, and compile the search.

        Raises:
            InputError: `weights` cannot be read.
        """
        self._network, sample = self._read_network(), sample_state()
        self._begin(sample.setting)
        self.plan(sample)
        self._begin(setting)

    def _begin(self, setting: Setting) -> None:
        self._random = np.random.default_rng(setting.seed % 2**64)
        self._experience, self._prior = Experience(setting), Prior(setting)
        self._outlook: Outlook | None = None
        self._pause = Pause()

    def dispatch(self, state: State) -> Decision:
        """The orders of each courier who sets out at the decision point `state`."""
        return {courier: trip.orders for courier, trip in self.plan(state).items()}

    def plan(self, state: State) -> dict[str, Planned]:
        """The trip of each courier who sets out at the decision point `state`."""
        self._experience.observe(state)
        if self._pause.lasts(state):
            return {}
        trips = self._plan_districts(state)
        if not trips:
            self._pause.begin(state)
        return trips

    def _read_network(self) -> ValueNetwork:
        return read_network(SHIPPED if self._weights is None else self._weights)

    def _plan_districts(self, state: State) -> dict[str, Planned]:
        trips: dict[str, Planned] = {}
        pool = len(state.orders)
        while len(state.orders) > MAX_POOL and state.couriers:
            district, others = _split(state)
            new = self._search(replace(state, orders=district), pool)
            state, trips = _after(state, new, others), trips | new
        return trips | self._search(state, pool) if state.couriers else trips

    def _search(self, state: State, whole_pool: int) -> dict[str, Planned]:
        self._outlook = self._outlook or Outlook(state)
        view, experience = self._outlook.view(state), self._experience
        couriers = candidates(state, most_alike=view.scene.units.fleet)
        wave = make_wave(state, view, couriers, experience.doubt)
        share, margin = self._caution(view, whole_pool)
        prior, money = self._prior.prices(state, share), (1 - share) * view.money
        wave.couriers["fee"] += [margin + prior.fees.get(courier.id, 0) for courier in couriers]
        surcharges = (1 - share) * view.sunk + self._surcharges(state, view, whole_pool)
        overdue = np.maximum(-view.scene.slack - GRACE_MINUTES, 0)
        neglect = NEGLECT_PRICE * (view.money[2] + 0.02 * view.money[0]) * overdue**2
        search = Search(
            wave,
            self._network.at(view.scene, money, surcharges + prior.prizes, neglect),
            view.remains(state, {trip.courier: trip.ends for trip in state.trips}),
            nearest(wave),
            view.scene.slack.argsort(kind="stable"),
            since_tick=float(state.time - view.tick),
            never=view.never,
            refusals_per_metre=experience.refusals_per_metre,
            per_busy_second=prior.per_busy_minute / 60,
        )
        plan = empty_plan(wave)
        improve(search, plan, self._rounds_for(state), self._iterations, self._random)
        trips = read_plan(state, couriers, plan)
        experience.expect(state, trips, view.survey.service)
        return trips

    def _caution(self, view: View, whole_pool: int) -> tuple[float, float]:
        """The prior's share of the prices, and the margin by which a trip must beat waiting."""
        units = view.scene.units
        share = prior_share(units, whole_pool)
        margin = MARGIN * (units.capacity / 10) ** MARGIN_GROWTH * view.money[1]
        return share, (1 - share) * float(margin)

    def _rounds_for(self, state: State) -> int:
        """A small pool needs fewer rounds, as does the crowd alone, and a large one's take long."""
        pool = len(state.orders)
        share = min(USUAL_POOL / pool, 1.0, pool / 8) * (1 if state.dedicated else 0.5)
        return max(math.ceil(self._rounds * share), 3) + self._rounds // 25 * _full_trips(state)

    def _surcharges(self, state: State, view: View, whole_pool: int) -> Floats:
        """Near the close, a held order may never be sent, which costs far more than any trip."""
        units = view.scene.units
        work_s = (
            whole_pool * USUAL_SIZE / units.capacity / units.fleet * units.full_trip * units.minute
        )
        if not closing_soon(state) and state.time + 2 * work_s < view.closes:
            return np.zeros(len(state.orders))
        # The second term outbids a trip and its fee even where lateness is free.
        outbid = 30 * view.money.sum() + 2 * state.setting.weights.per_crowd_trip + 1
        return np.array([state.unserved_cost(order) + outbid for order in state.orders])


def _full_trips(state: State) -> int:
    """How many of the free dedicated couriers the pool could fill."""
    load = sum(order.size for order in state.orders)
    rooms = accumulate(courier.capacity for courier in state.dedicated)
    return sum(room <= load for room in rooms)


def _split(state: State) -> tuple[tuple[Order, ...], tuple[Order, ...]]:
    """The district around the order that is due first, and the rest of the pool."""
    first, count = min(state.orders, key=attrgetter("deadline")), len(state.orders)
    by_distance = sorted(state.orders, key=lambda order: state.distance(first, order))
    size = math.ceil(count / math.ceil(count / MAX_POOL))
    return tuple(by_distance[:size]), tuple(by_distance[size:])


def _after(state: State, trips: dict[str, Planned], pool: tuple[Order, ...]) -> State:
    """The state for the next district's pool, once some trips are under way."""
    started = state.schedule({courier: trip.orders for courier, trip in trips.items()})
    return replace(
        state,
        orders=pool,
        dedicated=tuple(courier for courier in state.dedicated if courier.id not in trips),
        crowd=tuple(courier for courier in state.crowd if courier.id not in trips),
        trips=state.trips + started,
    )
