import runpy
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_sb3.py"


@pytest.mark.filterwarnings("ignore:You have specified a mini-batch size")
def test_the_example_trains_and_prints_a_comparison(monkeypatch, capsys):
    pytest.importorskip("stable_baselines3")
    arguments = ["--family", "10-2-1-A-S", "--steps", "32", "--days", "3"]
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), *arguments])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    printed = capsys.readouterr().out
    assert "ppo" in printed
    assert "myopic" in printed
