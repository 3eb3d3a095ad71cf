"""`lmdbench train consolidate`. A file of weights keeps every command that led to it."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import msgspec
import numpy as np

from lmdbench import InputError, Job
from lmdbench.dispatch import Day, State
from lmdbench_baselines.consolidate.features import Features
from lmdbench_baselines.consolidate.first_guess import FIRST_GUESS
from lmdbench_baselines.consolidate.policy import (
    HEADS,
    Policy,
    Prices,
    WeightsFile,
    as_policy,
    read_weights,
)
from lmdbench_baselines.consolidate.solver import Consolidate
from lmdbench_baselines.settings import (
    Count,
    CountOrZero,
    Families,
    Positive,
    Presets,
    Weight,
    read_settings,
)
from lmdbench_baselines.training.days import CITY_FAMILIES, Purpose, play
from lmdbench_baselines.training.spread import MIXED_FAMILIES, numbered_day
from lmdbench_baselines.training.tuner import Floats, Tunable, TunerSettings, tune

# How far a nudge moves each head's logarithm, as a root mean square.
NUDGES = {
    "share": 0.14,
    "time_share": 0.2,
    "delay": 0.3,
    "busy": 0.4,
    "dedicated_fee": 0.5,
    "crowd_fee": 0.5,
    "lead": 0.35,
    "fill": 0.35,
}
MOST_ORDERS = (400, 400, 2_000)  # On days of no family, in turn. Large ones take long to play.


@dataclass(frozen=True, kw_only=True)
class ConsolidateSettings(TunerSettings):
    PRESETS: ClassVar[Presets] = {
        "dispatch-v1": {"family": "600-6-2-B-S", "pairs": 600, "validation_days": 10},
        "dispatch-city-v1": {"family": CITY_FAMILIES, "pairs": 1_000, "validation_days": 28},
    }

    preset: Literal["dispatch-city-v1", "dispatch-v1"] | None = None
    """A suite to tune for alone. The shipped weights are tuned for all days."""
    family: Families = MIXED_FAMILIES
    """The family to tune on, or several to take in turn. `spread` stands for days of no family."""
    start: str | None = None
    """A file of weights to go on from. By default, a first guess."""
    pairs: Count = 2_400
    nudge: Positive = 1.2
    rates: tuple[Positive, Weight] = (0.018, 0.002)
    ridge: Positive = 0.05
    """The larger it is, the less the features that hardly vary are nudged."""
    drop: tuple[str, ...] = ()
    """Features whose weights stay at 0."""
    iterations: CountOrZero = 60
    """The router's budget while tuning."""
    sample_days: Count = 80
    """The days on which the features' spread is measured, to shape the nudges."""
    validation_days: CountOrZero = 0

    def __post_init__(self) -> None:
        features = HEADS["share"]
        if unknown := sorted(set(self.drop) - set(features)):
            raise InputError(
                f"drop names {unknown[0]!r}, but the features are {', '.join(features)}"
            )


class Trial(Consolidate):
    """`consolidate` with given weights, keeping the features that it meets."""

    def __init__(self, policy: Policy, iterations: int) -> None:
        super().__init__(iterations=iterations)
        self.policy = policy
        self.features: list[Features] = []

    def _read_policy(self) -> Policy:
        return self.policy

    def _price(self, state: State, features: Features) -> Prices:
        self.features.append(features)
        return super()._price(state, features)


@dataclass
class TunablePolicy(Tunable):
    """The weights that the start names, head after head."""

    settings: ConsolidateSettings

    def begin(self, job: Job) -> Floats:
        settings = self.settings
        stored = None if settings.start is None else read_weights(settings.start)
        job.reserve("weights.json")
        self._commands = [*stored.commands, job.command] if stored else [job.command]
        start = stored.weights if stored else FIRST_GUESS
        self._names = {h: [name for name in start[h] if name not in settings.drop] for h in HEADS}
        numbers = np.array([start[h][name] for h, names in self._names.items() for name in names])
        days = range(settings.first_day, settings.first_day + settings.sample_days)
        moments = np.mean([self._moments(numbers, self.day("train", job.seed, n)) for n in days], 0)
        self._shapes = [
            NUDGES[head] * settings.nudge * _nudge_shape(moments, names, settings.ridge)
            for head, names in self._names.items()
        ]
        return numbers

    def solver(self, numbers: Floats) -> Trial:
        return Trial(as_policy(self._by_name(numbers)), self.settings.iterations)

    def draw_nudge(self, random: np.random.Generator) -> Floats:
        return np.concatenate([shape @ random.normal(size=len(shape)) for shape in self._shapes])

    def rounded(self, numbers: Floats) -> Floats:
        return numbers.round(4)

    def publish(self, job: Job, numbers: Floats) -> dict[str, Any]:
        stored = WeightsFile(commands=self._commands, weights=self._by_name(numbers))
        text = json.dumps(msgspec.to_builtins(stored), indent=1) + "\n"
        return {"weights": str(job.write("weights.json", text))}

    def day(self, purpose: Purpose, seed: int, number: int) -> Day:
        return numbered_day(self.settings.family, purpose, seed, number, MOST_ORDERS)

    def kind_of(self, day: Day) -> str | None:
        return day.family

    def _by_name(self, numbers: Floats) -> dict[str, dict[str, float]]:
        values = iter(numbers.tolist())
        return {head: {name: next(values) for name in names} for head, names in self._names.items()}

    def _moments(self, numbers: Floats, day: Day) -> Floats:
        """The mean product of each two features over a day. Each epoch counts alike."""
        trial = self.solver(numbers)
        play(trial, day)
        products = [e.orders @ e.orders.T / e.orders.shape[1] for e in trial.features]
        return np.array(np.mean(products, axis=0))


def _nudge_shape(moments: Floats, names: list[str], ridge: float) -> Floats:
    """A matrix that turns white noise into a nudge of even effect on a head's output."""
    rows = [HEADS["share"].index(name) for name in names]
    values, vectors = np.linalg.eigh(moments[np.ix_(rows, rows)])
    # Combinations of features that hardly vary on these days are left as they are.
    gains = np.sqrt(np.maximum(values, 0)) / (values + ridge)
    effect = max(np.sqrt(gains**2 @ values), 1e-9)
    return np.array((vectors * gains) @ vectors.T / effect)


def train(job: Job) -> dict[str, Any]:
    """Tune the weights."""
    settings = read_settings(job, ConsolidateSettings)
    return tune(job, TunablePolicy(settings, track="dispatch", function="dispatch"))
