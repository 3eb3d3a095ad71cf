"""`lmdbench.export`."""

from os import PathLike
from pathlib import Path

from lmdbench._days.files import write_days
from lmdbench._days.selection import load_days


def export(source: str, folder: str | PathLike[str], *, overwrite: bool = False) -> list[Path]:
    """Write a frozen suite as plain JSON instance files, and return their paths."""
    return write_days(load_days(source), folder, overwrite=overwrite)
