"""Routers for one dispatch wave."""

from lmdbench.routing._compile import kernel
from lmdbench.routing._paper import paper_router
from lmdbench.routing._tuned import route_wave
from lmdbench.routing._waiting import closing_soon
from lmdbench.routing._warm import sample_state

__all__ = ["closing_soon", "kernel", "paper_router", "route_wave", "sample_state"]
