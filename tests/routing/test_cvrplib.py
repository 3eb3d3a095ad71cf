import pytest

from benchmarks.router_cvrplib import gaps


@pytest.mark.external
def test_the_mean_gap_to_the_optima_of_augerats_set_a_is_under_half_a_percent(external_data):
    found = [gap for _, gap, _ in gaps(external_data / "cvrplib", iterations=20_000, seeds=1)]
    assert len(found) == 10
    assert min(found) >= 0
    assert sum(found) / len(found) <= 0.005
