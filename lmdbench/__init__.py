"""A benchmark suite and leaderboard for dynamic last-mile delivery.

Public is what an `__all__` lists: here, and in `dispatch`, `courier`, `routing`, `envs` and
`testing`. Names load on first use, so that a solver's process imports only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "_core.errors": ["IllegalDecision", "InputError"],
    "_core.fields": ["Score"],
    "_core.places": ["Euclidean", "Grid", "Manhattan", "Matrix", "Place", "Point", "Rectangle"],
    "_days.files": ["write_days"],
    "_days.generation": ["generate"],
    "_days.selection": ["load_days"],
    "_exporting.api": ["export"],
    "_scaffold.api": ["new"],
    "_days.suites": ["suites"],
    "_results.runs": ["Episode", "Run", "load_run"],
    "_running.runner": ["run"],
    "_running.solvers": ["solvers"],
    "_bounds.api": ["bound"],
    "_bounds.recheck": ["recheck_bounds"],
    "_bounds.store": ["load_bounds"],
    "_importing.api": ["Imported", "import_days"],
    "_statistics.compare": ["compare"],
    "_statistics.table": ["table"],
    "_statistics.check": ["check"],
    "_board.verify": ["verify"],
    "_board.submit": ["submit"],
    "_board.leaderboard": ["leaderboard"],
    "_board.audit": ["audit"],
    "_drawing.api": ["plot"],
    "_learning.api": ["train", "reproduce"],
    "_learning.job": ["Job"],
    "_learning.report": ["Report"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

if TYPE_CHECKING:
    from lmdbench._board.audit import audit
    from lmdbench._board.leaderboard import leaderboard
    from lmdbench._board.submit import submit
    from lmdbench._board.verify import verify
    from lmdbench._bounds.api import bound
    from lmdbench._bounds.recheck import recheck_bounds
    from lmdbench._bounds.store import load_bounds
    from lmdbench._core.errors import IllegalDecision, InputError
    from lmdbench._core.fields import Score
    from lmdbench._core.places import Euclidean, Grid, Manhattan, Matrix, Place, Point, Rectangle
    from lmdbench._days.files import write_days
    from lmdbench._days.generation import generate
    from lmdbench._days.selection import load_days
    from lmdbench._days.suites import suites
    from lmdbench._drawing.api import plot
    from lmdbench._exporting.api import export
    from lmdbench._importing.api import Imported, import_days
    from lmdbench._learning.api import reproduce, train
    from lmdbench._learning.job import Job
    from lmdbench._learning.report import Report
    from lmdbench._results.runs import Episode, Run, load_run
    from lmdbench._running.runner import run
    from lmdbench._running.solvers import solvers
    from lmdbench._scaffold.api import new
    from lmdbench._statistics.check import check
    from lmdbench._statistics.compare import compare
    from lmdbench._statistics.table import table

__all__ = [
    "Episode",
    "Euclidean",
    "Grid",
    "IllegalDecision",
    "Imported",
    "InputError",
    "Job",
    "Manhattan",
    "Matrix",
    "Place",
    "Point",
    "Rectangle",
    "Report",
    "Run",
    "Score",
    "audit",
    "bound",
    "check",
    "compare",
    "export",
    "generate",
    "import_days",
    "leaderboard",
    "load_bounds",
    "load_days",
    "load_run",
    "new",
    "plot",
    "recheck_bounds",
    "reproduce",
    "run",
    "solvers",
    "submit",
    "suites",
    "table",
    "train",
    "verify",
    "write_days",
]


def __getattr__(name: str) -> Any:
    if name in ("dispatch", "courier", "routing", "envs", "testing"):
        return import_module(f"lmdbench.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'lmdbench' has no attribute {name!r}")
    return getattr(import_module(f"lmdbench.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
