"""Tests for a solver. The regression gate is the pytest fixture `lmdbench_check`.

pytest imports this package at every start, so its names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lmdbench.testing._conformance import check_conformance
    from lmdbench.testing._days import conformance_days

__all__ = ["check_conformance", "conformance_days"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'lmdbench.testing' has no attribute {name!r}")
    return getattr(import_module("lmdbench.testing._conformance"), name)
