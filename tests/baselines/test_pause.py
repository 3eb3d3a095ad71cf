import pytest
from msgspec.structs import replace

from lmdbench_baselines.consolidate import Consolidate
from lmdbench_baselines.prize_net import PrizeNet
from tests.routing.waves import day_of, first_state, order, play, van

each_solver = pytest.mark.parametrize(
    ("solver", "thinking"), [(Consolidate, "_decide"), (PrizeNet, "_plan_districts")]
)


def times_of_thought(monkeypatch, solver, thinking):
    times, think = [], getattr(solver, thinking)

    def noted(self, state):
        times.append(state.time)
        return think(self, state)

    monkeypatch.setattr(solver, thinking, noted)
    return times


@each_solver
def test_a_tick_of_one_second_is_not_thought_about_every_second(monkeypatch, solver, thinking):
    times = times_of_thought(monkeypatch, solver, thinking)
    orders = [order(n, 1000, 100 * n, deadline=6000, release=100 * n) for n in range(1, 11)]
    simulator = play(solver(), day_of(orders, [van("a"), van("b")], tick=1))
    assert simulator.result().metrics["unserved"] == 0
    assert len(times) < 130


@each_solver
def test_a_wait_just_before_a_long_tick_does_not_skip_that_tick(monkeypatch, solver, thinking):
    state, player = first_state([order(1, 1000, 0, deadline=20000)], [van()], tick=300), solver()
    player.start(state.setting)
    times = times_of_thought(monkeypatch, solver, thinking)
    assert player.dispatch(replace(state, time=290)) == {}
    player.dispatch(replace(state, time=300))
    assert times == [290, 300]
