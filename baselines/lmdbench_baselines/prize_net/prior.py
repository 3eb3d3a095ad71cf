"""The prices of `consolidate`, which steady the network where it has seen least."""

import numpy as np

from lmdbench.dispatch import Setting, State
from lmdbench_baselines.consolidate.features import describe
from lmdbench_baselines.consolidate.outlook import Outlook
from lmdbench_baselines.consolidate.policy import Prices, as_policy, price, read_weights
from lmdbench_baselines.consolidate.waiting import least_wait
from lmdbench_baselines.prize_net.features import Units

# They were chosen on validation days.
LEAST_SHARE, MOST_FOR_VANS, MOST_FOR_POOL = 0.05, 0.35, 0.65
SHARE_PER_ORDER = 0.002


def prior_share(units: Units, pool: int) -> float:
    """The network errs most where a few vans carry the day, and in pools of hundreds of orders."""
    lumpiness = units.capacity / 10 / units.fleet
    for_vans = min(LEAST_SHARE + lumpiness / 2, MOST_FOR_VANS)
    return max(for_vans, min(SHARE_PER_ORDER * pool, MOST_FOR_POOL))


class Prior:
    def __init__(self, setting: Setting) -> None:
        self._policy, self._outlook = as_policy(read_weights().weights), Outlook(setting)

    def prices(self, state: State, share: float) -> Prices:
        """A share of what `consolidate` charges for held orders and for couriers."""
        if not share:
            return Prices(np.zeros(len(state.orders)), {}, 0.0)
        self._outlook.visit(state)
        prizes, fees, per_minute = price(
            state, describe(state, self._outlook), self._policy, least_wait(state)
        )
        shared_fees = {courier: share * fee for courier, fee in fees.items()}
        return Prices(share * prizes, shared_fees, share * per_minute)
