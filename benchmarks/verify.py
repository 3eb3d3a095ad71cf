"""The CPU time of verifying a `dispatch-v1` entry, against that of making it with `myopic`.

Run `python benchmarks/verify.py`. The target is a tenth. Making and verifying take turns, so that
a busy machine slows both alike, and each figure is the median of three. Child processes count, so
this needs a system that reports them (not Windows).
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import lmdbench

SUITE = "dispatch-v1"
REPEATS = 3
TARGET = 0.1


def cpu_seconds(work: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def medians(*works: Callable[[], object]) -> list[float]:
    turns = [[cpu_seconds(work) for work in works] for _ in range(REPEATS)]
    return [median(spent) for spent in zip(*turns, strict=True)]


def command(*arguments: object) -> None:
    words = [sys.executable, "-m", "lmdbench", *map(str, arguments)]
    subprocess.run(words, check=True, capture_output=True)


def report(what: str, making: float, verifying: float) -> None:
    ratio = verifying / making
    verdict = "met" if ratio <= TARGET else "MISSED"
    print(f"{what}: run {making:.2f} s, verify {verifying:.2f} s, ratio {ratio:.3f} ({verdict})")


def main(folder: Path) -> None:
    out, entries = folder / "run.json", folder / "submissions"
    lmdbench.submit(lmdbench.run("myopic", SUITE, jobs=1), name="myopic", submissions=entries)
    assert lmdbench.verify(entries)
    making, verifying, making_command, verifying_command = medians(
        lambda: lmdbench.run("myopic", SUITE, jobs=1, out=out),
        lambda: lmdbench.verify(entries),
        lambda: command("run", "myopic", "--suite", SUITE, "--jobs", 1, "--out", out),
        lambda: command("verify", entries),
    )
    deciding = sum(episode.cpu_seconds for episode in lmdbench.load_run(out).episodes)
    report("Python calls", making, verifying)
    report("Whole commands, start-up included", making_command, verifying_command)
    report("Against the solver's decisions alone", deciding, verifying)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
