"""The myopic policy of Tang et al. (2025): send the pool at every epoch."""

from dataclasses import dataclass
from typing import Literal

from lmdbench.dispatch import Decision, Setting, State
from lmdbench.routing import paper_router, sample_state


@dataclass(kw_only=True)
class Myopic:
    """Never waits. The options are those of `lmdbench.routing.paper_router`."""

    iterations: int = 60
    c2: Literal["smallest", "largest"] = "smallest"

    def start(self, setting: Setting) -> None:
        self.send(sample_state())  # Compiles the router, outside the time for a decision.

    def dispatch(self, state: State) -> Decision:
        return self.send(state)

    def send(self, state: State) -> Decision:
        return paper_router(state, iterations=self.iterations, seed=state.setting.seed, c2=self.c2)
