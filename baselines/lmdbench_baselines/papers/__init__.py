"""The experiments behind `lmdbench reproduce`. Reports from stored results need no PyTorch."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmdbench import Job, Report


def tapo(job: Job, report: Report) -> None:
    from lmdbench_baselines.papers._tapo import reproduce

    reproduce(job, report)


def r3s2route(job: Job, report: Report) -> None:
    from lmdbench_baselines.papers._r3s2route import reproduce

    reproduce(job, report)
