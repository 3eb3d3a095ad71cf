"""Routers for one dispatch wave."""

from lmdbench.routing._compile import kernel

__all__ = ["kernel"]
