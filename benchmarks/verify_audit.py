"""How often `audit` flags an honest solver, and one that has memorised the frozen days.

Run `python -m benchmarks.verify_audit [AUDITS]` in the repository's root. Each audit has its own
seed, and so its own sample and its own fresh days.
"""

import sys

import lmdbench
from tests.board.cheats import Memoriser

FAMILIES = ["10-2-1-A-C", "10-2-1-A-S", "20-3-1-A-C", "20-3-1-A-S"]
SAMPLE = 10


def main(audits: int) -> None:
    for name, solver in ("ubp, honest", "ubp"), ("hindsight schedules, else myopic", Memoriser):
        flagged = sum(
            not lmdbench.audit(
                solver, family=FAMILIES, sample=SAMPLE, fresh_seed=seed, in_process=True
            )
            for seed in range(audits)
        )
        print(f"{name}: flagged in {flagged} of {audits} audits of {SAMPLE} days", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
