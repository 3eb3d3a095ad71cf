"""The simulator's time and memory, `myopic`'s time, and what `--help` imports.

python benchmarks/evaluator.py
"""

import subprocess
import sys
import time
from statistics import fmean

import lmdbench
from lmdbench.dispatch import Simulator

HEAVY = ("numba", "ortools", "torch", "scipy", "matplotlib")
PEAK_MEMORY = """
import resource, sys, lmdbench
run = lmdbench.load_run(sys.argv[1])
simulator = lmdbench.dispatch.Simulator(run.day(run.episodes[0]))
for answer in run.episodes[0].decisions:
    simulator.state()
    simulator.apply(answer.action)
simulator.result()
try:  # On Linux, getrusage would count the parent's memory too.
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
except OSError:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)
"""


def simulator_seconds(run):
    """Mean CPU time to build every state, apply `myopic`'s decisions and score; best of five."""

    def once(day, decisions):
        began = time.process_time()
        simulator = Simulator(day)
        for answer in decisions:
            simulator.state()
            simulator.apply(answer.action)
        simulator.result()
        return time.process_time() - began

    return fmean(min(once(run.day(e), e.decisions) for _ in range(5)) for e in run.episodes)


def peak_megabytes(run):
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        run.save(f"{folder}/run.json")
        command = [sys.executable, "-c", PEAK_MEMORY, f"{folder}/run.json"]
        return float(subprocess.check_output(command))


def heavy_imports_of_help():
    command = [sys.executable, "-X", "importtime", "-m", "lmdbench", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return sorted({line.rpartition("|")[2].strip() for line in lines} & set(HEAVY))


def main():
    plain = lmdbench.run("myopic", family="600-6-2-B-S")
    blocked = lmdbench.run("myopic", family="600-6-2-B-O")
    large = lmdbench.run("myopic", "dispatch-large-v1", limit=1)
    seconds = simulator_seconds(plain)
    print(f"simulator, 600-6-2-B-S: {1000 * seconds:.1f} ms a day (target: 20)")
    print(f"simulator, 600-6-2-B-O: {1000 * simulator_seconds(blocked):.1f} ms a day (target: 20)")
    print(f"6,000 orders: {simulator_seconds(large) / seconds:.1f} times as long (target: 15)")
    print(f"6,000 orders: {peak_megabytes(large):.0f} MB at the peak (target: 500)")
    print(
        f"myopic: {fmean(e.cpu_seconds for e in plain.episodes):.3f} s of CPU a day (target: 0.5)"
    )
    print(f"myopic: mean cost {fmean(e.cost for e in plain.episodes):,.0f} on 600-6-2-B-S")
    print(f"--help imports, of {', '.join(HEAVY)}: {heavy_imports_of_help() or 'none'}")


if __name__ == "__main__":
    main()
