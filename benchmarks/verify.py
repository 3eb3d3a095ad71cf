"""The CPU time of verifying a `dispatch-v1` entry, against that of making it with `myopic`.

Run `python benchmarks/verify.py`. The target is a tenth. Each figure is the least of three, and
counts child processes, so it needs a system that reports them (not Windows).
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import lmdbench

SUITE = "dispatch-v1"
REPEATS = 3
TARGET = 0.1


def cpu_seconds(work: Callable[[], object]) -> float:
    spent = []
    for _ in range(REPEATS):
        before = sum(os.times()[:4])
        work()
        spent.append(sum(os.times()[:4]) - before)
    return min(spent)


def command(*arguments: object) -> None:
    words = [sys.executable, "-m", "lmdbench", *map(str, arguments)]
    subprocess.run(words, check=True, capture_output=True)


def report(what: str, making: float, verifying: float) -> None:
    ratio = verifying / making
    verdict = "met" if ratio <= TARGET else "MISSED"
    print(f"{what}: run {making:.2f} s, verify {verifying:.2f} s, ratio {ratio:.3f} ({verdict})")


def main(folder: Path) -> None:
    out, entries = folder / "run.json", folder / "submissions"
    lmdbench.run("myopic", "smoke-v1", jobs=1)  # Compiling is not counted.
    making = cpu_seconds(lambda: lmdbench.run("myopic", SUITE, jobs=1, out=out))
    lmdbench.submit(out, name="myopic", submissions=entries)
    assert lmdbench.verify(entries)
    verifying = cpu_seconds(lambda: lmdbench.verify(entries))
    report("Python calls", making, verifying)
    deciding = sum(episode.cpu_seconds for episode in lmdbench.load_run(out).episodes)
    report("Against the solver's decisions alone", deciding, verifying)
    report(
        "Whole commands, start-up included",
        cpu_seconds(lambda: command("run", "myopic", "--suite", SUITE, "--jobs", 1, "--out", out)),
        cpu_seconds(lambda: command("verify", entries)),
    )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
