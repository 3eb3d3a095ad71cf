"""The days of no family on which dispatch solvers are tuned, and those on which they are judged.

`spread_day` draws any kind of day, from meal rounds to van days. `CELLS` is a fixed grid of kinds,
whose fresh days `benchmarks/robustness.py` plays. No weights are learnt on it, but its validation
days helped to choose the solvers' constants.
"""

import math
from collections.abc import Sequence
from random import Random

from lmdbench.dispatch import Day
from lmdbench_baselines.settings import Families
from lmdbench_baselines.training.days import CITY_FAMILIES, Purpose, family_day, in_turn
from lmdbench_baselines.training.made_up import HOUR, Recipe, draw_day

SPREAD = "spread"
"""Stands for `spread_day` in a list of families."""
PLANE_FAMILIES = ("600-6-2-B-S", "600-6-2-A-C", "600-5-2-B-S", "600-12-0-B-S", "600-6-3-B-C")
SMALL_FAMILIES = tuple(
    f"{size}-A-{space}" for size in ("10-2-1", "20-3-1", "30-4-2", "40-6-3") for space in "CS"
)
MIXED_FAMILIES = tuple(
    each for family in CITY_FAMILIES + PLANE_FAMILIES + SMALL_FAMILIES for each in (family, SPREAD)
)
"""The kinds of day in the frozen suites, with a day of no family after each."""

LOADS = {"idle": 0.2, "calm": 0.5, "busy": 0.85, "overloaded": 1.3}
HOURS = {30: 4, 100: 6, 300: 8, 700: 10, 2000: 10}
VEHICLES = {
    "bicycle": {"stops": 6, "seconds_per_km": 240, "service": 90, "radius_m": 2_500},
    "van": {"stops": 30, "seconds_per_km": 120, "service": 180, "radius_m": 6_000},
}
CELLS = (
    "30-idle-30-bicycle-central-own-streets",
    "30-idle-60-van-outlying-own-plane",
    "30-calm-30-van-outlying-crowd-plane",
    "30-calm-60-bicycle-central-crowd-plane",
    "30-busy-120-bicycle-outlying-crowd-plane",
    "30-busy-240-van-central-crowd-streets",
    "30-overloaded-120-van-central-own-plane",
    "30-overloaded-240-bicycle-outlying-own-plane",
    "100-idle-120-van-central-crowd-plane",
    "100-idle-240-bicycle-outlying-crowd-plane",
    "100-calm-120-bicycle-outlying-own-plane",
    "100-calm-240-van-central-own-streets",
    "100-busy-30-van-outlying-own-plane",
    "100-busy-60-bicycle-central-own-plane",
    "100-overloaded-30-bicycle-central-crowd-streets",
    "100-overloaded-60-van-outlying-crowd-plane",
    "300-idle-120-van-outlying-crowd-streets",
    "300-idle-240-bicycle-central-crowd-plane",
    "300-calm-120-bicycle-central-own-plane",
    "300-calm-240-van-outlying-own-plane",
    "300-busy-30-van-central-own-plane",
    "300-busy-60-bicycle-outlying-own-streets",
    "300-overloaded-30-bicycle-outlying-crowd-plane",
    "300-overloaded-60-van-central-crowd-plane",
    "700-idle-30-bicycle-outlying-own-plane",
    "700-calm-30-van-central-crowd-plane",
    "700-calm-60-bicycle-outlying-crowd-streets",
    "700-overloaded-240-bicycle-central-own-plane",
    "2000-idle-60-van-central-own-plane",
    "2000-busy-120-bicycle-central-crowd-plane",
    "2000-busy-240-van-outlying-crowd-plane",
    "2000-overloaded-120-van-outlying-own-streets",
)
"""Orders, load, promise in minutes, vehicle, depot, couriers and map.

With 700 and 2,000 orders taken as one level, this is an orthogonal array: each level of one factor
meets each level of another in equal shares.
"""


def cell_day(cell: str, number: int, purpose: Purpose = "fresh") -> Day:
    """The day with this number in one of the `CELLS`."""
    orders, load, minutes, vehicle, depot, couriers, ground = cell.split("-")
    recipe = Recipe(
        orders=int(orders),
        hours=HOURS[int(orders)],
        load=LOADS[load],
        promise=60 * int(minutes),
        tick=300 if int(minutes) <= 60 else 600,
        outlying=1.5 if depot == "outlying" else 0,
        crowd=0.6 if couriers == "crowd" else 0,
        on_streets=ground == "streets",
        **VEHICLES[vehicle],  # type: ignore[arg-type]
    )
    return draw_day(recipe, f"{cell}-{number}", purpose)


def spread_day(purpose: Purpose, number: int, most_orders: int = 400) -> Day:
    """The day with this number, from a recipe that is drawn too."""
    draw = Random(f"recipe {purpose} {number}")

    def between(low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return math.exp(draw.uniform(math.log(low), math.log(high)))

    def sometimes(chance: float, value: float = 1) -> float:
        return value if draw.random() < chance else 0

    orders, promise = round(between(20, most_orders)), round(between(0.45, 4.5) * HOUR)
    pace = round(between(100, 300))
    is_far = draw.random() < 0.1  # A small town, a long way from the depot.
    recipe = Recipe(
        orders=orders,
        hours=between(0.6, 1.6) * (orders / 0.6) ** (1 / 3),
        load=sometimes(0.25, between(0.06, 0.3)) or draw.uniform(0.25, 1.45),
        promise=2 * promise if is_far else promise,
        tick=60 * math.ceil(promise / 60 / between(3, 20)),
        stops=round(between(3, 36)),
        seconds_per_km=pace,
        service=draw.choice([0, 60, 120, 120, 240, 480]),
        radius_m=between(400, 1_000) / pace * (400 if is_far else 1_000),
        outlying=between(3, 15) if is_far else sometimes(0.4, between(0.7, 2)),
        crowd=sometimes(0.45, between(0.2, 2)),
        on_streets=not is_far and draw.random() < 0.25,
        per_late_minute=sometimes(0.3, between(0.12, 8)) or 0.8,
        per_crowd_trip=draw.choice([0, 3, 3]),
        largest_size=draw.choice([1, 1, 1, 3, 9]),
        clusters=draw.choice([0, 0, 0, 2, 5]),
        express=sometimes(0.25, 0.3),
        at_start=sometimes(0.12, draw.choice([0.4, 1])),
        has_batches=draw.random() < 0.1,
        has_windows=draw.random() < 0.15,
        has_shifts=draw.random() < 0.15,
    )
    return draw_day(recipe, f"{SPREAD}-{number}", purpose)


def numbered_day(
    families: Families, purpose: Purpose, seed: int, number: int, sizes: Sequence[int] = (400,)
) -> Day:
    """A day of the family whose turn it is. `SPREAD` takes its most orders from `sizes` in turn."""
    if in_turn(families, number) == SPREAD:
        return spread_day(purpose, seed * 2**32 + number, sizes[number % len(sizes)])
    day: Day = family_day(families, purpose, seed, number, "dispatch")
    return day
