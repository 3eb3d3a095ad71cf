"""A real scheduler and two workers on loopback, started as the docs say."""

import json
import operator
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest
from msgspec.structs import replace

import lmdbench
from lmdbench.days.selection import select
from lmdbench.results.runs import Limits
from lmdbench.runner.cluster import Shipment, WorkerJob
from lmdbench.runner.job import Job, Task
from lmdbench.runner.parallel import parallel_map
from lmdbench.runner.solvers import describe
from tests.cli import cli
from tests.runner.solver_files import is_gone, outcome, wait_until, write

SOLVER = """
import os, pathlib, time
import ordering, psutil

WORKER = psutil.Process().parent().ppid()

class Solver:
    def __init__(self, notes=None):
        self.notes = notes and pathlib.Path(notes)
    def route(self, state):
        if self.notes:
            with (self.notes / "calls").open("a") as file:
                print(WORKER, os.getpid(), __file__, file=file)
            while (self.notes / f"hold-{WORKER}").exists():
                time.sleep(0.05)
        return ordering.by_end(state.requests)
"""
HELPER = "def by_end(requests): return [r.id for r in sorted(requests, key=lambda r: r.end)]"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    common = ["--host", "127.0.0.1", "--scheduler-file", "where.json", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]

    def dask(*words):
        command = [sys.executable, "-m", "dask", *words, *common]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [dask("scheduler", "--port", "0")]
    try:
        processes += [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_until(lambda: (f := folder / "where.json").exists() and f.read_text().endswith("}"))
        address = json.loads((folder / "where.json").read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_bounds_on_a_cluster_equal_those_made_here(cluster):
    days = {"suite": "smoke-v1", "family": "10-2-1-A-S"}
    there, here = lmdbench.bound(**days, cluster=cluster[0]), lmdbench.bound(**days, jobs=1)
    assert [b.lower for b in there.bounds] == pytest.approx([b.lower for b in here.bounds])


def test_mapped_calls_do_not_share_the_clock_of_their_worker(cluster):
    address, workers = cluster
    parents = set(parallel_map(operator.call, [os.getppid] * 2, cluster=address))
    assert parents <= {worker.pid for worker in workers}


def test_a_worker_prefers_the_files_that_were_sent_to_its_own_stale_ones(tmp_path, monkeypatch):
    source = """
    import pathlib, helper
    class Solver:
        def __init__(self, weights):
            print(helper.VERSION, open("near.txt").read(), pathlib.Path(weights).read_text())
        def route(self, state):
            return [request.id for request in state.requests]
    """
    texts = {"helper.py": "VERSION = 'new'", "near.txt": "new", "far.txt": "new"}
    named = tuple(write(tmp_path, text, name) for name, text in texts.items())
    monkeypatch.chdir(tmp_path)
    launch = replace(describe(write(tmp_path, source)), named=named[1:])
    sent = {file: Path(file).read_bytes() for file in (launch.main, *named)}
    for name, text in texts.items():
        write(tmp_path, text.replace("new", "old"), name)
    (day,) = select("smoke-v1", "10-mixed", 1, None).heads.values()
    with closing(WorkerJob(Shipment("", launch, {"weights": named[2]}, Limits(), sent))) as job:
        episode, files = job.call(Job.play, Task(day, 0))
        files = job.as_named_by_client(files)
    assert episode.log == "new new new\n"
    assert files == {file: sha256(content).hexdigest() for file, content in sent.items()}


def test_a_solver_that_cannot_be_imported_there_is_a_bad_call(cluster, tmp_path):
    with pytest.raises(lmdbench.InputError, match="No module named 'ordering'"):
        lmdbench.run(write(tmp_path, SOLVER), "smoke-v1", cluster=cluster[0])


def test_a_cluster_decides_as_a_local_run_does_also_when_a_worker_dies(
    cluster, tmp_path, monkeypatch
):
    address, (victim, _) = cluster
    home = tmp_path / "home"
    home.mkdir()
    write(home, SOLVER)
    write(home, HELPER, "ordering.py")
    monkeypatch.chdir(home)
    local = lmdbench.run("solver", family="10-mixed")
    remote = {"family": "10-mixed", "cluster": address}
    remote |= {"options": {"notes": str(tmp_path)}, "time_limit": 99}
    there = lmdbench.run("solver", **remote)
    assert outcome(there) == outcome(local)
    assert there.solver.files["ordering.py"] == local.solver.files["ordering.py"]

    def calls():
        return [line.split() for line in (tmp_path / "calls").read_text().splitlines()]

    assert len({worker for worker, _, _ in calls()}) == 2
    assert all(is_gone(int(solver)) for _, solver, _ in calls())
    (tmp_path / "calls").write_text("")
    (tmp_path / f"hold-{victim.pid}").touch()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(lmdbench.run, "solver", **remote)
        wait_until(lambda: any(call[0] == str(victim.pid) for call in calls()))
        victim.kill()
        assert outcome(running.result(timeout=120)) == outcome(local)
    wait_until(lambda: all(is_gone(int(solver)) for _, solver, _ in calls()))


def test_a_worker_under_a_nanny_may_start_processes(tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, local_directory=tmp_path, **settings) as there:
        assert sorted(parallel_map(abs, [-1, -2], cluster=there.scheduler_address)) == [1, 2]


def test_a_thread_may_start_a_pool_while_another_is_importing_joblib():
    script = """
import sys, threading, time
from lmdbench.runner.parallel import Pool

second = threading.Thread(target=lambda: Pool().close())

def pause(event, arguments):
    if event == "import" and arguments[0] == "joblib._memmapping_reducer" and not second.ident:
        second.start()
        time.sleep(0.3)

sys.addaudithook(pause)
Pool().close()
second.join()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_unreachable_address_gets_a_sentence(tmp_path):
    pytest.importorskip("distributed")
    with socket.socket() as ours:  # Bound but not listening, so nothing else can be there.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        done = cli("run", "tabu", "--cluster", address, cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: no Dask scheduler answers at {address}")
    assert done.stderr.count("\n") == 1


def test_child_processes_map_a_function_and_pass_on_its_errors():
    assert sorted(parallel_map(int, ["1", "2", "3"], jobs=2)) == [1, 2, 3]
    with pytest.raises(ValueError, match="invalid literal"):
        list(parallel_map(int, ["1", "two", "3"], jobs=2))


def test_workers_neither_rerun_the_users_script_nor_import_from_its_folder(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('the wrong random.py')")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "unguarded.py").write_text(
        "from lmdbench.runner.parallel import parallel_map\n"
        "print(sorted(parallel_map(abs, [-1, -2], jobs=2)))"
    )
    command = [sys.executable, "scripts/unguarded.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("[1, 2]\n", "")
