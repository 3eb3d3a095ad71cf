"""The dispatch track: same-day orders, sent out with dedicated and crowd couriers."""

from lmdbench.dispatch._family import Distribution
from lmdbench.dispatch._model import Courier, CrowdCourier, Day, DedicatedCourier, Order, Weights
from lmdbench.dispatch._simulator import Simulator
from lmdbench.dispatch._state import Setting, State
from lmdbench.dispatch._trips import Decision, Trip

__all__ = [
    "Courier",
    "CrowdCourier",
    "Day",
    "Decision",
    "DedicatedCourier",
    "Distribution",
    "Order",
    "Setting",
    "Simulator",
    "State",
    "Trip",
    "Weights",
]
