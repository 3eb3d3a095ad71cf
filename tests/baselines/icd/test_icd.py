import pytest
from msgspec.structs import replace

import lmdbench
from lmdbench_baselines.icd import Icd
from lmdbench_baselines.icd.consensus import Consensus
from lmdbench_baselines.icd.tuning import STARTS_AND_NUDGES

QUICK = {"scenarios": 4, "moves": 10}


def test_orders_are_fixed_by_the_two_thresholds():
    consensus = Consensus(send_share=0.75, hold_share=0.25, undecided=[1, 2, 3, 4])
    assert consensus.vote([{"a": [1, 2]}, {"b": [2, 1]}, {"a": [1, 3]}, {}])
    assert (consensus.sent, consensus.undecided, consensus.held) == ({1}, [2], {3, 4})
    assert not consensus.vote([{"a": [1, 2]}, {"a": [1, 2]}, {"a": [1]}, {"a": [1]}])
    assert (consensus.sent, consensus.undecided) == ({1}, [2])


def test_plans_that_all_send_something_else_do_not_leave_the_courier_idle():
    consensus = Consensus(send_share=0.75, hold_share=0, undecided=[1, 2, 3])
    assert consensus.vote([{"a": [1]}, {"a": [2]}, {"a": [2]}, {"a": [3]}])
    assert consensus.sent == {2}


def test_the_typical_plan_sends_the_fixed_orders_with_the_usual_couriers():
    consensus = Consensus(0.5, 0, undecided=[4], sent={1, 2}, held={3})
    plans = [{"p": [1, 2]}, {"a": [1]}, {"b": [2, 3, 1], "a": [4]}, {"p": [4]}]
    assert consensus.typical(plans, crowd={"p"}) == {"b": [2, 1]}


@pytest.mark.parametrize("family", ["60-2-1-A-S", None])
def test_it_beats_sending_at_once_with_or_without_a_family(family):
    day = replace(lmdbench.generate("60-2-1-A-S", purpose="validate")[0], family=family)
    ours, myopic = (
        lmdbench.run(solver, instances=day, options=options, in_process=True).episodes[0]
        for solver, options in (("icd", QUICK), ("myopic", {}))
    )
    assert ours.cost < 0.85 * myopic.cost


@pytest.mark.parametrize(
    "option", [{"scenarios": 0}, {"rounds": 0}, {"moves": 2.5}, {"send_share": 1.5}]
)
def test_a_bad_option_is_refused(option):
    with pytest.raises(lmdbench.InputError, match="{} is {}".format(*option, *option.values())):
        Icd(**option)


def test_tuning_moves_options_that_the_solver_takes(tmp_path):
    settings = QUICK | {"family": "10-2-1-A-S", "pairs": 4, "rates": [1, 1]}
    options = lmdbench.train("icd", out=tmp_path, options=settings)["options"]
    assert Icd(**options).ahead_minutes != STARTS_AND_NUDGES["ahead_minutes"][0]
