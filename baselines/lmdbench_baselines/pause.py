"""A rest after a decision to wait, on a day whose ticks are too short for much to change."""

from lmdbench.dispatch import State
from lmdbench.routing import closing_soon

MIN_WAIT_S = 60


class Pause:
    """Lets a wait stand for `MIN_WAIT_S`, while the pool and the free couriers stay the same."""

    def __init__(self) -> None:
        self._began: State | None = None

    def begin(self, state: State) -> None:
        # Under longer ticks, a wait that began at a courier's return is meant to end at the next.
        self._began = state if state.setting.tick < MIN_WAIT_S else None

    def lasts(self, state: State) -> bool:
        began = self._began
        return (
            began is not None
            and 0 <= state.time - began.time < MIN_WAIT_S
            and (state.orders, state.couriers) == (began.orders, began.couriers)
            and not closing_soon(state)
        )
