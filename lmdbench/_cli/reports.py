"""How `compare` and `table` hand over their result."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from lmdbench._cli.output import print_json, print_table, warn
from lmdbench._statistics.report import Report


class Style(StrEnum):
    text = "text"
    markdown = "markdown"
    csv = "csv"
    latex = "latex"


Format = Annotated[Style, Option("--format", case_sensitive=False, help="How to print the tables.")]
Out = Annotated[
    list[Path] | None, Option("--out", help="Also write a .md, .csv or .tex file; repeatable.")
]


def deliver(report: Report, style: Style, out: list[Path] | None, as_json: bool) -> None:
    for path in out or ():
        report.save(path)
    if as_json:
        print_json(report)
    elif style is Style.text:
        for title, header, rows, text_columns in report._sections():
            print_table(header, rows, title, text_columns)
    else:
        print(report.render(style.value), end="")
    for note in report.notes:
        warn(f"note: {note}")
