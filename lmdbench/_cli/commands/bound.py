"""`lmdbench bound`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lmdbench._cli import options


def command(
    out: Annotated[Path | None, Option(help="Save the bounds here.")] = None,
    suite: options.Suite = None,
    family: options.Family = None,
    limit: options.Limit = None,
    instances: options.Instances = None,
    time_limit: Annotated[float, Option(help="CPU seconds per day.")] = 30.0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    tighten: Annotated[
        bool, Option("--tighten", help="Keep and improve what --out holds.")
    ] = False,
) -> None:
    """Prove how little a day can cost, and find a good schedule in hindsight."""
    from lmdbench._bounds.api import bound

    bound(
        suite=suite,
        family=family,
        limit=limit,
        instances=instances,
        time_limit=time_limit,
        jobs=jobs,
        cluster=cluster,
        out=out,
        tighten=tighten,
        progress=True,
    )
