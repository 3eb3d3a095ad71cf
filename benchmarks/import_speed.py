"""How the time to import a log grows with its rows, and how soon an oversized file is refused.

python benchmarks/import_speed.py
"""

import random
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import lmdbench

ROWS = (10_000, 100_000)
STYLES = {
    "ISO timestamps, metres": ("order_id,x,y,release", "{0},{1:.0f},{2:.0f},{3:%Y-%m-%dT%H:%M:%S}"),
    "day-first dates, degrees, text ids": (
        "order_id;lat;lon;release",
        "Nº {0};0,{1:05.0f};0,{2:05.0f};{3:%d.%m.%Y %H:%M}",
    ),
}


def write_log(path, style, rows):
    """Orders every two minutes, so ten times the rows are ten times the days."""
    header, row = STYLES[style]
    draw, start = random.Random(0).uniform, datetime(2026, 1, 13)
    lines = (
        row.format(number, draw(0, 5000), draw(0, 5000), start + timedelta(minutes=2 * number))
        for number in range(1, rows + 1)
    )
    path.write_text("\n".join([header, *lines]), encoding="utf-8")


def import_seconds(path, out):
    start = time.process_time()
    lmdbench.import_days("csv", path, depot=(0, 0), out=out, overwrite=True)
    return time.process_time() - start


def refusal_seconds(path):
    start = time.process_time()
    try:
        lmdbench.import_days("csv", path, depot=(0, 0))
    except lmdbench.InputError as error:
        return time.process_time() - start, str(error).removeprefix(f"{path}: ")
    raise AssertionError(f"{path} was not refused")


def main():
    with TemporaryDirectory() as folder:
        log, out = Path(folder) / "log.csv", Path(folder) / "days"
        for style in STYLES:
            seconds = []
            for rows in (10, *ROWS):  # The first pays for the imports.
                write_log(log, style, rows)
                seconds.append(import_seconds(log, out))
            _, small, large = seconds
            print(
                f"{style}: {ROWS[0]:,} rows {small:.2f} s, {ROWS[1]:,} rows {large:.2f} s, "
                f"ratio {large / small:.1f}"
            )
        log.write_text("order_id,x,y,release\n" + "1,0,0,0\n" * 5_000_000)
        print("refused in {:.3f} s: {}".format(*refusal_seconds(log)))
        with log.open("wb") as file:
            file.truncate(300 * 2**20)
        print("refused in {:.3f} s: {}".format(*refusal_seconds(log)))


if __name__ == "__main__":
    main()
