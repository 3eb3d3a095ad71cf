"""The tuned router's search: ruin and recreate under simulated annealing.

The string removals and the blinking insertion follow Christiaens and Vanden Berghe (2020). Two
moves are added for mixed fleets and optional orders. A restart clears one courier's route and
starts it again from a given order, whatever that costs, since one prize seldom pays for a trip.
A fill gives a route its most profitable orders first, since capacity goes to whoever comes first.
"""

from typing import NamedTuple

import numpy as np

from lmdbench.routing._native import Ints, Random, Records, below, entry, inlined, inner, uniform
from lmdbench.routing._tours import (
    HELD,
    Prices,
    Tours,
    cheapest_place,
    drop_held,
    insert,
    refresh,
    save,
    undo,
)
from lmdbench.routing._wave import DEPOT, Wave

QUEUED = np.dtype([("order", "i8"), ("key", "f8")])
GAIN = 1e-7  # A smaller saving is rounding noise.


class Tuning(NamedTuple):
    """Temperatures and noise are in units of the cost of a leg between neighbouring orders."""

    first_heat: float
    last_heat: float
    removals: float  # Orders removed in an iteration, on average.
    longest_string: float
    restarts: float  # The share of iterations with a restart, and with a fill.
    fills: float
    noise: float  # On the prizes, in a fill.
    candidates: int  # Held orders offered in an iteration.


class Search(NamedTuple):
    """Row i of `nearest` lists all orders by distance from stop i; `queue` those to insert.

    Row r of `best` ends up as route r's orders, followed by 0.
    """

    nearest: Ints
    queue: Records
    best: Ints
    random: Random


@inlined
def _hold(tours: Tours, search: Search, order: int, queued: int) -> int:
    tours.route_of[order], search.queue[queued].order = HELD, order
    return queued + 1


@inlined
def _queue_held(tours: Tours, search: Search, seed: int, most: int) -> int:
    """Start the queue with the held orders nearest to the seed, and return its length."""
    queued = 0
    for order in search.nearest[seed]:
        if tours.route_of[order] == HELD:
            queued = _hold(tours, search, order, queued)
            if queued == most:
                break
    return queued


@inlined
def _cut_string(tours: Tours, search: Search, order: int, longest: float, queued: int) -> int:
    """Hold a string of stops around an order, at times sparing a stretch inside it."""
    route, random = tours.route_of[order], search.random
    visits, count = tours.visits[route], tours.routes[route].count
    place = 1
    while visits[place].order != order:
        place += 1
    length = min(count, 1 + int(uniform(random) * min(count, longest)))
    spared = spared_from = 0
    if 1 < length < count and uniform(random) < 0.5:
        spared, spared_from = 1 + below(random, count - length), 1 + below(random, length - 1)
    span = length + spared
    lowest, highest = max(1, place - span + 1), min(place, count - span + 1)
    first = lowest + below(random, highest - lowest + 1)
    for step in range(span):
        if not spared_from <= step < spared_from + spared:
            queued = _hold(tours, search, visits[first + step].order, queued)
    return queued


@inner
def _ruin(
    wave: Wave, prices: Prices, tours: Tours, search: Search, tuning: Tuning, seed: int, queued: int
) -> int:
    """Cut a string from each of a few routes near the seed."""
    used = routed = 0
    for route in range(len(wave.riders)):
        used += tours.routes[route].count > 0
        routed += tours.routes[route].count
    longest = min(tuning.longest_string, routed / max(used, 1))
    strings = min(used, 1 + int(uniform(search.random) * (4 * tuning.removals / (1 + longest) - 1)))
    for order in search.nearest[seed]:
        if strings <= 0:
            break
        route = tours.route_of[order]
        if route != HELD and not tours.routes[route].is_saved:
            save(tours, route)
            queued = _cut_string(tours, search, order, longest + 1, queued)
            drop_held(wave, prices, tours, route)
            strings -= 1
    return queued


@inlined
def _restart(
    wave: Wave, prices: Prices, tours: Tours, search: Search, seed: int, queued: int
) -> tuple[int, int]:
    """Give a random courier the seed, if held, in place of all orders. Returns that route too."""
    riders = len(wave.riders)
    route = min(below(search.random, riders), below(search.random, 2 * riders))
    if tours.route_of[seed] != HELD or wave.stops[seed].size > wave.riders[route].capacity:
        return queued, HELD
    save(tours, route)
    for place in range(1, tours.routes[route].count + 1):
        queued = _hold(tours, search, tours.visits[route, place].order, queued)
    tours.routes[route].count = 0
    insert(wave, prices, tours, route, np.int64(1), seed)
    return queued, route


@inner
def _fill(
    wave: Wave, prices: Prices, tours: Tours, search: Search, route: int, queued: int
) -> None:
    """Add to a route the order that gains most for its size, while any gains; keys are prizes."""
    while tours.routes[route].room > 0:
        chosen, chosen_place, best_gain = DEPOT, 0, 0.0
        for index in range(queued):
            order, prize = search.queue[index].order, search.queue[index].key
            size = wave.stops[order].size
            if tours.route_of[order] == HELD and size <= tours.routes[route].room:
                limit = prize - best_gain * size
                if limit > 0:
                    place, cost = cheapest_place(wave, tours, route, order, limit, search.random)
                    if place:
                        chosen, chosen_place, best_gain = order, place, (prize - cost) / size
        if chosen == DEPOT:
            return
        insert(wave, prices, tours, route, chosen_place, chosen)


@inlined
def _fill_changed(
    wave: Wave, prices: Prices, tours: Tours, search: Search, first: int, noise: float, queued: int
) -> None:
    """Fill the routes changed in this iteration, from route `first` round."""
    for index in range(queued):
        item = search.queue[index]
        item.key = prices.prizes[item.order] + noise * (uniform(search.random) - 0.3)
    for step in range(len(wave.riders)):
        route = (first + step) % len(wave.riders)
        if tours.routes[route].is_saved:
            _fill(wave, prices, tours, search, route, queued)


@inlined
def _sort_queue(wave: Wave, tours: Tours, search: Search, queued: int) -> int:
    """Keep the orders still held, and sort them by chance, size, distance or deadline."""
    queue, rule, kept = search.queue, uniform(search.random), 0
    for index in range(queued):
        order = queue[index].order
        if tours.route_of[order] != HELD:
            continue
        key = uniform(search.random)
        if rule < 0.25:
            key -= wave.stops[order].size
        elif rule < 0.55:
            key -= wave.length[DEPOT, order]
        elif rule < 0.62:
            key += wave.length[DEPOT, order]
        elif rule < 0.7:
            key += wave.stops[order].deadline
        place = kept
        while place and queue[place - 1].key > key:
            queue[place] = queue[place - 1]
            place -= 1
        queue[place].order, queue[place].key = order, key
        kept += 1
    return kept


@inner
def _recreate(wave: Wave, prices: Prices, tours: Tours, search: Search, queued: int) -> None:
    """Insert each queued order at its cheapest place, unless that costs more than its prize."""
    for index in range(_sort_queue(wave, tours, search, queued)):
        order = search.queue[index].order
        chosen, chosen_place, limit = HELD, 0, prices.prizes[order]
        for route in range(len(wave.riders)):
            if wave.stops[order].size <= tours.routes[route].room:
                place, limit = cheapest_place(wave, tours, route, order, limit, search.random)
                if place:
                    chosen, chosen_place = route, place
        if chosen_place:
            insert(wave, prices, tours, chosen, chosen_place, order)


@inlined
def _values(wave: Wave, tours: Tours) -> tuple[float, float]:
    """The routes' net cost: of all, and of those that pay."""
    total = paying = 0.0
    for route in range(len(wave.riders)):
        total += tours.routes[route].net
        paying += min(0.0, tours.routes[route].net)
    return total, paying


@inlined
def _record(wave: Wave, tours: Tours, search: Search) -> None:
    for route in range(len(wave.riders)):
        count = tours.routes[route].count if tours.routes[route].net < 0 else 0
        for place in range(count):
            search.best[route, place] = tours.visits[route, place + 1].order
        search.best[route, count] = DEPOT


@inlined
def _leg_cost(wave: Wave, tours: Tours, search: Search) -> float:
    """What a leg between neighbouring orders typically costs, with the lateness that it causes."""
    orders = len(wave.stops) - 1
    metres = duration = rate = routed = 0.0
    for order in range(1, orders + 1):
        neighbour = search.nearest[order, min(3, orders - 1)]
        metres += wave.length[order, neighbour] + 0.1 * wave.length[DEPOT, order]
        duration += wave.duration[order, neighbour] + 0.1 * wave.duration[DEPOT, order]
    for route in range(len(wave.riders)):
        for place in range(1, tours.routes[route].count + 1):
            rate += tours.visits[route, place].rate * wave.riders[route].pace / wave.base_pace
            routed += 1
    return (wave.per_metre * metres + duration * rate / max(routed, 1.0)) / orders


@entry
def anneal(
    wave: Wave, prices: Prices, tours: Tours, search: Search, tuning: Tuning, iterations: int
) -> None:
    """Build routes, improve them, and leave the best in `search.best`."""
    orders, random = len(wave.stops) - 1, search.random
    for route in range(len(wave.riders)):
        refresh(wave, prices, tours, route)
    _recreate(wave, prices, tours, search, _queue_held(tours, search, np.int64(DEPOT), orders))
    current, best = _values(wave, tours)
    _record(wave, tours, search)
    leg = _leg_cost(wave, tours, search)
    heat = tuning.first_heat * leg
    cooling = (tuning.last_heat / tuning.first_heat) ** (1 / max(iterations, 1))
    for _ in range(iterations):
        routed = 0
        for route in range(len(wave.riders)):
            tours.routes[route].is_saved = 0
            routed += tours.routes[route].count
        seed, restarted = 1 + below(random, orders), HELD
        queued = _queue_held(tours, search, seed, tuning.candidates) if routed < orders else 0
        queued = _ruin(wave, prices, tours, search, tuning, seed, queued)
        if uniform(random) < tuning.restarts:
            queued, restarted = _restart(wave, prices, tours, search, seed, queued)
        if uniform(random) < tuning.fills:
            first = below(random, len(wave.riders)) if restarted == HELD else restarted
            _fill_changed(wave, prices, tours, search, first, tuning.noise * leg, queued)
        _recreate(wave, prices, tours, search, queued)
        value, paying = _values(wave, tours)
        if paying < best - GAIN:
            best = paying
            _record(wave, tours, search)
        if value <= current - heat * np.log(1.0 - uniform(random)):
            current = value
        else:
            undo(tours)
        heat *= cooling
