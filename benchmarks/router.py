"""`route_wave` beside PyVRP: gap to the best known against CPU time, in one run.

    python benchmarks/router.py [--waves 20] [--orders 10 20 40 100]

A wave is a fresh day's orders, all released at 0, with the couriers free then. PyVRP has no soft
deadlines, so lateness is priced high enough never to pay. The evaluator scores both routers.
Our time includes reading the state; PyVRP's starts with its model built.
"""

import argparse
import math
import time
import warnings

import numpy as np
import pyvrp
from msgspec.structs import replace

import lmdbench
from lmdbench.dispatch import Simulator, Weights
from lmdbench.routing import route_wave

FLEETS = {10: "2-1", 20: "3-1", 40: "6-3", 100: "15-8"}
BUDGETS_MS = (1, 2, 5, 10, 20, 50, 100)
LONG_MS = 300  # One long run of each router helps to set the best known.


def make_waves(orders, count, purpose="fresh"):
    days = [
        day
        for seed, space in enumerate("CS")
        for day in lmdbench.generate(
            f"{orders}-{FLEETS[orders]}-A-{space}", seed, count, purpose=purpose
        )
    ]
    waves = []
    for day in days[: count // 2] + days[count : 2 * count - count // 2]:
        at_once = tuple(replace(o, release=0, deadline=o.deadline - o.release) for o in day.orders)
        day = replace(day, orders=at_once, metric=lmdbench.Euclidean(), weights=Weights(2.0, 600.0))
        waves.append(Simulator(day).state())
    return waves


def pyvrp_model(state):
    """Location 0 is the depot. Open routes end at location 1, which is no way from anywhere."""
    places = [state.depot, state.depot, *state.orders]

    def with_open_end(matrix):
        matrix[:, 1] = 0
        return matrix

    kinds = [state.dedicated[0], state.crowd[0]]
    vehicles = [pyvrp.VehicleType(len(state.dedicated), [kinds[0].capacity])] + [
        pyvrp.VehicleType(
            capacity=[courier.capacity],
            end_depot=1,
            fixed_cost=state.distance(courier, 0),
            tw_early=state.travel_time(courier, 0, courier),
            profile=1,
        )
        for courier in state.crowd
    ]
    return pyvrp.ProblemData(
        [pyvrp.Location(place.x, place.y) for place in places],
        [pyvrp.Client(row, [o.size], tw_late=o.deadline) for row, o in enumerate(state.orders, 2)],
        [pyvrp.Depot(0), pyvrp.Depot(1)],
        vehicles,
        [with_open_end(state.distance_matrix(places)) for _ in kinds],
        [with_open_end(state.time_matrix(kind, places)) for kind in kinds],
    )


def run_pyvrp(state, milliseconds, seed):
    data = pyvrp_model(state)
    began = time.process_time()
    result = pyvrp.solve(
        data, lambda _: time.process_time() - began > milliseconds / 1000, seed, collect_stats=False
    )
    spent = time.process_time() - began
    dedicated, decision = iter(state.dedicated), {}
    for route in result.best.routes():
        kind = route.vehicle_type()
        courier = state.crowd[kind - 1] if kind else next(dedicated)
        decision[courier.id] = [state.orders[stop.idx].id for stop in route if stop.is_client()]
    return (state.preview(decision) if result.is_feasible() else math.inf), 1000 * spent


def run_ours(state, iterations, seed):
    began = time.process_time()
    decision = route_wave(state, iterations=iterations, seed=seed)
    spent = time.process_time() - began
    assert sum(map(len, decision.values())) == len(state.orders)
    return state.preview(decision), 1000 * spent


def calibrate(waves):
    """A function from a budget to the iterations that take nine tenths of it."""
    run_ours(waves[0], 1, 0)
    fixed, full = (np.mean([run_ours(wave, count, 0)[1] for wave in waves]) for count in (0, 2000))
    return lambda budget: max(0, int((0.9 * budget - fixed) / (full - fixed) * 2000))


def time_to_gap(milliseconds, gaps, target=1.0):
    """When the gap falls to the target, on logarithmic time; None unless between two budgets."""
    for index, gap in enumerate(gaps):
        if gap <= target:
            if index == 0:
                return None
            share = (gaps[index - 1] - target) / (gaps[index - 1] - gap)
            return milliseconds[index - 1] ** (1 - share) * milliseconds[index] ** share
    return None


def compare(orders, count):
    waves = make_waves(orders, count)
    iterations = calibrate(waves)
    runs = np.array(  # By wave, budget and router: cost and milliseconds.
        [
            [
                [run_ours(wave, iterations(budget), seed), run_pyvrp(wave, budget, seed)]
                for seed, budget in enumerate((*BUDGETS_MS, LONG_MS))
            ]
            for wave in waves
        ]
    )
    costs, spent = runs[:, :-1, :, 0], runs[:, :-1, :, 1].mean(axis=0)
    best = runs[..., 0].min(axis=(1, 2))
    # A run in which PyVRP found nothing feasible is counted, and left out of its mean.
    gaps = np.ma.masked_invalid(100 * (costs / best[:, None, None] - 1)).mean(axis=0)
    print(f"\n{orders} orders, {count} waves\n")
    print("| Budget, ms | Our gap | Our ms | PyVRP's gap | PyVRP's ms | PyVRP infeasible |")
    print("|---:" * 6 + "|")
    for row, budget in enumerate(BUDGETS_MS):
        cells = " | ".join(f"{gaps[row, side]:.2f}% | {spent[row, side]:.1f}" for side in (0, 1))
        print(f"| {budget} | {cells} | {np.isinf(costs[:, row, 1]).sum()} |")
    ours, theirs = (time_to_gap(spent[:, side], gaps[:, side]) for side in (0, 1))
    if ours and theirs:
        print(f"\nA 1% gap: ours {ours:.1f} ms, PyVRP {theirs:.1f} ms, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--waves", type=int, default=20)
    parser.add_argument("--orders", type=int, nargs="+", choices=FLEETS, default=list(FLEETS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pyvrp.exceptions.PenaltyBoundWarning)
    for size in arguments.orders:
        compare(size, arguments.waves)
