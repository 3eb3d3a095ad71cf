"""The courier track: one courier, re-routed as requests change."""

from lmdbench.courier._family import Distribution
from lmdbench.courier._model import (
    CancelEvent,
    Day,
    DemandChange,
    DemandEvent,
    Event,
    NewEvent,
    Request,
    Weights,
    WindowChange,
    WindowEvent,
)
from lmdbench.courier._plans import Plan, Stop
from lmdbench.courier._setting import Setting
from lmdbench.courier._simulator import Simulator
from lmdbench.courier._state import State

__all__ = [
    "CancelEvent",
    "Day",
    "DemandChange",
    "DemandEvent",
    "Distribution",
    "Event",
    "NewEvent",
    "Plan",
    "Request",
    "Setting",
    "Simulator",
    "State",
    "Stop",
    "Weights",
    "WindowChange",
    "WindowEvent",
]
