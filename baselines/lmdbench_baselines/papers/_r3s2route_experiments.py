"""The experiments of Jia et al. (2025), section 5, scored by the evaluator on fresh days."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

import lmdbench
from lmdbench_baselines.training._pointer.nazari import nazari_days
from lmdbench_baselines.training._settings import Count

if TYPE_CHECKING:
    from lmdbench import Job

Several = Annotated[int, Meta(ge=2, le=100_000)]

FAMILY = "20-mixed"
TEST_SEED = 0
METRICS = ("distance", "smoothness", "stability", "violation_rate")
NAZARI_WEIGHTS = resources.files("lmdbench_baselines.pointer") / "weights" / "nazari.safetensors"
SOLVERS: dict[str, tuple[str, dict[str, Any]]] = {
    "tabu": ("tabu", {}),
    "tabu, distance alone": ("tabu", {"windows": False}),
    "rl-svrp": ("rl-svrp", {}),
    "rl-svrp, greedy": ("rl-svrp", {"decode": "greedy"}),
    "rl-svrp, sampled": ("rl-svrp", {"decode": "sample"}),
    "r3s2route": ("r3s2route", {}),
    "r3s2route, beam": ("r3s2route", {"decode": "beam"}),
}
AS_PUBLISHED: dict[str, Any] = {
    "families": [FAMILY],
    "view": "paper",
    "reward": "paper",
    "learning_rate": 0.003,
    # About as large as the changes that an event makes.
    "demand_shift": 5,
    "window_shift": 14_400,
}
VARIANTS: dict[str, dict[str, Any]] = {
    "full": {},
    "no-smoothness": {"reward": "paper-without-smoothness"},
    "no-regulariser": {"robustness": 0},
}


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The defaults made the shipped results."""

    test_days: Several = 200
    nazari_days: Several = 1_000
    seeds: Annotated[int, Meta(ge=1, le=100)] = 3
    updates: Count = 120
    """For each variant and seed. An update plays 256 episodes, and the paper trains on 30,000."""


def solvers(job: Job, budget: Budget) -> dict[str, Any]:
    """The solvers as they ship."""
    days = lmdbench.generate(FAMILY, TEST_SEED, budget.test_days)
    return {label: _play(job, *solver, days) for label, solver in SOLVERS.items()}


def nazari(job: Job, budget: Budget) -> dict[str, Any]:
    """Tour lengths in the setting of Nazari et al."""
    days = nazari_days(TEST_SEED, budget.nazari_days, "fresh")
    return {
        decode: _play(job, "rl-svrp", {"weights": str(NAZARI_WEIGHTS), "decode": decode}, days)[
            "distance"
        ]
        for decode in ("greedy", "beam")
    }


def variant(job: Job, budget: Budget, name: str) -> list[dict[str, Any]]:
    """For each seed, one variant trained on the paper's reward. Unfinished trainings go on."""
    days = lmdbench.generate(FAMILY, TEST_SEED, budget.test_days)
    length = {"updates": budget.updates, "decay_updates": budget.updates, "validate_every": 10}
    results = []
    for seed in range(budget.seeds):
        folder = job.out / "training" / f"{name}-{budget.updates}-s{seed}"
        summary = lmdbench.train(
            "r3s2route",
            out=folder,
            seed=seed,
            options=AS_PUBLISHED | VARIANTS[name] | length,
            resume=(folder / "checkpoint.pt").exists(),
            progress=job.show_progress,
        )
        curve = job.read(folder / "training.json", dict)["curve"]
        results.append(
            {
                **_play(job, "r3s2route", summary["options"], days),
                "command": summary["command"],
                "cpu_seconds": summary["cpu_seconds"],
                "curve": [
                    (row["update"], row["validation_cost"])
                    for row in curve
                    if "validation_cost" in row
                ],
            }
        )
    return results


def _play(
    job: Job, solver: str, options: Mapping[str, Any], days: Sequence[Any]
) -> dict[str, list[Any]]:
    """The cost and each metric, day by day."""
    run = lmdbench.run(
        solver, instances=days, options=options, in_process=True, progress=job.show_progress
    )
    for episode in run.episodes:
        if episode.error:
            raise lmdbench.InputError(f"{solver} failed on {episode.instance}: {episode.error}")
    rows = [{"cost": episode.cost, **episode.metrics} for episode in run.episodes]
    return {name: [row[name] for row in rows] for name in ("cost", *METRICS)}
