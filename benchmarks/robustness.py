"""Whether the dispatch solvers hold on a grid of fresh days of no family.

    python benchmarks/robustness.py [--solver NAME ...] [--keep FOLDER] [--cell TEXT ...]

In each cell a solver is held against the best of three simple rivals, and against itself with
twice the fleet. The exit status is 1 if a target is missed. The cells are in training/spread.py.
"""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

import lmdbench
from lmdbench_baselines.training.made_up import with_doubled_fleet
from lmdbench_baselines.training.spread import CELLS, cell_day

RIVALS = ("myopic", "ubp", "prize-rule")
LEADERS = ("consolidate", "prize-net")
DAYS = {30: 60, 100: 20, 300: 6, 700: 3, 2000: 1}  # By orders, since small days vary most.
MOST_ABOVE_RIVAL = 0.05
MOST_FOR_DOUBLING = 0.02
LEAST_NETWORK_SAVING = 0.04


def cost(solver, cell, given, doubled=False):
    """The geometric mean over a cell's days. Only the solvers asked for are played again."""
    name = f"{Path(solver).name}-{cell}-{given.purpose}{'-doubled' * doubled}.json.gz"
    kept = given.keep / name if given.keep else None
    if kept and kept.exists() and solver not in given.solver:
        run = lmdbench.load_run(kept)
    else:
        count = DAYS[int(cell.partition("-")[0])]
        days = [cell_day(cell, number, given.purpose) for number in range(count)]
        days = [with_doubled_fleet(day) for day in days] if doubled else days
        run = lmdbench.run(solver, instances=days, in_process=True, jobs=given.jobs, out=kept)
    if run.failed:
        sys.exit(f"{solver} failed on {run.failed[0].instance}: {run.failed[0].error}")
    return geometric_mean(episode.cost for episode in run.episodes)


def play_cell(cell, solvers, given):
    """Print a row, and return each solver's cost against the best rival, and when doubled."""
    best, rival = min((cost(name, cell, given), name) for name in RIVALS)
    ratios = {}
    for solver in solvers:
        own = cost(solver, cell, given)
        ratios[solver] = own / best, cost(solver, cell, given, doubled=True) / own
    changes = " | ".join(f"{ratio - 1:+.1%}" for pair in ratios.values() for ratio in pair)
    print(f"| {cell} | `{rival}` | {best:,.0f} | {changes} |", flush=True)
    return ratios


def summarise(solver, rows):
    """Print a solver's mean and its worst cells, and return whether it meets the targets."""
    against, doubled = ({cell: row[solver][i] for cell, row in rows.items()} for i in (0, 1))
    for label, ratios in ("against the best rival", against), ("with twice the fleet", doubled):
        worst = max(ratios, key=ratios.get)
        mean = geometric_mean(ratios.values())
        print(f"{solver} {label}: {mean - 1:+.1%}, at worst {ratios[worst] - 1:+.1%} in {worst}")
    holds = max(against.values()) <= 1 + MOST_ABOVE_RIVAL
    return holds and max(doubled.values()) <= 1 + MOST_FOR_DOUBLING


def compare_leaders(rows):
    ratio = geometric_mean(row["prize-net"][0] / row["consolidate"][0] for row in rows.values())
    print(f"prize-net against consolidate: {ratio - 1:+.1%}")
    return ratio <= 1 - LEAST_NETWORK_SAVING


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--solver", nargs="+", default=LEADERS, help="`consolidate` is added")
    parser.add_argument("--keep", type=Path, help="store runs here, and reuse other solvers' runs")
    parser.add_argument("--cell", nargs="+", default=[""], help="only cells with one such text")
    parser.add_argument("--purpose", choices=["fresh", "validate"], default="fresh")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    solvers = list(dict.fromkeys(["consolidate", *given.solver]))
    columns = " | ".join(f"`{solver}` | Twice the fleet" for solver in solvers)
    print(
        f"| Cell | Best rival | Its cost | {columns} |\n|---|---{'|--:' * (1 + 2 * len(solvers))}|"
    )
    cells = [cell for cell in CELLS if any(text in cell for text in given.cell)]
    if not cells:
        parser.error(f"no cell has such a text; the cells are {', '.join(CELLS)}")
    rows = {cell: play_cell(cell, solvers, given) for cell in cells}
    met = [summarise(solver, rows) for solver in solvers]
    if "prize-net" in solvers:
        met.append(compare_leaders(rows))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
