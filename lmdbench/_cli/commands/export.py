"""`lmdbench export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from lmdbench._cli import options
from lmdbench._cli.output import print_json, say


def command(
    source: Annotated[str, Argument(metavar="SUITE", help="A frozen suite.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write to.")],
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write a suite as plain JSON instance files."""
    from lmdbench._exporting.api import export

    paths = export(source, folder, overwrite=overwrite)
    if as_json:
        print_json({"format": 1, "files": paths})
    else:
        say(f"Wrote {len(paths)} files to {folder}")
