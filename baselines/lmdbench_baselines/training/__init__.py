"""The trainers behind `lmdbench train`. Each imports PyTorch only when it is called."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lmdbench_baselines.training._weights import require_torch

if TYPE_CHECKING:
    from lmdbench import Job


def tapo(job: Job) -> dict[str, Any]:
    require_torch("tapo")
    from lmdbench_baselines.training._tapo import train

    return train(job)


def ubp(job: Job) -> dict[str, Any]:
    from lmdbench_baselines.training._ubp import train

    return train(job)


def rl_svrp(job: Job) -> dict[str, Any]:
    require_torch("rl-svrp")
    from lmdbench_baselines.training._rl_svrp import train

    return train(job)


def r3s2route(job: Job) -> dict[str, Any]:
    require_torch("r3s2route")
    from lmdbench_baselines.training._r3s2route import train

    return train(job)
