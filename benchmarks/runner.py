"""What a process of its own costs a solver, and what a second job gains. Needs an idle machine.

python benchmarks/runner.py [SOLVER [SUITE]]
"""

import sys
import time
from pathlib import Path

import lmdbench

QUICK_SOLVER = Path(__file__).parents[1] / "examples" / "solvers" / "earliest_first.py"


def timed(solver, **settings):
    began = time.perf_counter()
    run = lmdbench.run(solver, **settings)
    return time.perf_counter() - began, run


def milliseconds_per_decision(solver, **settings):
    """Wall time from asking to having the answer, the best of three runs."""
    runs = [lmdbench.run(solver, family="600-6-2-B-S", jobs=1, **settings) for _ in range(3)]
    decisions = sum(len(episode.decisions) for episode in runs[0].episodes)
    return 1000 * min(sum(e.wall_seconds for e in run.episodes) for run in runs) / decisions


def main(solver="myopic", suite="dispatch-v1"):
    apart = milliseconds_per_decision(QUICK_SOLVER)
    inside = milliseconds_per_decision(QUICK_SOLVER, in_process=True)
    print(f"own process: {apart - inside:.2f} ms more per decision (target: 0.5)")
    lmdbench.run(solver, suite, limit=1)  # Compile first.
    one, first = timed(solver, suite=suite, jobs=1)
    two, second = timed(solver, suite=suite, jobs=2)
    if first.score != second.score:
        sys.exit("the scores differ between one job and two")
    print(f"{solver} on {suite}: {one:.1f} s with one job and {two:.1f} s with two")
    print(f"two jobs: {one / two:.2f} times as fast (target: 1.7)")


if __name__ == "__main__":
    main(*sys.argv[1:])
