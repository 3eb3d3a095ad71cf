"""`lmdbench train icd`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from lmdbench import Job
from lmdbench_baselines.icd.solver import LIMITS, Icd
from lmdbench_baselines.settings import (
    Count,
    CountOrZero,
    Families,
    Positive,
    Weight,
    read_settings,
)
from lmdbench_baselines.training.days import CITY_FAMILIES
from lmdbench_baselines.training.tuner import Options, Parameter, TunerSettings, tune

STARTS_AND_NUDGES = {
    "send_share": (0.58, 0.15),
    "hold_share": (0.15, 0.4),
    "ahead_minutes": (73, 0.3),
    "patience_s": (83, 0.9),
    "top_up": (0.3, 0.45),
    "margin_s": (120, 0.5),
    "stretch": (0.02, 0.8),
    "refusal": (0.06, 0.8),
    "over_km": (1.1, 0.7),
}


@dataclass(frozen=True, kw_only=True)
class IcdSettings(TunerSettings):
    family: Families = CITY_FAMILIES
    scenarios: Count = 9
    """The solver's scenarios while tuning."""
    moves: Count = 10
    """Its moves while tuning."""
    pairs: Count = 35
    first_day: CountOrZero = 35
    """The number of the first training day. The numbers to start from suit those before it."""
    rates: tuple[Positive, Weight] = (0.1, 0.04)
    lead_memory: Count = 20
    max_lead: Positive = 2.5
    validation_days: CountOrZero = 0


def train(job: Job) -> dict[str, Any]:
    """Tune the two thresholds, the look-ahead and the allowances."""
    settings = read_settings(job, IcdSettings)
    parameters = {name: Parameter(*own, LIMITS[name]) for name, own in STARTS_AND_NUDGES.items()}
    make_solver = partial(Icd, scenarios=settings.scenarios, moves=settings.moves)
    return tune(job, Options(settings, "dispatch", "dispatch", make_solver, parameters))
