"""`route_wave` against published CVRP optima, with no deadlines and no crowd.

    python benchmarks/router_cvrplib.py FOLDER

The folder holds CVRPLIB's `.vrp` and `.sol` files, such as Augerat's set A.
"""

import argparse
import re
import time
from pathlib import Path
from statistics import fmean

import vrplib

from lmdbench import Euclidean, Point
from lmdbench.dispatch import Day, DedicatedCourier, Order, Simulator, Weights
from lmdbench.routing import route_wave, sample_state

NEVER = 10**9


def wave_of(path):
    """A unit of length is a metre and costs 1. The fleet is the `k` in the file's name."""
    instance = vrplib.read_instance(path)
    depot, *clients = instance["node_coord"].tolist()
    sizes = instance["demand"].tolist()[1:]
    fleet = int(re.search(r"-k(\d+)", path.stem)[1])
    day = Day(
        format=1,
        name=path.stem,
        metric=Euclidean(),
        depot=Point(*depot),
        tick=1,
        horizon=1,
        cutoff=1,
        weights=Weights(per_km=1000.0, per_late_minute=0.0),
        dedicated=tuple(
            DedicatedCourier(id=f"f{number}", capacity=instance["capacity"], seconds_per_km=1000)
            for number in range(fleet)
        ),
        orders=tuple(
            Order(id=number, x=x, y=y, size=size, release=0, deadline=NEVER)
            for number, ((x, y), size) in enumerate(zip(clients, sizes, strict=True), start=1)
        ),
    )
    return Simulator(day).state()


def gaps(folder, iterations, seeds):
    """Yields each run's instance, gap and CPU seconds."""
    for path in sorted(folder.glob("*.vrp")):
        state, optimum = wave_of(path), vrplib.read_solution(path.with_suffix(".sol"))["cost"]
        for seed in range(seeds):
            began = time.process_time()
            decision = route_wave(state, iterations=iterations, seed=seed)
            spent = time.process_time() - began
            assert sum(map(len, decision.values())) == len(state.orders), (
                f"{path.stem}: orders left"
            )
            yield path.stem, state.preview(decision) / optimum - 1, spent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not any(folder.glob("*.vrp")):
        parser.error(f"{folder} holds no .vrp file")
    route_wave(sample_state())
    print("| Iterations | Mean gap | Worst | Optimal | ms |\n" + "|---:" * 5 + "|")
    for iterations in 2_000, 20_000:
        _, found, seconds = zip(*gaps(folder, iterations, seeds=5), strict=True)
        optimal = f"{sum(gap == 0 for gap in found)} of {len(found)}"
        gap, milliseconds = f"{fmean(found):.2%} | {max(found):.2%}", 1000 * fmean(seconds)
        print(f"| {iterations:,} | {gap} | {optimal} | {milliseconds:.0f} |")
