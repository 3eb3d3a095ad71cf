"""Guard a solver's speed with pytest-benchmark. Timings only compare on one machine.

pytest examples/test_speed.py --benchmark-autosave
pytest examples/test_speed.py --benchmark-compare --benchmark-compare-fail=min:20%
"""

import lmdbench
from lmdbench.dispatch import Simulator
from lmdbench_baselines.myopic import Myopic

DAY = lmdbench.generate("600-6-2-B-S", purpose="validate")[0]


def play(solver):
    """The day's states, and its score."""
    simulator, states = Simulator(DAY), []
    solver.start(simulator.setting)
    while not simulator.done:
        states.append(simulator.state())
        simulator.apply(solver.dispatch(states[-1]))
    return states, simulator.result()


def test_a_whole_day(benchmark):
    # The warm-up round pays for compiling.
    _, score = benchmark.pedantic(play, [Myopic()], rounds=10, warmup_rounds=1)
    assert score.metrics["unserved"] == 0


def test_the_largest_decision(benchmark):
    solver = Myopic()
    busiest = max(play(solver)[0], key=lambda state: len(state.orders))
    decision = benchmark(solver.dispatch, busiest)
    assert busiest.schedule(decision)
