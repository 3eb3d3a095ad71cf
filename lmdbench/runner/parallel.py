"""Pools of processes for our own code, on this machine or on the workers of a Dask cluster."""

import atexit
import math
import multiprocessing
import os
import pickle
import secrets
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Future,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import closing, contextmanager, suppress
from functools import partial
from operator import methodcaller
from typing import Any, TypeVar

import psutil

from lmdbench import __version__
from lmdbench.core.errors import InputError
from lmdbench.runner import cleanup
from lmdbench.runner.process import ONE_THREAD
from lmdbench.runner.protocol import SolverFailure

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECT_LIMIT_S = 5
IDLE_LIMIT_S = 60

_starting = threading.Lock()
_held: Any = None  # In a pool's process, what `make` gave.
_kept: dict[tuple[str, int], Any] = {}  # On a Dask worker, by the client's token and the thread.


def all_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    from joblib import cpu_count

    return int(cpu_count())


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Iterator[Result]:
    """The results, in the order in which they finish."""
    jobs = min(jobs or all_cores(), len(items))
    if cluster:
        with closing(DaskClient(cluster)) as client:
            yield from client.map(partial(_in_kept_pool, client.token, function), items)
    elif jobs <= 1:
        yield from map(function, items)
    else:
        with closing(Pool(jobs)) as pool:
            for future in as_completed([pool.submit(function, item) for item in items]):
                yield future.result()


class Pool:
    """Processes that end with this one. In each, `make` may make an object for `call` to use.

    They are loky's, which unlike those of `multiprocessing` do not run the user's script again.
    """

    def __init__(
        self, size: int = 1, make: Callable[[], Any] | None = None, idle_limit: float | None = None
    ) -> None:
        self._mark, self._since = secrets.token_hex(8), time.time()
        marks = os.environ.get(cleanup.MARK, "") + self._mark
        with _starting, _safe_path() as was_safe:
            # Under the lock, since loky can be imported before the rest of joblib is ready.
            from joblib.externals.loky import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(
                size,
                timeout=idle_limit,
                initializer=_set_up,
                initargs=(os.getpid(), was_safe, make),
                env={**ONE_THREAD, **os.environ, cleanup.MARK: marks},
            )
            self.submit(os.getpid)  # This starts the processes.

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        future: Future[Result] = self._executor.submit(function, *arguments)
        self._latest: Future[Any] = future
        return future

    def call(self, method: Callable[..., Result], *arguments: object) -> Result:
        """Call a method of the object that `make` gave."""
        try:
            return self.submit(_call_held, method, *arguments).result()  # type: ignore[no-any-return]
        except BrokenExecutor:
            raise InputError("a job's process died, perhaps for lack of memory") from None

    def abort(self) -> None:
        """From any thread: kill the processes, and all that they started."""
        self._executor.shutdown(kill_workers=True)
        cleanup.kill_all(self._mark, None, self._since)

    def close(self) -> None:
        """Close the held object too, unless it is still at work."""
        try:
            with suppress(RuntimeError):  # The pool is broken, or was aborted.
                if self._latest.done():
                    self.submit(_close_held).result()
        finally:
            self.abort()


@contextmanager
def _safe_path() -> Iterator[bool]:
    """Keep a user's `random.py` from standing in for what a starting process imports."""
    was_safe = "PYTHONSAFEPATH" in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield was_safe
    finally:
        if not was_safe:
            del os.environ["PYTHONSAFEPATH"]


def _set_up(parent: int, was_safe: bool, make: Callable[[], Any] | None) -> None:
    """Leave Ctrl-C to the parent, and end this process if the parent is killed."""
    from joblib.externals.loky import process_executor

    def follow_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(parent).status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    global _held
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=follow_parent, daemon=True).start()
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # Or loky takes a large map for a leak.
    if not was_safe:
        del os.environ["PYTHONSAFEPATH"]
    _held = make and make()
    atexit.register(_close_held)


def _call_held(method: Callable[..., Any], *arguments: object) -> Any:
    return method(_held, *arguments)


def _close_held() -> None:
    if _held:
        _held.close()


class DaskClient:
    """A connection to a scheduler. Its `token` names what the workers keep for it."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--cluster needs Dask: pip install "dask[distributed]"') from None
        self.token = secrets.token_hex(8)
        try:
            self._client: Any = Client(address, timeout=CONNECT_LIMIT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            reason = "" if isinstance(error, OSError) else f" ({error})"
            raise InputError(
                f"no Dask scheduler answers at {address}{reason}; start one with `dask scheduler`, "
                "and give the address that it prints"
            ) from None
        if not self._client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr)

    def map(self, function: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]:
        """The results as they finish. Dask gives the work of a lost worker to another."""
        import cloudpickle
        import distributed

        # As bytes, the items are safe from Dask's own reading of tuples and lists in arguments.
        work = (cloudpickle.dumps((function, item)) for item in items)
        futures = [self._client.submit(_on_worker, __version__, one, pure=False) for one in work]
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                if isinstance(result := future.result(), Exception):
                    raise result
                yield result
        except (CancelledError, distributed.KilledWorker, OSError) as error:
            raise InputError(f"the cluster broke down: {error}") from None
        except ImportError as error:
            raise InputError(f"a Dask worker lacks a package ({error}); install it there") from None

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_dismiss, self.token, on_error="ignore")
        self._client.close()


def _on_worker(version: str, work: bytes) -> Any:
    """A user's mistake travels back as a value, which keeps it out of the worker's log."""
    if version != __version__:
        return InputError(f"a Dask worker has lmdbench {__version__}, but this is {version}")
    function, item = pickle.loads(work)
    try:
        return function(item)
    except (InputError, SolverFailure) as error:
        return error


def kept_pool(token: str, make: Callable[..., Result]) -> Result:
    """The pool of this thread of a Dask worker. Its process ends when idle, as clients can die."""
    key = token, threading.get_ident()
    if key not in _kept:
        multiprocessing.current_process().daemon = False  # A daemon may start no process.
        _kept[key] = make(idle_limit=IDLE_LIMIT_S)
    return _kept[key]  # type: ignore[no-any-return]


def _in_kept_pool(token: str, function: Callable[[Item], Result], item: Item) -> Result:
    """A Dask worker's threads share one clock of CPU time, so each gets a process of its own."""
    return kept_pool(token, Pool).submit(function, item).result()


def _dismiss(token: str) -> None:
    close_all([_kept.pop(key) for key in list(_kept) if key[0] == token])


def close_all(closable: Sequence[Any]) -> None:
    """Close them side by side, since each may wait for a solver to exit."""
    with ThreadPoolExecutor(len(closable) or 1) as threads:
        list(threads.map(methodcaller("close"), closable))
