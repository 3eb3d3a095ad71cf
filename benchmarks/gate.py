"""How often `check` raises a false alarm, and how often it catches a real worsening.

    python benchmarks/gate.py [--seeds 4] [--trials 4000] [--keep FOLDER]

Each track's reference solver plays its main suite once per seed. A trial draws, for every day, one
seed as the stored run and another as the new one: that is what a harmless change to a stochastic
solver looks like. A worsening multiplies the new costs. Exits with 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import lmdbench
from lmdbench._statistics.gate import judge
from lmdbench._tracks import TRACKS

MOST_FALSE_ALARMS = 0.05
LEAST_CAUGHT = 0.90


def log_costs(track, seeds, keep, jobs):
    """By family, a row per day and a column per seed."""
    runs = []
    for seed in range(seeds):
        out = keep / f"{track.reference}-{seed}.json" if keep else None
        if out and out.exists():
            runs.append(lmdbench.load_run(out))
        else:
            runs.append(lmdbench.run(track.reference, track.suite, seed=seed, jobs=jobs, out=out))
    costs = np.log([[episode.cost for episode in run.episodes] for run in runs]).T
    families = np.array([episode.family for episode in runs[0].episodes])
    return {str(family): costs[families == family] for family in dict.fromkeys(families)}


def noise(costs, random):
    """Each day's log ratio between two different seeds."""
    days, seeds = costs.shape
    stored = random.integers(seeds, size=days)
    new = (stored + random.integers(1, seeds, size=days)) % seeds
    return costs[np.arange(days), new] - costs[np.arange(days), stored]


def rate(tracks, worsening, counts, trials, random):
    """The share of trials with a finding that `counts`. `worsening` is by family."""
    hits = 0
    for _ in range(trials):
        ratios = {
            track: {
                family: noise(costs, random) + np.log1p(worsening.get(family, 0))
                for family, costs in families.items()
            }
            for track, families in tracks.items()
        }
        hits += any(map(counts, judge(ratios)))
    return hits / trials


def report(name, tracks, trials):
    """Print the rates, and return whether they meet the targets."""
    random = np.random.default_rng(0)
    families = [family for costs in tracks.values() for family in costs]
    alarms = rate(tracks, {}, lambda found: found.status != "ok", trials, random)
    everywhere = dict.fromkeys(families, 0.03)
    overall = rate(tracks, everywhere, lambda found: found.status == "regressed", trials, random)
    alone = {
        family: rate(
            tracks,
            {family: 0.15},
            lambda found, family=family: (found.family, found.status) == (family, "regressed"),
            trials // 8,
            random,
        )
        for family in families
    }
    hardest = min(alone, key=alone.get)
    variances = [2 * c.var(axis=1, ddof=1) for costs in tracks.values() for c in costs.values()]
    print(f"{name}: two seeds differ by {np.sqrt(np.concatenate(variances).mean()):.1%} on a day")
    print(f"  false alarms, undecided included   {alarms:6.1%}")
    print(f"  caught 3% overall                  {overall:6.1%}")
    print(f"  named a family that is 15% worse   {np.mean(list(alone.values())):6.1%}")
    print(f"    on the hardest family            {alone[hardest]:6.1%}  ({hardest})")
    return alarms <= MOST_FALSE_ALARMS and min(overall, alone[hardest]) >= LEAST_CAUGHT


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="store the runs here, and reuse those it holds")
    given = parser.parse_args()
    met = [
        report(
            f"{track.reference} on {track.suite}",
            {name: log_costs(track, given.seeds, given.keep, given.jobs)},
            given.trials,
        )
        for name, track in TRACKS.items()
    ]
    print("All targets met." if all(met) else "A target was missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
