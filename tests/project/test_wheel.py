"""The wheel, installed apart from this checkout where nothing can be written."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import lmdbench
from tests.cli import COMMAND
from tests.days_by_hand import ROOT

# Root may write anywhere, unless it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []


def test_the_wheel_is_small_and_runs_the_main_job_read_only(tmp_path):
    if AS_A_USER and not shutil.which("setpriv"):
        pytest.skip("root cannot be kept from writing without setpriv")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 15e6
    install, work = tmp_path / "install", tmp_path / "work"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(install)
    assert sorted(path.name for path in install.iterdir() if "dist-info" not in path.name) == [
        "lmdbench",
        "lmdbench_baselines",
        "lmdbench_instances",
    ]
    work.mkdir()
    environment = os.environ | dict.fromkeys(["PYTHONPATH", "HOME", "XDG_CACHE_HOME"], str(install))
    environment.pop("NUMBA_CACHE_DIR", None)

    def run(*command):
        done = subprocess.run(
            [*AS_A_USER, *command], cwd=work, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    subprocess.run(["chmod", "-R", "a-w", install], check=True)
    try:
        where = "import lmdbench_instances as data; print(data.__file__)"
        assert run(sys.executable, "-c", where).startswith(str(install))
        flags = ["--family", "20-mixed", "--limit", "2", "--jobs", "1", "--out", "run.json"]
        assert "%" in run(*COMMAND, "run", "insertion", *flags)  # The gap needs the bounds.
        assert "NUMBA_CACHE_DIR" in lmdbench.load_run(work / "run.json").episodes[0].log
        run(*COMMAND, "compare", "tabu", "insertion")
    finally:
        subprocess.run(["chmod", "-R", "u+w", install], check=True)
