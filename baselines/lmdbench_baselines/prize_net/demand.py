"""Where the orders of a city family come from, as its map publishes it."""

import numpy as np
from scipy.spatial import KDTree

from lmdbench import Point, Streets
from lmdbench.dispatch import State
from lmdbench_baselines.prize_net.features import USUAL_SPREAD_KM, Floats, company

SAMPLE_PLACES = 400


class Demand:
    """Where a city family's orders come from, as places spread evenly over the map's demand.

    Attributes:
        reach_m: The distance from the depot to the mean order.
        spread_m: The mean distance between two orders.
        shares: For each node of the map, the share of the demand that keeps it `company`.
    """

    def __init__(self, state: State, streets: Streets) -> None:
        network = streets.network
        running = np.cumsum(network.demand)
        marks = (np.arange(SAMPLE_PLACES) + 0.5) * running[-1] / SAMPLE_PLACES
        nodes: list[int] = running.searchsorted(marks).tolist()
        places = [Point(*network.nodes[node], node) for node in nodes]
        metres = state.distance_matrix([*places, state.depot]).astype(float)
        self.reach_m, self.spread_m = float(metres[-1, :-1].mean()), float(metres[:-1, :-1].mean())
        near = metres * (USUAL_SPREAD_KM / max(self.spread_m, 1))
        out, counted = near[-1, :-1], np.full((SAMPLE_PLACES, 1), 1 / SAMPLE_PLACES)
        shares = company(near[:-1, :-1].copy(), out, out, counted)[:, 0]
        spots = np.array(network.nodes)
        self.shares: Floats = shares[KDTree(spots[nodes]).query(spots)[1]]


_demands: dict[tuple[Streets, Point], Demand] = {}


def published_demand(state: State) -> Demand | None:
    """The map's demand, if the day is known to be drawn from it. Later days use it again."""
    family, streets = state.setting.distribution, state.setting.metric
    if not (family and family.city and isinstance(streets, Streets)):
        return None
    if not any(streets.network.demand):
        return None
    if (key := (streets, state.depot)) not in _demands:
        if len(_demands) >= 16:
            _demands.clear()
        _demands[key] = Demand(state, streets)
    return _demands[key]
